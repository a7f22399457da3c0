/* The contract's sum, and normalised and group advantages. */
#include <math.h>
#include <stdlib.h>

#include "oracle.h"
#include "samebits/rl.h"

static float sum_chunk(const float *x, int64_t n) {
    float lane[32] = {0};
    for (int64_t i = 0; i < n; i++) {
        lane[i % 32] = lane[i % 32] + x[i];
    }
    for (int w = 16; w >= 1; w /= 2) {
        for (int j = 0; j < w; j++) {
            lane[j] = lane[j] + lane[j + w];
        }
    }
    return lane[0];
}

float oracle_sum(const float *x, int64_t n) {
    if (n <= 1024) {
        return sum_chunk(x, n);
    }
    const int64_t chunks = (n + 1023) / 1024;
    float *results = oracle_allocate(chunks, sizeof *results);
    for (int64_t i = 0; i < chunks; i++) {
        results[i] = sum_chunk(x + i * 1024, i < chunks - 1 ? 1024 : n - i * 1024);
    }
    const float total = oracle_sum(results, chunks);
    free(results);
    return total;
}

/* Replaces x with the result. `squares` has room for as many. */
static void normalize(float *x, float *squares, int64_t count, float eps, sb_rl_scaling scaling) {
    const float n = (float)count, m = (float)(count > 1 ? count - 1 : 1), first = x[0];
    for (int64_t i = 0; i < count; i++) {
        squares[i] = x[i] - first;
    }
    const float center = first + oracle_sum(squares, count) / n;
    for (int64_t i = 0; i < count; i++) {
        x[i] = x[i] - center;
    }
    const float mean = oracle_sum(x, count) / n;
    for (int64_t i = 0; i < count; i++) {
        x[i] = x[i] - mean;
        squares[i] = x[i] * x[i];
    }
    float scale = 1;
    switch (scaling) {
    case SB_RL_SAMPLE_STD: scale = sqrtf(oracle_sum(squares, count) / m) + eps; break;
    case SB_RL_POPULATION_STD: scale = sqrtf(oracle_sum(squares, count) / n) + eps; break;
    case SB_RL_UNSCALED: break;
    case SB_RL_LEAVE_ONE_OUT: scale = m / n; break;
    }
    for (int64_t i = 0; i < count; i++) {
        x[i] = scale == 0 ? 0 : oracle_canonical(x[i] / scale);
    }
}

bool oracle_normalize(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {
    const int ndim = sb_tensor_ndim(inputs[0]);
    const int64_t *shape = sb_tensor_shape(inputs[0]), total = sb_tensor_count(inputs[0]);
    const int64_t size = (int64_t)params[1];
    const int64_t length = size == 0 ? total : size < 0 ? shape[ndim - 1] : size;
    outputs[0] = oracle_array_new(SB_FLOAT32, ndim, shape);
    float *x = oracle_floats(inputs[0]), *mask = inputs[1] ? oracle_floats(inputs[1]) : NULL;
    float *kept = oracle_allocate(2 * length, sizeof *kept), *out = outputs[0].data;
    bool valid = true;
    for (int64_t start = 0; start < total; start += length) {
        int64_t count = 0;
        for (int64_t i = start; i < start + length; i++) {
            valid &= !mask || mask[i] == 0 || mask[i] == 1;
            if (!mask || mask[i] != 0) {
                kept[count++] = x[i];
            }
        }
        normalize(kept, kept + length, count, (float)params[0], (sb_rl_scaling)(int)params[2]);
        count = 0;
        for (int64_t i = start; i < start + length; i++) {
            out[i] = !mask || mask[i] != 0 ? kept[count++] : 0;
        }
    }
    free(x);
    free(mask);
    free(kept);
    if (!valid) {
        free(outputs[0].data);
        outputs[0].data = NULL;
    }
    return valid;
}
