/* The contract's sum of terms that a kernel forms as it reads them. A thread is one lane of one
 * chunk, and adds its terms in order; `fold` then joins the lanes.
 *
 * A kernel that needs one sum to form the next is written once, as passes that `settle` ends.
 * Where a group holds whole rows, one launch makes every pass, and the later ones read from the
 * cache. Longer rows take a launch for each, and the host reduces the chunks' results between. */
#ifndef SBI_GPU_KERNELS_ROWS_H
#define SBI_GPU_KERNELS_ROWS_H

#include "gpu/kernels/rows_params.h"

#define READS(type) GLOBAL const type *__restrict__
#define WRITES(type) GLOBAL type *__restrict__

/* Numbers below 2 * ROWS_CHUNK are divided by one up to ROWS_CHUNK with this many fraction bits. */
#define RECIPROCAL_BITS 21

typedef struct seat {
    int64_t unit, row; /* a spare thread has row 0, and no terms */
    int64_t first;     /* its first term */
    int count;
    int lane, pitch; /* the unit's next lane is `pitch` threads on */
    bool leads_unit, leads_row;
    int64_t runs_before;
    uint32_t into_run, reciprocal;
} seat;

INLINE seat take_seat(const gpu_rows *rows, int64_t group) {
    const int lanes = 1 << rows->lane_bits, unit_bits = 8 - rows->lane_bits;
    const int units = ROWS_THREADS >> rows->lane_bits;
    seat s;
    s.lane = rows->down ? THREAD >> unit_bits : THREAD & (lanes - 1);
    s.pitch = rows->down ? units : 1;
    s.unit = group * units + (rows->down ? THREAD & (units - 1) : THREAD >> rows->lane_bits);
    const bool used = s.unit < rows->kept.count * rows->chunks;
    const int64_t period = rows->down ? rows->kept.count : rows->chunks;
    const int64_t slow = quotient(s.unit, period), fast = s.unit - slow * period;
    s.row = !used ? 0 : rows->down ? fast : slow;
    s.first = (rows->down ? slow : fast) * ROWS_CHUNK + s.lane;
    const int reach = (int)most(0, least(rows->n - s.first, ROWS_CHUNK - s.lane));
    s.count = used ? (reach + ROWS_LANES - 1) / ROWS_LANES : 0;
    s.leads_unit = used && s.lane == 0;
    s.leads_row = used && s.first == 0 && (rows->pass == EVERY_PASS || rows->pass == LAST_PASS);

    /* A chunk meets at most one end of a longer run, so only the run's last ROWS_CHUNK matter. */
    const uint32_t run = (uint32_t)least(rows->run, ROWS_CHUNK);
    s.runs_before = quotient(s.first, rows->run);
    s.into_run = (uint32_t)most(0, s.first - (s.runs_before + 1) * rows->run + run);
    s.reciprocal = ((1u << RECIPROCAL_BITS) + run - 1) / run;
    return s;
}

/* Visits the thread's terms, if this launch makes that pass. `d` is the distance from its first. */
#define EACH_TERM(d, count)                                                                        \
    _Pragma("unroll 4") for (int d = 0, end = (count)*ROWS_LANES; d < end; d += ROWS_LANES)

INLINE int terms_in(const gpu_rows *rows, const seat *s, int pass) {
    const bool made =
        rows->pass == EVERY_PASS ? pass == LAST_PASS || rows->sums[pass] > 0 : pass == rows->pass;
    return made ? s->count : 0;
}

/* Where the thread's first term lies. */
INLINE int64_t start_of(const gpu_rows *rows, const seat *s, const gpu_walk *walk) {
    return locate(&rows->kept, &walk->kept, s->row) + s->first * walk->step +
           s->runs_before * walk->jump;
}

/* How far from there term `first + d` lies. In a row of one run, that is d * step. */
INLINE int64_t term_at(const seat *s, const gpu_walk *walk, int d) {
    const uint32_t crossed = (s->into_run + (uint32_t)d) * s->reciprocal >> RECIPROCAL_BITS;
    return d * walk->step + (int64_t)crossed * walk->jump;
}

INLINE float fold_start(bool maximum) {
    return maximum ? -__builtin_inff() : 0.0f;
}

INLINE float fold_pair(bool maximum, float a, float b) {
    return maximum ? vf_maximum(a, b) : a + b;
}

/* The second level, from the results of a row's chunks, which lie ROWS_LANES apart. */
INLINE float fold_parts(LOCAL const float *results, int parts, bool maximum) {
    float lanes[ROWS_PARTS];
    UNROLL
    for (int j = 0; j < ROWS_PARTS; j++) {
        lanes[j] = j < parts ? results[j * ROWS_LANES] : fold_start(maximum);
    }
    UNROLL
    for (int j = 0; j < 4; j++) {
        lanes[j] = fold_pair(maximum, lanes[j], lanes[j + 4]);
    }
    return fold_pair(maximum, fold_pair(maximum, lanes[0], lanes[2]),
                     fold_pair(maximum, lanes[1], lanes[3]));
}

/* Gives each thread the result of its unit, or of its row if the group holds that. Every thread
 * must call it, and `room` has a float for each. A lane's sum is never -0, so the lanes that no
 * term reaches would add nothing, and are left out. */
INLINE float fold(const gpu_rows *rows, const seat *s, LOCAL float *room, bool maximum, float x) {
    int widest = (1 << rows->lane_bits) / 2;
#ifdef EXCHANGE
    if (!rows->down) {
        for (; widest > 0; widest /= 2) {
            x = fold_pair(maximum, x, vf_from_bits((vu)EXCHANGE(vf_to_bits(x), widest)));
        }
        if (rows->parts == 1) {
            return x;
        }
    }
#endif
    BARRIER();
    room[THREAD] = x;
    BARRIER();
    LOCAL float *lanes = room + THREAD - s->lane * s->pitch;
    for (int w = s->lane == 0 ? widest * s->pitch : 0; w >= s->pitch; w /= 2) {
        for (int j = 0; j < w; j += s->pitch) {
            lanes[j] = fold_pair(maximum, lanes[j], lanes[j + w]);
        }
    }
    BARRIER();
    return rows->parts == 1
               ? lanes[0]
               : fold_parts(room + (THREAD & -(rows->parts * ROWS_LANES)), rows->parts, maximum);
}

/* Ends sum `which` of a pass, and gives the row's result if it is known by now. Between launches,
 * `ledger` holds the rows' results, [LAST_PASS, PASS_SUMS, rows], and then the units' of the
 * present pass, [PASS_SUMS, units]. */
INLINE float settle(const gpu_rows *rows, const seat *s, LOCAL float *room, GLOBAL float *ledger,
                    int pass, int which, float x) {
    x = fold(rows, s, room, pass == 0 && rows->first_is_maximum, x);
    if (pass > rows->pass || which >= rows->sums[pass]) {
        return x;
    }
    if (pass < rows->pass) {
        return ledger[(pass * PASS_SUMS + which) * rows->kept.count + s->row];
    }
    if (s->leads_unit) {
        ledger[(LAST_PASS * PASS_SUMS + which * rows->chunks) * rows->kept.count + s->unit] = x;
    }
    return x;
}

#endif
