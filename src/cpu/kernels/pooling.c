/* Pooling a staged band; see cpu/pooling_kernels.h. */
#include <math.h>

#include "cpu/kernels/table.h"
#include "cpu/pooling_kernels.h"

enum {
    ROW_VECTORS = 4
};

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

INLINE window window_of(sbi_window down, sbi_window across, const int64_t tap[2]) {
    return (window){down.offset + across.offset,           down.taps, across.taps, tap[0], tap[1],
                    (float)(down.counted * across.counted)};
}

#define DEFINE_KERNEL(name)                                                                        \
    static void name(const sbi_pooling_band *band) {                                               \
        const sbi_pooling_band b = *band;                                                          \
        for (int64_t i = 0; i < b.count[0]; i++) {                                                 \
            for (int64_t j = 0; j < b.count[1]; j++) {                                             \
                name##_step(&b, window_of(b.windows[0][i], b.windows[1][j], b.tap),                \
                            b.y + (i * b.count[1] + j) * LANES);                                   \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_KERNEL(max)
DEFINE_KERNEL(max_backward)
DEFINE_KERNEL(average)
DEFINE_KERNEL(average_backward)

/* `vectors` vectors of channels, the last of `lanes`. The maximum is kept negated. */
INLINE void pool_channels(const float *x, window w, float *y, bool is_max, int vectors, int lanes) {
    vf result[ROW_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        result[v] = vf_splat(is_max ? INFINITY : 0);
    }
    FOR_TAPS(at, w) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            const vf tap = vf_load_n(x + at + v * LANES, lanes);
            if (is_max) {
                result[v] = vf_minimum(result[v], -tap);
            } else {
                result[v] += tap;
            }
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++) {
        if (is_max) {
            result[v] = -result[v];
        } else {
            result[v] /= vf_splat(w.divisor);
        }
        vf_store_n(y + v * LANES, vf_canonical(result[v]), lanes);
    }
}

INLINE void pool_row(const sbi_pooling_row *p, bool is_max) {
    for (int64_t j = 0; j < p->count; j++) {
        const window w = window_of(p->down, p->across[j], p->tap);
        float *y = p->y + j * p->y_step;
        int64_t c = 0;
        for (; c + ROW_VECTORS * LANES <= p->channels; c += ROW_VECTORS * LANES) {
            pool_channels(p->x + c, w, y + c, is_max, ROW_VECTORS, LANES);
        }
        for (; c < p->channels; c += LANES) {
            pool_channels(p->x + c, w, y + c, is_max, 1, (int)sbi_min(LANES, p->channels - c));
        }
    }
}

static void row(const sbi_pooling_row *p) {
    if (p->is_max) {
        pool_row(p, true);
    } else {
        pool_row(p, false);
    }
}

const struct sbi_pooling_kernels KERNEL(pooling_kernels) = {row, max, max_backward, average,
                                                            average_backward};
