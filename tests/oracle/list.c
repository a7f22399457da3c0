#include <string.h>

#include "oracle.h"

static const oracle_entry products_and_scans[] = {
    {"matmul", oracle_matmul, oracle_matmul_rule},
    {"linear", oracle_linear, oracle_linear_rule},
    {"matmul_packed", oracle_matmul, NULL},
    {"gemm", oracle_gemm, NULL},
    {"fixed_matmul", oracle_fixed_matmul, NULL},
    {"fixed_decode", oracle_fixed_decode, NULL},
    {"gae", oracle_gae, NULL},
    {"vtrace", oracle_vtrace, NULL},
    {"retrace", oracle_retrace, NULL},
    {"lambda_returns", oracle_lambda_returns, NULL},
    {"discounted_returns", oracle_discounted_returns, NULL},
    {"n_step_returns", oracle_n_step_returns, NULL},
    {"eligibility_traces", oracle_eligibility_traces, NULL},
    {"episodic_prefix_sum", oracle_episodic_prefix_sum, NULL},
    {"terminateds_from_starts", oracle_terminateds_from_starts, NULL},
    {"normalize", oracle_normalize, NULL},
    {"group_advantages", oracle_normalize, NULL},
    {NULL, NULL, NULL},
};

/* clang-format off */
#define FAMILIES(X) \
    X(arithmetic) X(shape) X(functions) X(reduce) X(order) X(softmax) X(norm) X(attention) \
    X(conv) X(fused) X(index) X(random) X(optim) \
    X(pointwise) X(special) X(products) X(positions) X(qr) X(resize) X(composed)
/* clang-format on */

#define DECLARE(name) extern const oracle_entry oracle_##name##_entries[];
FAMILIES(DECLARE)

#define ADDRESS(name) oracle_##name##_entries,
static const oracle_entry *const families[] = {products_and_scans, FAMILIES(ADDRESS) NULL};

static oracle_entry find(const char *name) {
    for (const oracle_entry *const *family = families; *family; family++) {
        for (const oracle_entry *entry = *family; entry->name; entry++) {
            if (strcmp(entry->name, name) == 0) {
                return *entry;
            }
        }
    }
    return (oracle_entry){NULL, NULL, NULL};
}

oracle_op *oracle_find(const char *name) {
    return find(name).run;
}

oracle_rule *oracle_find_rule(const char *name) {
    return find(name).rule;
}
