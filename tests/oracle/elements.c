/* Reading tensors, and making results. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "oracle.h"

_Static_assert(LDBL_MANT_DIG >= 64, "the oracle needs a long double that holds 64-bit integers");

void *oracle_allocate(int64_t count, size_t size) {
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) {
        fputs("oracle: out of memory\n", stderr);
        abort();
    }
    return memory;
}

oracle_array oracle_array_new(sb_dtype dtype, int ndim, const int64_t *shape) {
    oracle_array array = {.dtype = dtype, .ndim = ndim, .count = 1};
    for (int axis = 0; axis < ndim; axis++) {
        array.shape[axis] = shape[axis];
        array.count *= shape[axis];
    }
    array.data = oracle_allocate(array.count, sb_dtype_size(dtype));
    return array;
}

sb_tensor *oracle_wrap(oracle_array array) {
    sb_tensor *tensor;
    if (sb_tensor_wrap(&tensor, array.dtype, array.ndim, array.shape, NULL, array.data, free,
                       array.data) != SB_OK) {
        abort();
    }
    return tensor;
}

sb_tensor *oracle_tensor(const float *values, int ndim, const int64_t *shape) {
    const oracle_array array = oracle_array_new(SB_FLOAT32, ndim, shape);
    memcpy(array.data, values, (size_t)array.count * sizeof *values);
    return oracle_wrap(array);
}

static float from_bits(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

float oracle_canonical(float x) {
    return isnan(x) ? from_bits(0x7fc00000) : x;
}

static float from_float16(uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float magnitude = ldexpf((float)(1024 + fraction), exponent - 25);
    if (exponent == 0) {
        magnitude = ldexpf((float)fraction, -24);
    } else if (exponent == 31) {
        magnitude = fraction ? NAN : INFINITY;
    }
    return bits >> 15 ? -magnitude : magnitude;
}

int64_t oracle_offset(const sb_tensor *tensor, int64_t index) {
    const int64_t *shape = sb_tensor_shape(tensor), *strides = sb_tensor_strides(tensor);
    int64_t at = 0;
    for (int axis = sb_tensor_ndim(tensor) - 1; axis >= 0; axis--) {
        at += index % shape[axis] * strides[axis];
        index /= shape[axis];
    }
    return at;
}

long double oracle_element(const sb_tensor *tensor, int64_t index) {
    const int64_t at = oracle_offset(tensor, index);
    const void *data = sb_tensor_data(tensor);
    switch (sb_tensor_dtype(tensor)) {
    case SB_FLOAT32: return ((const float *)data)[at];
    case SB_FLOAT64: return ((const double *)data)[at];
    case SB_FLOAT16: return from_float16(((const uint16_t *)data)[at]);
    case SB_BFLOAT16: return from_bits((uint32_t)((const uint16_t *)data)[at] << 16);
    case SB_BOOL: return ((const uint8_t *)data)[at] != 0;
    case SB_INT8: return ((const int8_t *)data)[at];
    case SB_INT16: return ((const int16_t *)data)[at];
    case SB_INT32: return ((const int32_t *)data)[at];
    case SB_INT64: return (long double)((const int64_t *)data)[at];
    case SB_UINT8: return ((const uint8_t *)data)[at];
    case SB_UINT16: return ((const uint16_t *)data)[at];
    case SB_UINT32: return ((const uint32_t *)data)[at];
    case SB_UINT64: return (long double)((const uint64_t *)data)[at];
    }
    abort();
}

float *oracle_floats(const sb_tensor *tensor) {
    const int64_t count = sb_tensor_count(tensor);
    float *values = oracle_allocate(count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        values[i] = (float)oracle_element(tensor, i);
    }
    return values;
}

int64_t oracle_broadcast(const sb_tensor *tensor, int ndim, const int64_t *shape, int64_t index) {
    int64_t position = 0, step = 1;
    for (int own = sb_tensor_ndim(tensor) - 1, axis = ndim - 1; own >= 0; own--, axis--) {
        const int64_t size = sb_tensor_shape(tensor)[own];
        position += (size == 1 ? 0 : index % shape[axis]) * step;
        index /= shape[axis];
        step *= size;
    }
    return position;
}

oracle_array oracle_sum_down(oracle_array x, const sb_tensor *like) {
    oracle_array sums = oracle_array_new(SB_FLOAT32, sb_tensor_ndim(like), sb_tensor_shape(like));
    if (sums.count == x.count) {
        memcpy(sums.data, x.data, (size_t)x.count * sizeof(float));
    } else if (x.count > 0) {
        const int64_t each = x.count / sums.count;
        float *terms = oracle_allocate(x.count, sizeof *terms);
        int64_t *filled = oracle_allocate(sums.count, sizeof *filled);
        for (int64_t i = 0; i < x.count; i++) {
            const int64_t to = oracle_broadcast(like, x.ndim, x.shape, i);
            terms[to * each + filled[to]++] = ((const float *)x.data)[i];
        }
        for (int64_t i = 0; i < sums.count; i++) {
            ((float *)sums.data)[i] = oracle_canonical(oracle_sum(terms + i * each, each));
        }
        free(terms);
        free(filled);
    }
    free(x.data);
    return sums;
}
