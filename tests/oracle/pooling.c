/* Pooling: each window lists its taps, and the result or the gradient follows from the list. */
#include <math.h>
#include <stdlib.h>

#include "images.h"

typedef enum kind {
    MAX,
    AVERAGE,
    ADAPTIVE
} kind;

typedef struct problem {
    kind kind;
    image x, y;
    slide axes[2];
    int64_t kernel[2];
    bool count_padding;
    float *values;
    int64_t *taps, count, divisor; /* of the present window; the taps are positions in x */
} problem;

static int64_t count_windows(int64_t size, int64_t kernel, slide a, bool ceil_mode) {
    const double steps =
        (double)(size + a.before + a.after - (kernel - 1) * a.dilation - 1) / (double)a.stride;
    const int64_t last = (int64_t)(ceil_mode ? ceil(steps) : floor(steps));
    return ceil_mode && last * a.stride - a.before >= size ? last : last + 1;
}

static problem begin(kind k, int dims, const sb_tensor *x, const double *params) {
    problem p = {k, image_of(x, dims), image_of(x, dims)};
    for (int i = 0; i < 2; i++) {
        if (k == ADAPTIVE) {
            p.y.size[i] = pair_item(params, dims, i, 1);
            continue;
        }
        p.axes[i] = slide_of(params, dims, i);
        p.kernel[i] = pair_item(params + 8, dims, i, 1);
        p.axes[i].stride = p.axes[i].stride == 0 ? p.kernel[i] : p.axes[i].stride;
        p.y.size[i] = count_windows(p.x.size[i], p.kernel[i], p.axes[i], params[10] != 0);
    }
    p.count_padding = k == AVERAGE && params[11] != 0;
    p.values = oracle_floats(x);
    p.taps = oracle_allocate(p.x.size[0] * p.x.size[1], sizeof *p.taps);
    return p;
}

typedef struct span {
    int64_t first, step, length;
} span;

static span span_of(const problem *p, int axis, int64_t i) {
    const int64_t size = p->x.size[axis], count = p->y.size[axis];
    if (p->kind == ADAPTIVE) {
        const int64_t first = i * size / count;
        return (span){first, 1, ((i + 1) * size + count - 1) / count - first};
    }
    const slide a = p->axes[axis];
    return (span){i * a.stride - a.before, a.dilation, p->kernel[axis]};
}

static void list_taps(problem *p, int64_t window) {
    const position at = image_position(p->y, window);
    const span down = span_of(p, 0, at.h), across = span_of(p, 1, at.w);
    int64_t padded = 0;
    p->count = 0;
    for (int64_t r = 0; r < down.length; r++) {
        for (int64_t s = 0; s < across.length; s++) {
            const int64_t h = down.first + r * down.step, w = across.first + s * across.step;
            const int64_t index = image_index(p->x, at.n, at.c, h, w);
            if (index >= 0) {
                p->taps[p->count++] = index;
            }
            padded += h < p->x.size[0] + p->axes[0].after && w < p->x.size[1] + p->axes[1].after;
        }
    }
    p->divisor = p->count_padding ? padded : p->count;
}

static float window_max(const problem *p) {
    float greatest = -INFINITY;
    for (int64_t t = 0; t < p->count && !isnan(greatest); t++) {
        const float x = p->values[p->taps[t]];
        if (isnan(x) || x > greatest || (x == greatest && !signbit(x))) {
            greatest = x;
        }
    }
    return greatest;
}

static int64_t window_argmax(const problem *p) {
    int64_t best = p->taps[0];
    for (int64_t t = 1; t < p->count && !isnan(p->values[best]); t++) {
        const float x = p->values[p->taps[t]];
        best = isnan(x) || x > p->values[best] ? p->taps[t] : best;
    }
    return best;
}

static bool is_mean(const problem *p) {
    return p->kind == ADAPTIVE && p->y.size[0] == 1 && p->y.size[1] == 1;
}

static float window_average(const problem *p) {
    float sum = 0;
    for (int64_t t = 0; t < p->count; t++) {
        sum += p->values[p->taps[t]];
    }
    return (is_mean(p) ? oracle_sum(p->values + p->taps[0], p->count) : sum) / (float)p->divisor;
}

static bool pool(kind k, int dims, oracle_array *y, const sb_tensor *x, const double *params) {
    problem p = begin(k, dims, x, params);
    *y = image_new(p.y, x, dims);
    for (int64_t i = 0; i < y->count; i++) {
        list_taps(&p, i);
        ((float *)y->data)[i] = oracle_canonical(k == MAX ? window_max(&p) : window_average(&p));
    }
    free(p.values);
    free(p.taps);
    return true;
}

static void pool_rule(kind k, int dims, oracle_array *x_grad, const float *grad, const sb_tensor *x,
                      const double *params) {
    problem p = begin(k, dims, x, params);
    *x_grad = image_new(p.x, x, dims);
    float *sums = x_grad->data;
    for (int64_t i = 0; i < p.y.batch * p.y.channels * p.y.size[0] * p.y.size[1]; i++) {
        list_taps(&p, i);
        if (k == MAX && p.count > 0) {
            const int64_t best = window_argmax(&p);
            sums[best] = oracle_canonical(sums[best] + grad[i]);
        }
        for (int64_t t = 0; t < p.count && k != MAX; t++) {
            const float share = grad[i] / (float)p.divisor;
            sums[p.taps[t]] = oracle_canonical(is_mean(&p) ? share : sums[p.taps[t]] + share);
        }
    }
    free(p.values);
    free(p.taps);
}

#define DEFINE(name, k, dims)                                                                      \
    bool oracle_##name(oracle_array *outputs, const sb_tensor *const *inputs,                      \
                       const double *params) {                                                     \
        return pool(k, dims, outputs, inputs[0], params);                                          \
    }                                                                                              \
    void oracle_##name##_rule(oracle_array *grads, const float *grad,                              \
                              const sb_tensor *const *inputs, const double *params) {              \
        pool_rule(k, dims, grads, grad, inputs[0], params);                                        \
    }

DEFINE(max_pool1d, MAX, 1)
DEFINE(max_pool2d, MAX, 2)
DEFINE(avg_pool1d, AVERAGE, 1)
DEFINE(avg_pool2d, AVERAGE, 2)
DEFINE(adaptive_avg_pool1d, ADAPTIVE, 1)
DEFINE(adaptive_avg_pool2d, ADAPTIVE, 2)
