/* A tensor taken apart into rows along some of its axes, for reductions and sorting. */
#ifndef ORACLE_ROWS_ALONG_H
#define ORACLE_ROWS_ALONG_H

#include "oracle.h"

/* The arrays are [count, n], with both the other axes and those of a row in C order. */
typedef struct oracle_rows {
    const sb_tensor *tensor;
    bool integers;
    int64_t count, n;
    int64_t *positions;  /* in the tensor's C order */
    float *floats;       /* rounded to float32 */
    long double *values; /* the same for floats, but exact for integers */
} oracle_rows;

/* `axes` has a bit for each axis of a row. */
oracle_rows oracle_rows_of(const sb_tensor *x, unsigned axes);
void oracle_rows_free(oracle_rows rows);

/* The rows that the parameters keepdims, all and #axes describe, and the result's shape. */
oracle_rows oracle_rows_over(const sb_tensor *x, const double *params, oracle_array *result);

/* The running sums of each row. Both arrays are in the tensor's C order. */
void oracle_compensated(float *out, const float *x, oracle_rows rows, bool backwards);

/* A parameter as an axis counted from the start. */
static inline int oracle_axis(const sb_tensor *x, double axis) {
    return (int)axis + (axis < 0 ? sb_tensor_ndim(x) : 0);
}

static inline oracle_array oracle_array_like(const sb_tensor *x, sb_dtype dtype) {
    return oracle_array_new(dtype, sb_tensor_ndim(x), sb_tensor_shape(x));
}

/* Sets an element of a float32 or integer array to a value that it can hold. NaN is canonical. */
void oracle_put(oracle_array *array, int64_t index, long double value);

#endif
