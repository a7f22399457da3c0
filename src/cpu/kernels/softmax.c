/* The formulas of softmax and its relatives, and the transposes that let short rows share vectors.
 */
#include "cpu/kernels/slab.h"
#include "cpu/softmax_kernels.h"
#include "math/exp.h"

enum {
    MAX = SBI_SOFTMAX_MAX,
    FACTOR = SBI_SOFTMAX_FACTOR,
    WEIGHT = SBI_SOFTMAX_WEIGHT
};

INLINE results exps(const operands *o) {
    const vf e = vf_exp_nonpositive(o->x - o->values[MAX]);
    return (results){.out = e, .g = o->g / o->values[FACTOR], .terms = {e}};
}

INLINE results products(const operands *o) {
    return (results){.terms = {o->g * o->x}};
}

INLINE results surprises(const operands *o) {
    return (results){.terms = {times(o, o->values[FACTOR] - (o->x - o->values[MAX]), WEIGHT)}};
}

INLINE results divide(const operands *o) {
    return stored(o->x / o->values[FACTOR]);
}

INLINE results subtract(const operands *o) {
    return stored((o->x - o->values[MAX]) - o->values[FACTOR]);
}

INLINE results gradient(const operands *o) {
    return stored(o->x * (o->g - o->values[FACTOR]));
}

INLINE results log_gradient(const operands *o) {
    return stored(vf_fma(-vf_exp_nonpositive(o->x), o->values[FACTOR], o->g));
}

INLINE results scaled_exps(const operands *o) {
    return stored(vf_exp_nonpositive(o->x - o->values[MAX]) * o->values[FACTOR]);
}

INLINE results smooth(const operands *o) {
    return stored(o->x - times(o, o->values[FACTOR], WEIGHT));
}

