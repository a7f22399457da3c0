/* The second half of an environment-major scan: transposing a tile's terms so that each lane is an
 * environment, running the recurrence, and transposing its results back. */
#ifndef SBI_CPU_KERNELS_SCAN_TILES_H
#define SBI_CPU_KERNELS_SCAN_TILES_H

#include "cpu/kernels/scan_terms.h"

enum {
    PARTS = LINE / LANES
};

/* A tile's results, with a vector for each step. */
typedef struct results {
    _Alignas(64) float of[2][LINE * LANES];
    int64_t i, j; /* where they belong in the block */
} results;

INLINE vm bit_of(vu words, int bit) {
    return vi_greater(vi_splat(0), (vi)(words << (31 - bit)));
}

/* NARROW steps of a tile, from column `first`. */
INLINE void run_steps(sbi_scan_kind kind, region where, const constants *c, spot from, int first,
                      carry *s, results *to) {
    const vu cuts = vu_load(from.flags);
    const vu visible = where == ANY ? vu_load(from.flags + FLAG_PLANE) : vu_splat(~0u);
    vf columns[SBI_SCAN_TERMS][NARROW];
    UNROLL
    for (int x = 0; x < term_count(kind); x++) {
        vf_load_narrow(columns[x], from.terms + x * TERM_PLANE + first, PITCH);
    }
    UNROLL
    for (int n = 0; n < NARROW; n++) {
        const int k = sbi_scan_is_forward(kind) ? n : NARROW - 1 - n, j = first + k;
        terms t = {.cut = bit_of(cuts, j),
                   .stop = bit_of(cuts, STOP_SHIFT + j),
                   .visible = bit_of(visible, j)};
        UNROLL
        for (int x = 0; x < term_count(kind); x++) {
            t.x[x] = columns[x][k];
        }
        vf out[2];
        take_step(kind, where, c, &t, s, out);
        UNROLL
        for (int x = 0; x < sbi_scan_outputs(kind); x++) {
            vf_store(to->of[x] + j * LANES, out[x]);
        }
    }
}

/* Their sum shows a NaN for less than mending each would cost. */
INLINE void make_canonical(vf lines[PARTS][NARROW]) {
    vf sums[2] = {lines[0][0], lines[0][1]};
    UNROLL
    for (int k = 2; k < PARTS * NARROW; k++) {
        sums[k % 2] += lines[k / NARROW][k % NARROW];
    }
    if (__builtin_expect(vm_bits(vf_is_nan(sums[0] + sums[1])) != 0, 0)) {
        UNROLL
        for (int k = 0; k < PARTS * NARROW; k++) {
            lines[k / NARROW][k % NARROW] = vf_canonical(lines[k / NARROW][k % NARROW]);
        }
    }
}

/* NARROW rows of a full tile's output x, from row `first`. Each line is written at once, since rows
 * that are a power of two apart evict each other. */
INLINE void write_lines(const sbi_scan_block *b, const results *from, int x, int first) {
    vf lines[PARTS][NARROW];
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        vf_load_narrow(lines[part], from->of[x] + part * LANES * LANES + first, LANES);
    }
    make_canonical(lines);
    const int64_t stride = b->out[x].stride;
    const bool stream = STREAMS && b->bypass_cache;
    float *to = b->out[x].data + (from->i + first) * stride + from->j;
    UNROLL
    for (int k = 0; k < NARROW; k++) {
        __asm__("" : "+r"(to)); /* as in vf_load_square */
        UNROLL
        for (int part = 0; part < PARTS; part++) {
            store_result(to + part * LANES, lines[part][k], stream);
        }
        to += k + 1 < NARROW ? stride : 0;
    }
}

static void write_part(const sbi_scan_block *b, const results *from, int x, int rows, int columns) {
    for (int at = 0; at < columns; at += LANES) {
        vf square[LANES];
        vf_load_square(square, from->of[x] + at * LANES, LANES, LANES, LANES);
        for (int k = 0; k < rows; k++) {
            vf_store_n(b->out[x].data + (from->i + k) * b->out[x].stride + from->j + at,
                       vf_canonical(square[k]), (int)sbi_min(LANES, columns - at));
        }
    }
}

static __attribute__((noinline)) void write_tile(const sbi_scan_block *b, const results *from) {
    const int rows = (int)sbi_min(LANES, b->rows - from->i);
    const int columns = (int)sbi_min(LINE, b->columns - from->j);
    for (int x = 0; x < sbi_scan_outputs(b->kind); x++) {
        if (rows < LANES || columns < LINE) {
            write_part(b, from, x, rows, columns);
            continue;
        }
        for (int first = 0; first < LANES; first += NARROW) {
            write_lines(b, from, x, first);
        }
    }
}

/* The column of a tile's n-th run of NARROW steps. */
INLINE int nth_column(sbi_scan_kind kind, int n) {
    return sbi_scan_is_forward(kind) ? n * NARROW : LINE - (n + 1) * NARROW;
}

/* The recurrence waits on its own latency, so an earlier tile's results, if any are due, are
 * written in its shadow. */
INLINE void run_whole_tile(const sbi_scan_block *b, sbi_scan_kind kind, const constants *c,
                           spot from, carry *s, results *to, const results *due) {
    UNROLL
    for (int piece = 0; piece < LANES / NARROW; piece++) {
        UNROLL
        for (int part = 0; part < PARTS; part++) {
            run_steps(kind, WHOLE, c, from, nth_column(kind, piece * PARTS + part), s, to);
        }
        UNROLL
        for (int x = 0; x < sbi_scan_outputs(kind); x++) {
            if (due) {
                write_lines(b, due, x, piece * NARROW);
            }
        }
    }
}

INLINE void run_any_tile(const sbi_scan_block *b, sbi_scan_kind kind, const constants *c, spot from,
                         carry *s, results *to) {
    const int count = (int)sbi_ceil_div(sbi_min(LINE, b->columns - to->j), NARROW);
#pragma GCC unroll 1
    for (int n = 0; n < count; n++) {
        run_steps(kind, ANY, c, from, (sbi_scan_is_forward(kind) ? n : count - 1 - n) * NARROW, s,
                  to);
    }
}

/* It prefetches the second half of the next block. */
INLINE void run_tiles(const sbi_scan_block *b, sbi_scan_kind kind, prefetcher *p) {
    const constants c = find_constants(b);
    const int64_t across = sbi_ceil_div(b->columns, LINE), whole_end = b->masked ? 0 : b->columns;
    results turns[2], *now = turns;
    const results *due = NULL;
    spot group = {b->terms, b->flags};
    for (int64_t i = 0; i < b->rows; i += LANES, group = moved(group, across, 0)) {
        carry s = load_carry(b, kind, i);
        for (int64_t n = 0; n < across; n++) {
            const int64_t tile = sbi_scan_is_forward(kind) ? n : across - 1 - n;
            const bool whole = (tile + 1) * LINE <= whole_end;
            now->i = i;
            now->j = tile * LINE;
            if (whole) {
                run_whole_tile(b, kind, &c, moved(group, tile, 0), &s, now, due);
                due = NULL;
            } else {
                run_any_tile(b, kind, &c, moved(group, tile, 0), &s, now);
            }
            for (int k = 0; k < LANES * LINE / 2 / DOSE; k++) {
                prefetch_dose(b, p);
            }
            if (whole && i + LANES <= b->rows) {
                due = now;
                now = now == turns ? turns + 1 : turns;
            } else {
                write_tile(b, now);
            }
        }
        store_carry(kind, &s);
    }
    if (due) {
        write_tile(b, due);
    }
}

#endif
