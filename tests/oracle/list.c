#include <string.h>

#include "oracle.h"

static const struct {
    const char *name;
    oracle_op *run;
} operations[] = {
    {"matmul", oracle_matmul},
    {"matmul_packed", oracle_matmul},
    {"gemm", oracle_gemm},
    {"fixed_matmul", oracle_fixed_matmul},
    {"fixed_decode", oracle_fixed_decode},
    {"gae", oracle_gae},
    {"vtrace", oracle_vtrace},
    {"retrace", oracle_retrace},
    {"lambda_returns", oracle_lambda_returns},
    {"discounted_returns", oracle_discounted_returns},
    {"n_step_returns", oracle_n_step_returns},
    {"eligibility_traces", oracle_eligibility_traces},
    {"episodic_prefix_sum", oracle_episodic_prefix_sum},
    {"terminateds_from_starts", oracle_terminateds_from_starts},
    {"normalize", oracle_normalize},
};

oracle_op *oracle_find(const char *name) {
    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
        if (strcmp(operations[i].name, name) == 0) {
            return operations[i].run;
        }
    }
    return NULL;
}