#define BACKWARD (READS_G | FETCHES_X | FETCHES_G | FETCHES_OUT)
#define BOTH_WAYS(way, sum, BY)                                                                    \
    SLAB_KERNEL(exps_##way, sum, exps, FETCHES_X | BY(MAX))                                        \
    SLAB_KERNEL(kept_exps_##way, sum, exps, FETCHES_X | FETCHES_OUT | WRITES_OUT | BY(MAX))        \
    SLAB_KERNEL(products_##way, sum, products, BACKWARD | FIRST_HALF)                              \
    SLAB_KERNEL(divide_##way, map, divide, BY(FACTOR))                                             \
    SLAB_KERNEL(subtract_##way, map, subtract, FETCHES_OUT | BY(MAX) | BY(FACTOR))                 \
    SLAB_KERNEL(gradient_##way, map, gradient, BACKWARD | SECOND_HALF | BY(FACTOR))                \
    SLAB_KERNEL(log_gradient_##way, map, log_gradient, BACKWARD | BY(FACTOR))                      \
    SLAB_KERNEL(scaled_exps_##way, map, scaled_exps, FETCHES_X | FETCHES_OUT | BY(MAX) | BY(FACTOR))
BOTH_WAYS(along, sum_along, BY_LINE)
BOTH_WAYS(down, sum_down, BY_COLUMN)

#define BOTH_VALUES (BY_LINE(MAX) | BY_LINE(FACTOR))
SLAB_KERNEL(kept_exps_dividing, sum_along, exps,
            FETCHES_X | FETCHES_OUT | WRITES_OUT | READS_G | WRITES_G | BOTH_VALUES)
SLAB_KERNEL(plain_surprises, sum_along, surprises, BOTH_VALUES)
SLAB_KERNEL(weighted_surprises, sum_along, surprises, BOTH_VALUES | BY_COLUMN(WEIGHT))
SLAB_KERNEL(plain_smooth, map, smooth, BY_LINE(FACTOR))
SLAB_KERNEL(weighted_smooth, map, smooth, BY_LINE(FACTOR) | BY_COLUMN(WEIGHT))

/* The greatest of n >= 1 elements. It skips NaNs, which the sum of exps finds, unless the rest have
 * an infinite maximum, which spoils that sum anyway. The sign of a zero changes no result. */
INLINE float greatest(const float *x, int64_t n) {
    const vf lowest = vf_splat(-__builtin_inff());
    vf tops[SUM_VECTORS], top = lowest;
    int64_t at = 0;
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        tops[v] = lowest;
    }
    for (; at + SUM_LANES <= n; at += SUM_LANES) {
        UNROLL
        for (int v = 0; v < SUM_VECTORS; v++) {
            tops[v] = vf_larger(vf_load(x + at + v * LANES), tops[v]);
        }
    }
    for (; at < n; at += LANES) {
        const int lanes = (int)sbi_min(LANES, n - at);
        top = vf_larger(vf_select(vm_first(lanes), vf_load_part(x + at, lanes), lowest), top);
    }
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        top = vf_larger(tops[v], top);
    }
    UNROLL
    for (int width = LANES; width > 1; width /= 2) {
        top = vf_larger(vf_unzip(top, top, false), vf_unzip(top, top, true));
    }
    return top[0];
}

static void max_along(const sbi_slab *s) {
    for (int64_t line = 0; line < s->lines; line++) {
        const float *x = s->x.data + line * s->x.stride;
        float top = greatest(x, s->length);
        for (int64_t i = 0; __builtin_isinf(top) && i < s->length; i++) {
            top = x[i] == x[i] ? top : x[i];
        }
        s->sums[0][line] = top;
    }
}

INLINE void raise_columns(const sbi_slab *s, int64_t first, int64_t end, int64_t at, int lanes) {
    vf top = first > 0 ? vf_load(s->sums[0] + at) : vf_splat(-__builtin_inff());
    for (int64_t line = first; line < end; line++) {
        top = vf_maximum(top, vf_load_n(s->x.data + line * s->x.stride + at, lanes));
    }
    vf_store(s->sums[0] + at, top);
}

static void max_down(const sbi_slab *slab) {
    const sbi_slab s = *slab;
    for (int64_t first = 0; first < s.lines; first += SBI_LINES_AT_ONCE) {
        const int64_t end = sbi_min(first + SBI_LINES_AT_ONCE, s.lines);
        int64_t at = 0;
        for (; at + LANES <= s.length; at += LANES) {
            raise_columns(&s, first, end, at, LANES);
        }
        if (at < s.length) {
            raise_columns(&s, first, end, at, lanes_at(&s, at));
        }
    }
}

/* The next block's counterparts of LANES rows, if rows adjoin. */
INLINE void fetch_rows(sbi_strip rows, int64_t row, int64_t count, int64_t n) {
    for (int64_t i = 0; i < LANES * n; i += LINE) {
        prefetch_l2(rows.data, (row + count) * rows.stride + i);
    }
}

static void to_tile(sbi_strip tile, sbi_strip rows, int64_t count, int64_t n) {
    for (int64_t row = 0; row < count; row += LANES) {
        fetch_rows(rows, row, count, n);
        for (int64_t at = 0; at < n; at += LANES) {
            const int columns = (int)sbi_min(LANES, n - at);
            vf square[LANES];
            vf_load_square(square, rows.data + row * rows.stride + at, rows.stride,
                           (int)sbi_min(LANES, count - row), columns);
            UNROLL
            for (int i = 0; i < LANES; i++) {
                if (i < columns) {
                    vf_store(tile.data + (at + i) * tile.stride + row, square[i]);
                }
            }
        }
    }
}

/* Partial stores are slow. So where rows adjoin, a row's end is stored as a whole vector, and what
 * that spills is written over by the next row's start, which is stored later. */
static void from_tile(sbi_strip rows, sbi_strip tile, int64_t count, int64_t n) {
    for (int64_t row = 0; row < count; row += LANES) {
        const int height = (int)sbi_min(LANES, count - row);
        fetch_rows(rows, row, count, n);
        const bool spills = rows.stride == n && (count - row - height) * n >= LANES;
        for (int64_t at = (n - 1) / LANES * LANES; at >= 0; at -= LANES) {
            const int columns = (int)sbi_min(LANES, n - at);
            vf square[LANES];
            vf_load_square(square, tile.data + at * tile.stride + row, tile.stride, columns, LANES);
            UNROLL
            for (int i = 0; i < LANES; i++) {
                if (i < height) {
                    vf_store_n(rows.data + (row + i) * rows.stride + at, square[i],
                               spills ? LANES : columns);
                }
            }
        }
    }
}

const struct sbi_softmax_kernels KERNEL(softmax_kernels) = {
    .max = {max_along, max_down},
    .exps = {exps_along, exps_down},
    .kept_exps = {kept_exps_along, kept_exps_down},
    .kept_exps_dividing = kept_exps_dividing,
    .products = {products_along, products_down},
    .surprises = {plain_surprises, weighted_surprises},
    .divide = {divide_along, divide_down},
    .subtract = {subtract_along, subtract_down},
    .gradient = {gradient_along, gradient_down},
    .log_gradient = {log_gradient_along, log_gradient_down},
    .scaled_exps = {scaled_exps_along, scaled_exps_down},
    .smooth = {plain_smooth, weighted_smooth},
    .to_tile = to_tile,
    .from_tile = from_tile,
};
