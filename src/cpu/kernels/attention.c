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

/* Leaves the finished dots of a panel in its chains. */
static void finish_panel(const sbi_dots *dots, int panel) {
    const int64_t size = dots->width * PANEL;
    float *chains = dots->chains + panel * size;
    if (!dots->has_chains[panel]) {
        memset(chains, 0, (size_t)size * sizeof *chains);
    } else if (dots->has_totals[panel]) {
        for (int64_t at = 0; at < size; at += LANES) {
            vf_store(chains + at, vf_load(dots->totals + panel * size + at) + vf_load(chains + at));
        }
    }
}

/* `factor` is the divisor or the scale. Adding +0 stands for the total of a dot's only block. */
INLINE void deliver_square(int form, const float *dots, vf factor, float *to, int64_t stride,
                           int lanes, int columns) {
    vf square[LANES];
    UNROLL
    for (int c = 0; c < LANES; c++) {
        const vf dot = c < columns ? vf_load(dots + c * PANEL) : vf_splat(0);
        if (form == SBI_DELIVER_QUOTIENT) {
            square[c] = keep(vf_differs(factor, vf_splat(0)), (vf_splat(0) + dot) / factor);
        } else {
            square[c] = vf_splat(0) + dot * factor;
        }
    }
    vf_transpose(square);
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (i < lanes) {
            if (form == SBI_DELIVER_ADDED) {
                square[i] += vf_load_n(to + i * stride, columns);
            }
            vf_store_n(to + i * stride, vf_canonical(square[i]), columns);
        }
    }
}

/* Only results, which are never added to, can have a last stride other than 1. */
static __attribute__((noinline)) void deliver_edge(int form, const float *dots, vf factor,
                                                   sbi_matrix to, int lanes, int columns) {
    float staged[LANES][LANES];
    const bool direct = to.column == 1;
    deliver_square(form, dots, factor, direct ? to.data : staged[0], direct ? to.row : LANES, lanes,
                   columns);
    for (int i = 0; i < lanes && !direct; i++) {
        for (int c = 0; c < columns; c++) {
            *sbi_matrix_at(to, i, c).data = staged[i][c];
        }
    }
}

/* The squares that are whole and contiguous. Returns their columns. */
INLINE int64_t deliver_whole(int form, const float *dots, vf factor, sbi_matrix to,
                             int64_t columns) {
    int64_t c = 0;
    for (; c + LANES <= columns; c += LANES) {
        deliver_square(form, dots + c * PANEL, factor, to.data + c, to.row, LANES, LANES);
    }
    return c;
}

static void deliver(const sbi_dots *dots, const sbi_delivery *d) {
    for (int lane = 0; lane < d->lanes; lane += LANES) {
        const int panel = lane / PANEL, lanes = (int)sbi_min(LANES, d->lanes - lane);
        if (lane % PANEL == 0) {
            finish_panel(dots, panel);
        }
        const float *own = dots->chains + panel * dots->width * PANEL + lane % PANEL;
        const sbi_matrix to = sbi_matrix_at(d->to, lane, 0);
        const vf last = vf_load(own + (dots->width - 1) * PANEL);
        vf factor = vf_splat(d->scale);
        if (d->form == SBI_DELIVER_QUOTIENT) {
            factor = last;
        }
        const int64_t whole = lanes == LANES && to.column == 1 ? d->columns : 0;
        int64_t c = d->form == SBI_DELIVER_QUOTIENT
                        ? deliver_whole(SBI_DELIVER_QUOTIENT, own, factor, to, whole)
                    : d->form == SBI_DELIVER_SCALED
                        ? deliver_whole(SBI_DELIVER_SCALED, own, factor, to, whole)
                        : deliver_whole(SBI_DELIVER_ADDED, own, factor, to, whole);
        for (; c < d->columns; c += LANES) {
            deliver_edge(d->form, own + c * PANEL, factor, sbi_matrix_at(to, 0, c), lanes,
                         (int)sbi_min(LANES, d->columns - c));
        }
        if (d->last) {
            vf_store_n(d->last + lane, vf_canonical(vf_splat(0) + last), lanes);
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
    .row_dots = KERNEL(attention_row_dots),
    .row_products = KERNEL(attention_row_products),
    .score_row = KERNEL(attention_score_row),
    .weigh_row = KERNEL(attention_weigh_row),
    .rotary = &KERNEL(rotary_kernels)};
