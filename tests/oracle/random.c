/* Random numbers, dropout and the initialisers. Parameters start with the seed's and the stream's
 * halves. */
#include "philox.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "functions.h"

void oracle_philox(uint32_t x[4], const uint32_t key[2]) {
    uint32_t k[2] = {key[0], key[1]};
    for (int round = 0; round < 10; round++) {
        const uint64_t p = UINT64_C(0xd2511f53) * x[0], q = UINT64_C(0xcd9e8d57) * x[2];
        const uint32_t next[4] = {(uint32_t)(q >> 32) ^ x[1] ^ k[0], (uint32_t)q,
                                  (uint32_t)(p >> 32) ^ x[3] ^ k[1], (uint32_t)p};
        memcpy(x, next, sizeof next);
        k[0] += 0x9e3779b9;
        k[1] += 0xbb67ae85;
    }
}

static uint32_t word(const double *params, int64_t j) {
    uint32_t x[4] = {(uint32_t)(j / 4), (uint32_t)(j / 4 >> 32), (uint32_t)params[2],
                     (uint32_t)params[3]};
    oracle_philox(x, (const uint32_t[]){(uint32_t)params[0], (uint32_t)params[1]});
    return x[j % 4];
}

static float unit(const double *params, int64_t j) {
    return (float)(word(params, j) >> 8) * 0x1p-24f;
}

/* `list` is the number of axes, and then their sizes. */
static oracle_array shaped(sb_dtype dtype, const double *list) {
    int64_t shape[SB_MAX_DIMS];
    for (int i = 0; i < (int)list[0]; i++) {
        shape[i] = (int64_t)list[1 + i];
    }
    return oracle_array_new(dtype, (int)list[0], shape);
}

static void fill_uniform(oracle_array out, const double *params, float low, float high) {
    for (int64_t i = 0; i < out.count; i++) {
        const float y = oracle_fma(unit(params, i), high - low, low);
        ((float *)out.data)[i] = y < high ? y : low;
    }
}

static void fill_normal(oracle_array out, const double *params, float mean, float std) {
    for (int64_t i = 0; i < out.count; i++) {
        const int64_t j = i - i % 2;
        const float r = sqrtf(-2 * oracle_log(1 - unit(params, j)));
        const float t = 0x1.921fb6p2f * unit(params, j + 1);
        ((float *)out.data)[i] =
            oracle_fma(r * (i == j ? oracle_cos(t) : oracle_sin(t)), std, mean);
    }
}

static uint64_t wide_word(const double *params, int64_t i) {
    return word(params, 2 * i) + ((uint64_t)word(params, 2 * i + 1) << 32);
}

#define OPERATION(name)                                                                            \
    static bool name(oracle_array *out, const sb_tensor *const *in __attribute__((unused)),        \
                     const double *params)

OPERATION(uniform) {
    *out = shaped(SB_FLOAT32, params + 6);
    fill_uniform(*out, params, (float)params[4], (float)params[5]);
    return true;
}

OPERATION(normal) {
    *out = shaped(SB_FLOAT32, params + 6);
    fill_normal(*out, params, (float)params[4], (float)params[5]);
    return true;
}

OPERATION(integers) {
    const uint64_t low = (uint64_t)params[4] + ((uint64_t)params[5] << 32);
    const uint64_t high = (uint64_t)params[6] + ((uint64_t)params[7] << 32);
    *out = shaped(SB_INT64, params + 8);
    for (int64_t i = 0; i < out->count; i++) {
        ((uint64_t *)out->data)[i] = low + wide_word(params, i) % (high - low);
    }
    return true;
}

/* Pairs of a key and a position. */
static int compare_pairs(const void *left, const void *right) {
    const int64_t *a = left, *b = right;
    const int field = a[0] == b[0];
    return (a[field] > b[field]) - (a[field] < b[field]);
}

OPERATION(permutation) {
    const int64_t n = (int64_t)params[4];
    int64_t *pairs = oracle_allocate(2 * n, sizeof *pairs);
    for (int64_t i = 0; i < n; i++) {
        pairs[2 * i] = (int64_t)(wide_word(params, i) % (UINT64_C(1) << 62));
        pairs[2 * i + 1] = i;
    }
    qsort(pairs, (size_t)n, 2 * sizeof *pairs, compare_pairs);
    *out = oracle_array_new(SB_INT64, 1, &n);
    for (int64_t i = 0; i < n; i++) {
        ((int64_t *)out->data)[i] = pairs[2 * i + 1];
    }
    free(pairs);
    return true;
}

OPERATION(categorical) {
    const int last = sb_tensor_ndim(in[0]) - 1;
    const int64_t classes = sb_tensor_shape(in[0])[last];
    float *logits = oracle_floats(in[0]);
    *out = oracle_array_new(SB_INT64, last, sb_tensor_shape(in[0]));
    bool valid = true;
    for (int64_t row = 0; row < out->count; row++) {
        float m = -INFINITY, best = -INFINITY;
        for (int64_t i = row * classes; i < (row + 1) * classes; i++) {
            m = logits[i] > m || isnan(logits[i]) ? logits[i] : m;
        }
        valid &= isfinite(m) != 0;
        for (int64_t i = row * classes; i < (row + 1) * classes; i++) {
            const float v = (float)((word(params, i) >> 8) | 1) * 0x1p-24f;
            const float score = (logits[i] - m) - oracle_log(-oracle_log(v));
            if (score > best) {
                best = score;
                ((int64_t *)out->data)[row] = i % classes;
            }
        }
    }
    free(logits);
    if (!valid) {
        free(out->data);
        out->data = NULL;
    }
    return valid;
}

