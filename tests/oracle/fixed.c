/* Q16.16 in exact integers. */
#include <stdlib.h>

#include "oracle.h"

__extension__ typedef __int128 int128;

/* NULL if an element is NaN or has no int64 encoding. */
static int64_t *encode(const sb_tensor *tensor, bool encoded) {
    const int64_t count = sb_tensor_count(tensor);
    int64_t *values = oracle_allocate(count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        const long double scaled = oracle_element(tensor, i) * (encoded ? 1 : 65536);
        if (!(scaled >= -0x1p63L && scaled < 0x1p63L)) {
            free(values);
            return NULL;
        }
        values[i] = (int64_t)scaled; /* toward zero */
    }
    return values;
}

/* Gives the sum modulo 2^64, and whether that is the sum itself. Two products can overflow 128
 * bits, so the times that the total wraps are counted. */
static bool dot(const int64_t *row, const int64_t *column, int64_t depth, int64_t *sum) {
    int128 total = 0;
    int64_t wraps = 0;
    for (int64_t k = 0; k < depth; k++) {
        const int128 product = (int128)row[k] * column[k];
        if (__builtin_add_overflow(total, product, &total)) {
            wraps += product > 0 ? 1 : -1;
        }
    }
    *sum = (int64_t)total;
    return wraps == 0 && total == *sum;
}

bool oracle_fixed_matmul(oracle_array *outputs, const sb_tensor *const *inputs,
                         const double *params) {
    const bool relu = params[0] != 0, wrap = params[1] != 0, encoded = params[2] != 0;
    const int64_t m = sb_tensor_shape(inputs[0])[0], depth = sb_tensor_shape(inputs[0])[1];
    const int64_t n = sb_tensor_shape(inputs[1])[1];
    outputs[0] = oracle_array_new(SB_INT64, 2, (const int64_t[]){m, n});
    int64_t *a = encode(inputs[0], encoded), *b = encode(inputs[1], encoded);
    int64_t *column = oracle_allocate(depth, sizeof *column), *out = outputs[0].data;
    bool valid = a && b;
    for (int64_t j = 0; valid && j < n; j++) {
        for (int64_t k = 0; k < depth; k++) {
            column[k] = b[k * n + j];
        }
        for (int64_t i = 0; valid && i < m; i++) {
            int64_t sum;
            valid = dot(a + i * depth, column, depth, &sum) || wrap;
            const int128 raised = (int128)sum + 32768;
            const int64_t result = (int64_t)((wrap ? (int64_t)raised : raised) >> 16);
            out[i * n + j] = relu && result < 0 ? 0 : result;
        }
    }
    free(a);
    free(b);
    free(column);
    if (!valid) {
        free(out);
        outputs[0].data = NULL;
    }
    return valid;
}

bool oracle_fixed_decode(oracle_array *outputs, const sb_tensor *const *inputs,
                         const double *params) {
    (void)params;
    const sb_tensor *x = inputs[0];
    outputs[0] = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(x), sb_tensor_shape(x));
    float *out = outputs[0].data;
    for (int64_t i = 0; i < outputs[0].count; i++) {
        out[i] = (float)oracle_element(x, i) / 65536;
    }
    return true;
}
