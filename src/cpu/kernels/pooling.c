/* Pooling a staged band; see cpu/pooling.h. */
#include "cpu/pooling.h"

#include <math.h>

#include "cpu/kernels/table.h"

typedef struct window {
    int64_t offset, rows, columns, row_step, column_step;
    float divisor;
} window;

/* Runs the statement that follows with `at` the offset of each tap, in C order. */
#define FOR_TAPS(at, w)                                                                            \
    for (int64_t r = 0; r < (w).rows; r++)                                                         \
        for (int64_t s = 0, (at) = (w).offset + r * (w).row_step; s < (w).columns;                 \
             s++, (at) += (w).column_step)

INLINE vf window_max(const float *x, window w) {
    vf negated = vf_splat(INFINITY);
    FOR_TAPS(at, w) {
        negated = vf_minimum(negated, -vf_load(x + at));
    }
    return -negated;
}

INLINE void add_to(float *sum, vf term) {
    vf_store(sum, vf_canonical(vf_load(sum) + term));
}

INLINE void max_step(const sbi_pooling_band *b, window w, float *y) {
    vf_store(y, vf_canonical(window_max(b->x, w)));
}

/* The other taps get +0, which changes no sum that began at +0. */
INLINE void max_backward_step(const sbi_pooling_band *b, window w, const float *y) {
    const vf greatest = window_max(b->x, w), zero = vf_splat(0);
    vf unclaimed = vf_load(y);
    FOR_TAPS(at, w) {
        const vf x = vf_load(b->x + at);
        const vm claims = vm_or(vf_equal(x, greatest), vf_is_nan(x));
        add_to(b->x_grad + at, vf_select(claims, unclaimed, zero));
        unclaimed = vf_select(claims, zero, unclaimed);
    }
}

INLINE void average_step(const sbi_pooling_band *b, window w, float *y) {
    vf sum = vf_splat(0);
    FOR_TAPS(at, w) {
        sum += vf_load(b->x + at);
    }
    vf_store(y, vf_canonical(sum / vf_splat(w.divisor)));
}

INLINE void average_backward_step(const sbi_pooling_band *b, window w, const float *y) {
    const vf share = vf_load(y) / vf_splat(w.divisor);
    FOR_TAPS(at, w) {
        add_to(b->x_grad + at, share);
    }
}

INLINE window window_at(const sbi_pooling_band *b, int64_t i, int64_t j) {
    const sbi_window down = b->windows[0][i], across = b->windows[1][j];
    return (window){
        down.offset + across.offset,           down.taps, across.taps, b->tap[0], b->tap[1],
        (float)(down.counted * across.counted)};
}

#define DEFINE_KERNEL(name)                                                                        \
    static void name(const sbi_pooling_band *band) {                                               \
        const sbi_pooling_band b = *band;                                                          \
        for (int64_t i = 0; i < b.count[0]; i++) {                                                 \
            for (int64_t j = 0; j < b.count[1]; j++) {                                             \
                name##_step(&b, window_at(&b, i, j), b.y + (i * b.count[1] + j) * LANES);          \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_KERNEL(max)
DEFINE_KERNEL(max_backward)
DEFINE_KERNEL(average)
DEFINE_KERNEL(average_backward)

const struct sbi_pooling_kernels KERNEL(pooling_kernels) = {max, max_backward, average,
                                                            average_backward};