static oracle_array drop(const float *x, const sb_tensor *like, const double *params) {
    const oracle_array out =
        oracle_array_new(SB_FLOAT32, sb_tensor_ndim(like), sb_tensor_shape(like));
    const float p = (float)params[4];
    for (int64_t i = 0; i < out.count; i++) {
        ((float *)out.data)[i] = unit(params, i) < p ? 0 : oracle_canonical(x[i] * (1 / (1 - p)));
    }
    return out;
}

OPERATION(dropout) {
    float *x = oracle_floats(in[0]);
    *out = drop(x, in[0], params);
    free(x);
    return true;
}

static void dropout_rule(oracle_array *grads, const float *grad, const sb_tensor *const *in,
                         const double *params) {
    grads[0] = drop(grad, in[0], params);
}

OPERATION(constant) {
    *out = shaped(SB_FLOAT32, params + 1);
    for (int64_t i = 0; i < out->count; i++) {
        ((float *)out->data)[i] = oracle_canonical((float)params[0]);
    }
    return true;
}

/* fan_in for axis 1, and fan_out for axis 0. */
static int64_t fan(const oracle_array *weight, int axis) {
    int64_t n = weight->shape[axis];
    for (int i = 2; i < weight->ndim; i++) {
        n *= weight->shape[i];
    }
    return n;
}

static float scaled_gain(const double *params, float c, int64_t n) {
    return (float)params[4] * sqrtf(c / (float)n);
}

OPERATION(xavier_uniform) {
    *out = shaped(SB_FLOAT32, params + 5);
    const float b = scaled_gain(params, 6, fan(out, 0) + fan(out, 1));
    fill_uniform(*out, params, -b, b);
    return true;
}

OPERATION(xavier_normal) {
    *out = shaped(SB_FLOAT32, params + 5);
    fill_normal(*out, params, 0, scaled_gain(params, 2, fan(out, 0) + fan(out, 1)));
    return true;
}

OPERATION(kaiming_uniform) {
    *out = shaped(SB_FLOAT32, params + 6);
    const float b = scaled_gain(params, 3, fan(out, params[5] == 0));
    fill_uniform(*out, params, -b, b);
    return true;
}

OPERATION(kaiming_normal) {
    *out = shaped(SB_FLOAT32, params + 6);
    fill_normal(*out, params, 0, scaled_gain(params, 1, fan(out, params[5] == 0)));
    return true;
}

static void orthonormalise(float *a, int64_t rows, int64_t n) {
    float *c = oracle_allocate(rows, sizeof *c);
    for (int64_t r = 0; r < rows; r++) {
        float *row = a + r * n;
        for (int pass = 0; pass < 2; pass++) {
            for (int64_t j = 0; j < r; j++) {
                c[j] = oracle_dot(a + j * n, row, 1, n);
            }
            for (int64_t k = 0; k < n; k++) {
                row[k] = row[k] - oracle_dot(c, a + k, n, r);
            }
        }
        const float length = sqrtf(oracle_dot(row, row, 1, n));
        for (int64_t k = 0; k < n; k++) {
            row[k] = row[k] / length;
        }
    }
    free(c);
}

OPERATION(orthogonal) {
    *out = shaped(SB_FLOAT32, params + 5);
    const int64_t rows = out->shape[0], columns = fan(out, 1);
    const bool tall = rows > columns;
    const oracle_array a = oracle_array_new(SB_FLOAT32, 1, &out->count);
    fill_normal(a, params, 0, 1);
    orthonormalise(a.data, tall ? columns : rows, tall ? rows : columns);
    for (int64_t i = 0; i < out->count; i++) {
        const float x = ((float *)a.data)[tall ? i % columns * rows + i / columns : i];
        ((float *)out->data)[i] = oracle_canonical(x * (float)params[4]);
    }
    free(a.data);
    return true;
}

const oracle_entry oracle_random_entries[] = {{"uniform", uniform, NULL},
                                              {"normal", normal, NULL},
                                              {"integers", integers, NULL},
                                              {"permutation", permutation, NULL},
                                              {"categorical", categorical, NULL},
                                              {"dropout", dropout, dropout_rule},
                                              {"init_constant", constant, NULL},
                                              {"init_uniform", uniform, NULL},
                                              {"init_normal", normal, NULL},
                                              {"init_xavier_uniform", xavier_uniform, NULL},
                                              {"init_xavier_normal", xavier_normal, NULL},
                                              {"init_kaiming_uniform", kaiming_uniform, NULL},
                                              {"init_kaiming_normal", kaiming_normal, NULL},
                                              {"init_orthogonal", orthogonal, NULL},
                                              {NULL, NULL, NULL}};
