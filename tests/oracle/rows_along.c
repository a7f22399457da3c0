#include "rows_along.h"

#include <stdlib.h>

oracle_rows oracle_rows_of(const sb_tensor *x, unsigned axes) {
    const sb_dtype type = sb_tensor_dtype(x);
    const int64_t *shape = sb_tensor_shape(x), total = sb_tensor_count(x);
    const bool is_float =
        type == SB_FLOAT32 || type == SB_FLOAT64 || type == SB_FLOAT16 || type == SB_BFLOAT16;
    oracle_rows rows = {x,
                        !is_float,
                        1,
                        1,
                        oracle_allocate(total, sizeof(int64_t)),
                        oracle_allocate(total, sizeof(float)),
                        oracle_allocate(total, sizeof(long double))};
    for (int axis = 0; axis < sb_tensor_ndim(x); axis++) {
        *(axes >> axis & 1 ? &rows.n : &rows.count) *= shape[axis];
    }
    for (int64_t position = 0; position < total; position++) {
        int64_t rest = position, at = 0, steps[2] = {rows.n, 1};
        for (int axis = sb_tensor_ndim(x) - 1; axis >= 0; axis--) {
            at += rest % shape[axis] * steps[axes >> axis & 1];
            steps[axes >> axis & 1] *= shape[axis];
            rest /= shape[axis];
        }
        const long double value = oracle_element(x, position);
        rows.positions[at] = position;
        rows.floats[at] = (float)value;
        rows.values[at] = is_float ? (float)value : value;
    }
    return rows;
}

void oracle_rows_free(oracle_rows rows) {
    free(rows.positions);
    free(rows.floats);
    free(rows.values);
}

void oracle_put(oracle_array *array, int64_t index, long double value) {
    if (array->dtype == SB_FLOAT32) {
        ((float *)array->data)[index] = oracle_canonical((float)value);
        return;
    }
    const uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    switch (sb_dtype_size(array->dtype)) {
    case 1: ((uint8_t *)array->data)[index] = (uint8_t)bits; break;
    case 2: ((uint16_t *)array->data)[index] = (uint16_t)bits; break;
    case 4: ((uint32_t *)array->data)[index] = (uint32_t)bits; break;
    default: ((uint64_t *)array->data)[index] = bits;
    }
}
