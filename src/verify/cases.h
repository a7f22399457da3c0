/* Conformance cases as data. A family of operations has a file cases/NAME.c that defines
 * sbi_NAME_cases, and a line in SBI_FAMILIES. Give a new case the digest "", and the test
 * `oracle_digests` prints the oracle's. A released key keeps its inputs and its digest. */
#ifndef SBI_VERIFY_CASES_H
#define SBI_VERIFY_CASES_H

#include "base/integer.h"
#include "ops/list.h"
#include "verify/fills.h"

/* clang-format off */
#define SBI_FAMILIES(X) \
    X(dis, "DIS v1.0") X(matmul, "matmul") X(fixed, "Q16.16") X(rl, "RL scans") \
    X(arithmetic, "arithmetic") X(shape, "views and linear") X(functions, "functions") \
    X(reduce, "reductions") X(order, "sort and cumsum") X(softmax, "softmax") X(norm, "norms") \
    X(attention, "attention") X(conv, "convolution") X(index, "gather and scatter") \
    X(random, "random numbers") X(optim, "optimisers")
/* clang-format on */

#define SBI_CASE_DIMS 5

/* Where the elements lie in memory. It does not change their values. */
typedef enum sbi_case_layout {
    SBI_C_ORDER,
    SBI_TRANSPOSED, /* the last two axes are stored the other way round */
    SBI_STRIDED,    /* gaps along every axis */
    SBI_REVERSED    /* every stride is negative */
} sbi_case_layout;

typedef struct sbi_case_input {
    const sbi_values *values;
    sbi_case_layout layout;
    int ndim;
    int32_t shape[SBI_CASE_DIMS];
} sbi_case_input;

/* `SBI_INPUT(&values, SBI_C_ORDER, 2, 3, 4)` describes an input of shape (2, 3, 4). */
#define SBI_INPUT(values, layout, ...)                                                             \
    (&(const sbi_case_input){values, layout, SBI_COUNT(((int[]){__VA_ARGS__})), {__VA_ARGS__}})

typedef struct sbi_case {
    const char *key;
    const char *op; /* a name in ops/list.c */
    uint64_t seed;  /* of one stream, which fills the inputs in order */
    const sbi_case_input *inputs[SBI_MAX_INPUTS]; /* NULL where an optional one is absent */
    double params[SBI_NAMED_PARAMS];
    const char *digest; /* SHA-256 of all the outputs' elements, in order */
    /* A bit for each input whose gradient follows the outputs in the digest. */
    unsigned gradients;
} sbi_case;

typedef struct sbi_case_family {
    const sbi_case *cases;
    size_t count;
} sbi_case_family;

#define SBI_DECLARE_FAMILY(name, title) extern const sbi_case_family sbi_##name##_cases;
SBI_FAMILIES(SBI_DECLARE_FAMILY)

/* NULL past the last case; the replays come after it. */
const sbi_case *sbi_case_at(size_t index);

/* Makes the case's inputs on the context's device. After a failure they are all NULL. */
sb_status sbi_case_inputs(sb_context *context, const sbi_case *spec,
                          sb_tensor *inputs[SBI_MAX_INPUTS]);

/* The gradient that a case gives its first output, of this shape. */
sb_status sbi_case_gradient(sb_context *context, const sbi_case *spec, sb_tensor **out, int ndim,
                            const int64_t *shape);

/* Runs the case's operation on those inputs, and gives the digest of its outputs. */
sb_status sbi_case_digest(sb_context *context, const sbi_case *spec,
                          sb_tensor *const inputs[SBI_MAX_INPUTS], char digest[SB_DIGEST_SIZE]);

void sbi_case_release(sb_tensor *inputs[SBI_MAX_INPUTS]);

#endif
