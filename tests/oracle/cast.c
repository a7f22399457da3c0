/* Casts, and the common type of tensors. */
#include <math.h>
#include <string.h>

#include "oracle.h"

bool oracle_is_float(sb_dtype dtype) {
    return strstr(sb_dtype_name(dtype), "float") != NULL;
}

static long double least_of(sb_dtype dtype) {
    return sb_dtype_name(dtype)[0] == 'i' ? -ldexpl(1, 8 * (int)sb_dtype_size(dtype) - 1) : 0;
}

static long double greatest_of(sb_dtype dtype) {
    return dtype == SB_BOOL ? 1 : ldexpl(1, 8 * (int)sb_dtype_size(dtype)) + least_of(dtype) - 1;
}

/* The first of these that holds the range of every tensor that counts. */
static sb_dtype common_integer(const sb_tensor *const *tensors, int count, bool with_scalars) {
    static const sb_dtype types[] = {SB_BOOL,  SB_UINT8,  SB_INT8,  SB_UINT16,
                                     SB_INT16, SB_UINT32, SB_INT32, SB_UINT64};
    for (size_t t = 0; t < sizeof types / sizeof *types; t++) {
        bool holds = true;
        for (int i = 0; i < count; i++) {
            const sb_dtype own = sb_tensor_dtype(tensors[i]);
            holds &=
                (!with_scalars && sb_tensor_ndim(tensors[i]) == 0) ||
                (least_of(types[t]) <= least_of(own) && greatest_of(own) <= greatest_of(types[t]));
        }
        if (holds) {
            return types[t];
        }
    }
    return SB_INT64;
}

sb_dtype oracle_common_type(const sb_tensor *const *tensors, int count) {
    int floats = 0, alike = 0;
    for (int i = 0; i < count; i++) {
        floats += oracle_is_float(sb_tensor_dtype(tensors[i]));
        alike += sb_tensor_dtype(tensors[i]) == sb_tensor_dtype(tensors[0]);
    }
    if (alike == count || floats > 0) {
        return alike == count ? sb_tensor_dtype(tensors[0]) : SB_FLOAT32;
    }
    const sb_dtype of_arrays = common_integer(tensors, count, false);
    return of_arrays != SB_BOOL ? of_arrays : common_integer(tensors, count, true);
}

/* A 16-bit float with this many bits of fraction, found by rounding to a multiple of its ulp. */
static uint16_t to_sixteen(float x, int fraction) {
    const int bias = (1 << (14 - fraction)) - 1, infinity = (2 * bias + 1) << fraction;
    if (isnan(x)) {
        return (uint16_t)(infinity | 1 << (fraction - 1));
    }
    int magnitude = infinity;
    if (!isinf(x)) {
        const int exponent = x == 0 || ilogbf(x) < 1 - bias ? 1 - bias : ilogbf(x);
        const int ulps = (int)rint(ldexp(fabsf(x), fraction - exponent));
        magnitude = ((exponent + bias - 1) << fraction) + ulps;
    }
    return (uint16_t)((signbit(x) ? 0x8000 : 0) | (magnitude < infinity ? magnitude : infinity));
}

void oracle_store_integer(oracle_array *array, int64_t index, uint64_t bits) {
    switch (sb_dtype_size(array->dtype)) {
    case 1:
        ((uint8_t *)array->data)[index] = array->dtype == SB_BOOL ? bits != 0 : (uint8_t)bits;
        break;
    case 2: ((uint16_t *)array->data)[index] = (uint16_t)bits; break;
    case 4: ((uint32_t *)array->data)[index] = (uint32_t)bits; break;
    default: ((uint64_t *)array->data)[index] = bits;
    }
}

void oracle_copy_element(oracle_array *array, int64_t index, const sb_tensor *tensor,
                         int64_t position) {
    const sb_dtype to = array->dtype;
    long double x = oracle_element(tensor, position);
    if (to == sb_tensor_dtype(tensor)) {
        const int64_t size = (int64_t)sb_dtype_size(to);
        memcpy((char *)array->data + index * size,
               (char *)sb_tensor_data(tensor) + oracle_offset(tensor, position) * size,
               (size_t)size);
    } else if (to == SB_FLOAT32) {
        ((float *)array->data)[index] = oracle_canonical((float)x);
    } else if (to == SB_FLOAT64 && !isnan(x)) {
        ((double *)array->data)[index] = (double)x;
    } else if (to == SB_FLOAT64) {
        oracle_store_integer(array, index, 0x7ff8000000000000);
    } else if (oracle_is_float(to)) {
        oracle_store_integer(array, index, to_sixteen((float)x, to == SB_FLOAT16 ? 10 : 7));
    } else if (to == SB_BOOL) {
        oracle_store_integer(array, index, x != 0);
    } else {
        if (oracle_is_float(sb_tensor_dtype(tensor))) {
            x = isnan(x) ? 0 : truncl(fminl(fmaxl(x, least_of(to)), greatest_of(to)));
        }
        oracle_store_integer(array, index, x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x);
    }
}
