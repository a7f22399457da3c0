#include "elementwise.h"

#include <math.h>

float oracle_maximum(float a, float b) {
    return isnan(a) || isnan(b) ? NAN : a > b || (a == b && signbit(b)) ? a : b;
}

float oracle_minimum(float a, float b) {
    return isnan(a) || isnan(b) ? NAN : a < b || (a == b && signbit(a)) ? a : b;
}

oracle_array oracle_broadcast_new(sb_dtype dtype, const sb_tensor *const *inputs, int count) {
    int ndim = 0;
    int64_t shape[SB_MAX_DIMS];
    for (int i = 0; i < count; i++) {
        ndim = sb_tensor_ndim(inputs[i]) > ndim ? sb_tensor_ndim(inputs[i]) : ndim;
    }
    for (int axis = 0; axis < ndim; axis++) {
        shape[axis] = 1;
        for (int i = 0; i < count; i++) {
            const int own = axis - ndim + sb_tensor_ndim(inputs[i]);
            if (own >= 0 && sb_tensor_shape(inputs[i])[own] != 1) {
                shape[axis] = sb_tensor_shape(inputs[i])[own];
            }
        }
    }
    return oracle_array_new(dtype, ndim, shape);
}

long double oracle_operand(const sb_tensor *tensor, const oracle_array *result, int64_t index) {
    return oracle_element(tensor, oracle_broadcast(tensor, result->ndim, result->shape, index));
}

bool oracle_apply(const oracle_function *f, oracle_array *out, const sb_tensor *const *inputs) {
    const sb_dtype common = oracle_common_type(inputs, f->inputs);
    const bool exact = f->typing != FLOATS && !oracle_is_float(common);
    const sb_dtype dtype = f->typing == TEST ? SB_BOOL : exact ? common : SB_FLOAT32;
    *out = oracle_broadcast_new(dtype, inputs, f->inputs);
    for (int k = 0; k < f->inputs; k++) {
        if (exact ? sb_tensor_dtype(inputs[k]) == SB_UINT64 : f->typing == INTEGERS) {
            return false;
        }
    }
    for (int64_t i = 0; i < out->count; i++) {
        float reals[4] = {0};
        int64_t integers[4] = {0};
        for (int k = 0; k < f->inputs; k++) {
            const long double x = oracle_operand(inputs[k], out, i);
            reals[k] = (float)x;
            integers[k] = exact ? (int64_t)x : 0;
        }
        if (exact) {
            oracle_store_integer(out, i, f->integer(integers));
        } else if (f->typing == TEST) {
            oracle_store_integer(out, i, f->real(reals) != 0);
        } else {
            ((float *)out->data)[i] = oracle_canonical(f->real(reals));
        }
    }
    return true;
}

void oracle_differentiate(const oracle_function *f, oracle_array *grads, const float *grad,
                          const sb_tensor *const *inputs) {
    for (int input = 0; input < f->inputs; input++) {
        oracle_array terms = oracle_broadcast_new(SB_FLOAT32, inputs, f->inputs);
        for (int64_t i = 0; i < terms.count; i++) {
            float x[4] = {0};
            for (int k = 0; k < f->inputs; k++) {
                x[k] = (float)oracle_operand(inputs[k], &terms, i);
            }
            ((float *)terms.data)[i] = oracle_canonical(f->gradient(input, grad[i], x, f->real(x)));
        }
        grads[input] = oracle_sum_down(terms, inputs[input]);
    }
}
