/* put_along_axis: each element of the result lists its terms, and folds them. */
#include <stdlib.h>

#include "elementwise.h"
#include "index.h"
#include "rows_along.h"
#include "samebits/index.h"

/* Sources are numbered in C order. first[t] is the first to reach element t, and next[s] the one
 * after s, or -1. */
typedef struct placing {
    const sb_tensor *x, *src;
    sb_put_mode mode;
    bool replaces;
    oracle_array sources; /* float32 zeros in their shape */
    int64_t *first, *next;
} placing;

static int64_t target(const placing *p, const sb_tensor *index, int axis, int64_t s) {
    const int64_t *shape = sb_tensor_shape(p->x);
    const int64_t chosen = (int64_t)oracle_operand(index, &p->sources, s);
    int64_t position = 0, step = 1;
    for (int i = p->sources.ndim - 1; i >= 0; i--) {
        position +=
            step * (i != axis ? s % p->sources.shape[i] : chosen + (chosen < 0 ? shape[i] : 0));
        step *= shape[i];
        s /= p->sources.shape[i];
    }
    return position;
}

static placing begin(const sb_tensor *const *in, const double *params) {
    placing p = {in[0], in[2], (sb_put_mode)params[1], params[1] == SB_PUT_SET || params[2] != 0,
                 oracle_broadcast_new(SB_FLOAT32, in + 1, 2)};
    p.first = oracle_allocate(sb_tensor_count(p.x), sizeof *p.first);
    p.next = oracle_allocate(p.sources.count, sizeof *p.next);
    for (int64_t t = 0; t < sb_tensor_count(p.x); t++) {
        p.first[t] = -1;
    }
    for (int64_t s = p.sources.count - 1; s >= 0; s--) {
        const int64_t t = target(&p, in[1], oracle_axis(p.x, params[0]), s);
        p.next[s] = p.first[t];
        p.first[t] = s;
    }
    return p;
}

static bool keeps_own(const placing *p, int64_t t) {
    return !p->replaces || p->first[t] < 0;
}

/* Element t's terms, cast to `dtype`. */
static oracle_array terms_of(const placing *p, int64_t t, sb_dtype dtype) {
    int64_t n = keeps_own(p, t);
    for (int64_t s = p->first[t]; s >= 0; s = p->next[s]) {
        n++;
    }
    oracle_array terms = oracle_array_new(dtype, 1, &n);
    n = 0;
    if (keeps_own(p, t)) {
        oracle_copy_element(&terms, n++, p->x, t);
    }
    for (int64_t s = p->first[t]; s >= 0; s = p->next[s]) {
        oracle_copy_element(&terms, n++, p->src,
                            oracle_broadcast(p->src, p->sources.ndim, p->sources.shape, s));
    }
    return terms;
}

static float fold_floats(sb_put_mode mode, const float *x, int64_t n, bool starts_afresh) {
    float y = starts_afresh && (mode == SB_PUT_SUM || mode == SB_PUT_MEAN) ? 0 + x[0] : x[0];
    for (int64_t j = 1; j < n; j++) {
        y = mode == SB_PUT_PROD  ? y * x[j]
            : mode == SB_PUT_MAX ? oracle_maximum(y, x[j])
            : mode == SB_PUT_MIN ? oracle_minimum(y, x[j])
                                 : y + x[j];
    }
    return mode == SB_PUT_MEAN ? y / (float)n : y;
}

static uint64_t fold_integers(sb_put_mode mode, const sb_tensor *terms) {
    const int64_t n = sb_tensor_count(terms);
    uint64_t y = 0;
    for (int64_t j = 0; j < n; j++) {
        const long double value = oracle_element(terms, j);
        const uint64_t x = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        y = j == 0                ? x
            : mode == SB_PUT_PROD ? y * x
            : mode == SB_PUT_MAX  ? ((int64_t)x > (int64_t)y ? x : y)
            : mode == SB_PUT_MIN  ? ((int64_t)x < (int64_t)y ? x : y)
                                  : y + x;
    }
    return mode == SB_PUT_MEAN ? (uint64_t)((int64_t)y / n - ((int64_t)y % n < 0)) : y;
}

static void end(const placing *p) {
    free(p->first);
    free(p->next);
}

bool oracle_put_along_axis(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const sb_dtype own = sb_tensor_dtype(in[0]);
    const int64_t limit = sb_tensor_shape(in[0])[oracle_axis(in[0], params[0])];
    *out = oracle_array_like(in[0],
                             params[1] != SB_PUT_SET && oracle_is_float(own) ? SB_FLOAT32 : own);
    if ((own == SB_UINT64 && params[1] >= SB_PUT_MAX) ||
        !oracle_indices_fit(in[1], 0, sb_tensor_count(in[1]), params[3] != 0 ? -limit : 0, limit)) {
        return oracle_refuse(out);
    }
    const placing p = begin(in, params);
    for (int64_t t = 0; t < out->count; t++) {
        sb_tensor *terms = oracle_wrap(terms_of(&p, t, out->dtype));
        const int64_t n = sb_tensor_count(terms);
        if (p.mode == SB_PUT_SET || (p.first[t] < 0 && p.mode != SB_PUT_MEAN)) {
            oracle_copy_element(out, t, terms, n - 1);
        } else if (out->dtype == SB_FLOAT32) {
            oracle_put(out, t, fold_floats(p.mode, sb_tensor_data(terms), n, !keeps_own(&p, t)));
        } else {
            oracle_store_integer(out, t, fold_integers(p.mode, terms));
        }
        sb_tensor_release(terms);
    }
    free(p.sources.data);
    end(&p);
    return true;
}

/* The gradient of term j of n. */
static float share(sb_put_mode mode, const float *x, int64_t n, int64_t j, float g) {
    const float y = fold_floats(mode, x, n, false);
    int64_t ties = 0, other_zeros = 0;
    float product = 1;
    for (int64_t k = 0; k < n; k++) {
        ties += x[k] == y;
        other_zeros += k != j && x[k] == 0;
        product *= x[k] == 0 ? 1 : x[k];
    }
    switch (mode) {
    case SB_PUT_SET: return j == n - 1 ? g : 0;
    case SB_PUT_SUM: return g;
    case SB_PUT_MEAN: return g / (float)n;
    case SB_PUT_PROD: return other_zeros > 0 ? 0 : (g * product) / (x[j] == 0 ? 1 : x[j]);
    default: return x[j] == y ? g / (float)ties : 0;
    }
}

void oracle_put_along_axis_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                                const double *params) {
    placing p = begin(in, params);
    grads[0] = oracle_array_like(p.x, SB_FLOAT32);
    for (int64_t t = 0; t < grads[0].count; t++) {
        const oracle_array terms = terms_of(&p, t, SB_FLOAT32);
        int64_t j = 0;
        if (keeps_own(&p, t)) {
            oracle_put(grads, t, share(p.mode, terms.data, terms.count, j++, g[t]));
        }
        for (int64_t s = p.first[t]; s >= 0; s = p.next[s]) {
            oracle_put(&p.sources, s, share(p.mode, terms.data, terms.count, j++, g[t]));
        }
        free(terms.data);
    }
    grads[2] = oracle_sum_down(p.sources, p.src);
    end(&p);
}
