/* The numerics contract as plain loops, sharing no code with the library: it only reads tensors
 * through their public accessors. Call it in the default floating-point mode, with valid
 * arguments in host memory. */
#ifndef ORACLE_H
#define ORACLE_H

#include "samebits/tensor.h"

/* A result in C order. The caller frees `data`. */
typedef struct oracle_array {
    sb_dtype dtype;
    int ndim;
    int64_t shape[SB_MAX_DIMS];
    int64_t count;
    void *data;
} oracle_array;

/* Takes the inputs and parameters of the library's operation of the same name. Where the contract
 * makes the call an error, it is false, and the outputs have their shapes but no data. */
typedef bool oracle_op(oracle_array *outputs, const sb_tensor *const *inputs, const double *params);

/* Given `grad`, the first output's gradient in C order, sets grads[i] to a float32 array for every
 * input i that is present and can have one, and leaves the others alone. */
typedef void oracle_rule(oracle_array *grads, const float *grad, const sb_tensor *const *inputs,
                         const double *params);

/* Each family's table ends with a NULL name. */
typedef struct oracle_entry {
    const char *name;
    oracle_op *run;
    oracle_rule *rule; /* NULL if the operation has no gradient */
} oracle_entry;

/* Both give NULL for an unknown name. */
oracle_op *oracle_find(const char *name);
oracle_rule *oracle_find_rule(const char *name);

oracle_rule oracle_matmul_rule, oracle_linear_rule;
oracle_op oracle_matmul, oracle_linear, oracle_gemm, oracle_fixed_matmul, oracle_fixed_decode;
oracle_op oracle_gae, oracle_vtrace, oracle_retrace, oracle_lambda_returns,
    oracle_discounted_returns, oracle_n_step_returns, oracle_eligibility_traces,
    oracle_episodic_prefix_sum, oracle_terminateds_from_starts, oracle_normalize;

/* The contract's dot product, sum and exp. */
float oracle_dot(const float *row, const float *column, int64_t column_step, int64_t depth);
float oracle_sum(const float *x, int64_t n);
float oracle_exp(float x);

/* x summed over the axes along which a tensor of like's shape broadcasts to x's. Frees x. */
oracle_array oracle_sum_down(oracle_array x, const sb_tensor *like);

/* The one fused multiply-add that the oracle uses. */
float oracle_fma(float a, float b, float c);

/* NaN if either is, and -0 is below +0. */
float oracle_maximum(float a, float b);
float oracle_minimum(float a, float b);

/* Every NaN becomes 0x7fc00000. */
float oracle_canonical(float x);

/* Zeroed memory; ends the program if there is none. */
void *oracle_allocate(int64_t count, size_t size);
oracle_array oracle_array_new(sb_dtype dtype, int ndim, const int64_t *shape);

/* A tensor that owns the array's data; and a float32 one with a copy of `values`. */
sb_tensor *oracle_wrap(oracle_array array);
sb_tensor *oracle_tensor(const float *values, int ndim, const int64_t *shape);

/* The element at position `index` in C order. long double holds every type's values exactly. */
long double oracle_element(const sb_tensor *tensor, int64_t index);

/* How far that element is from the first, in elements. */
int64_t oracle_offset(const sb_tensor *tensor, int64_t index);

bool oracle_is_float(sb_dtype dtype);
sb_dtype oracle_common_type(const sb_tensor *const *tensors, int count);
/* Stores the low bits; in a bool array, whether there are any. */
void oracle_store_integer(oracle_array *array, int64_t index, uint64_t bits);
/* Stores an element of a tensor: its bits if the types agree, or else its cast. */
void oracle_copy_element(oracle_array *array, int64_t index, const sb_tensor *tensor,
                         int64_t position);

/* The position in the tensor's C order that broadcasts to position `index` of a shape. */
int64_t oracle_broadcast(const sb_tensor *tensor, int ndim, const int64_t *shape, int64_t index);

/* All elements in C order, rounded to float32. The caller frees them. */
float *oracle_floats(const sb_tensor *tensor);

#endif
