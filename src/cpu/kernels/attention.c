/* Moving attention's operands into tiles and its results out, and the table of its kernels. */
#include "cpu/kernels/attention.h"

#include <float.h>

static void summarize(sbi_sight *sight, const uint64_t seen[SBI_SIDE]) {
    for (int panel = 0; panel < PANELS; panel++) {
        set_panel(sight, panel, seen + panel * PANEL);
    }
}

static uint64_t visible(const float *bias, int64_t n) {
    uint64_t masked = 0;
    for (int j = 0; j < n; j += LANES) {
        const vf x = j + LANES <= n ? vf_load(bias + j) : vf_load_n(bias + j, (int)n - j);
        masked |= (uint64_t)vm_bits(vf_at_least(vf_splat(-FLT_MAX), x)) << j;
    }
    return ~masked & UINT64_MAX >> (64 - n);
}

/* The 1 and the +0 after it fill a vector. */
static void stage(float *to, int64_t pitch, sbi_matrix from, int64_t n, int64_t width) {
    const int64_t whole = width / LANES * LANES;
    const int rest = (int)(width - whole);
    const vm is_one = vi_equal(vi_lane_numbers(), vi_splat(rest));
    for (int64_t i = 0; i < n; i++, to += pitch) {
        const float *row = from.data + i * from.row;
        if (from.column != 1) {
            vf_store(to + whole, keep(is_one, vf_splat(1)));
            for (int64_t j = 0; j < width; j++) {
                to[j] = row[j * from.column];
            }
            continue;
        }
#pragma GCC unroll 4
        for (int64_t j = 0; j < whole; j += LANES) {
            vf x = vf_load(row + j);
            __asm__("" : "+r"(row)); /* or the loop becomes a call of memcpy */
            vf_store(to + j, x);
        }
        const vf tail = rest ? vf_load_n(row + whole, rest) : vf_splat(0);
        vf_store(to + whole, vf_select(is_one, vf_splat(1), tail));
    }
}

/* The dots of a vector of lanes. */
typedef struct lane_dots {
    const float *chains, *totals; /* NULL for +0 */
} lane_dots;

INLINE vf dot_at(lane_dots dots, int64_t column) {
    return (dots.totals ? vf_load(dots.totals + column * PANEL) : vf_splat(0)) +
           (dots.chains ? vf_load(dots.chains + column * PANEL) : vf_splat(0));
}

INLINE void deliver_square(const sbi_delivery *d, lane_dots dots, vf divisor, sbi_matrix to,
                           int64_t first, int lanes, int columns) {
    vf square[LANES];
    UNROLL
    for (int c = 0; c < LANES; c++) {
        const vf dot = c < columns ? dot_at(dots, first + c) : vf_splat(0);
        if (d->form == SBI_DELIVER_QUOTIENT) {
            square[c] = keep(vf_differs(divisor, vf_splat(0)), dot / divisor);
        } else {
            square[c] = vf_splat(0) + dot * vf_splat(d->scale);
        }
    }
    vf_transpose(square);
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (i < lanes) {
            float *at = to.data + i * to.row;
            if (d->form == SBI_DELIVER_ADDED) {
                square[i] += vf_load_n(at, columns);
            }
            vf_store_n(at, vf_canonical(square[i]), columns);
        }
    }
}

/* Only results, which are never added to, can have a last stride other than 1. */
static void deliver_edge(const sbi_delivery *d, lane_dots dots, vf divisor, sbi_matrix to,
                         int64_t first, int lanes, int columns) {
    float staged[LANES][LANES];
    const bool direct = to.column == 1;
    deliver_square(d, dots, divisor, direct ? to : (sbi_matrix){staged[0], LANES, 1}, first, lanes,
                   columns);
    for (int i = 0; i < lanes && !direct; i++) {
        for (int c = 0; c < columns; c++) {
            *sbi_matrix_at(to, i, c).data = staged[i][c];
        }
    }
}

static void deliver(const sbi_dots *dots, const sbi_delivery *delivery) {
    const sbi_delivery d = *delivery;
    for (int lane = 0; lane < d.lanes; lane += LANES) {
        const int panel = lane / PANEL, lanes = (int)sbi_min(LANES, d.lanes - lane);
        const int64_t at = panel * dots->width * PANEL + lane % PANEL;
        const lane_dots own = {dots->has_chains[panel] ? dots->chains + at : NULL,
                               dots->has_totals[panel] ? dots->totals + at : NULL};
        const vf divisor = dot_at(own, dots->width - 1);
        for (int64_t c = 0; c < d.columns; c += LANES) {
            const sbi_matrix to = sbi_matrix_at(d.to, lane, c);
            const int columns = (int)sbi_min(LANES, d.columns - c);
            if (lanes == LANES && columns == LANES && to.column == 1) {
                deliver_square(&d, own, divisor, to, d.first + c, LANES, LANES);
            } else {
                deliver_edge(&d, own, divisor, to, d.first + c, lanes, columns);
            }
        }
    }
}

static void turn(float *to, const float *from, const sbi_sight *sight) {
    for (int lane = 0; lane < SBI_SIDE; lane += LANES) {
        const int panel = lane / PANEL, end = end_step(sight->any[panel]);
        float *column = to + panel * PANEL_TILE + lane % PANEL;
        for (int step = first_step(sight->any[panel]) / LANES * LANES; step < end; step += LANES) {
            const bool whole = (~sight->all[panel] >> step & ((1 << LANES) - 1)) == 0;
            vf square[LANES];
            vf_load_square(square, from + step / PANEL * PANEL_TILE + lane * PANEL + step % PANEL,
                           PANEL, LANES, LANES);
            UNROLL
            for (int i = 0; i < LANES; i++) {
                vf_store(column + (step + i) * PANEL,
                         whole ? square[i] : keep(sees(sight, lane, step + i), square[i]));
            }
        }
    }
}

static void dots_of_lanes(float *to, const float *a, const float *b, int64_t depth) {
    for (int lane = 0; lane < SBI_SIDE; lane += LANES) {
        const int64_t first = lane / PANEL * depth * PANEL + lane % PANEL;
        vf total = vf_splat(0);
        for (int64_t start = 0; start < depth; start += SBI_DOT_BLOCK) {
            vf chain = vf_splat(0);
            for (int64_t k = start; k < sbi_min(depth, start + SBI_DOT_BLOCK); k++) {
                chain =
                    vf_fma(vf_load(a + first + k * PANEL), vf_load(b + first + k * PANEL), chain);
            }
            total += chain;
        }
        vf_store(to + lane, total);
    }
}

const struct sbi_attention_kernels KERNEL(attention_kernels) = {
    .summarize = summarize,
    .visible = visible,
    .stage = stage,
    .multiply = KERNEL(attention_multiply),
    .accumulate = KERNEL(attention_accumulate),
    .deliver = deliver,
    .score = KERNEL(attention_score),
    .weigh = KERNEL(attention_weigh),
    .differentiate = KERNEL(attention_differentiate),
    .turn = turn,
    .lane_dots = dots_of_lanes,
    .score_row = KERNEL(attention_score_row),
    .weigh_row = KERNEL(attention_weigh_row),
    .rotary = &KERNEL(rotary_kernels)};
