/* The reductions, sorts, softmaxes, norms, attention, convolution and pooling, and their gradients,
 * equal the oracle on every path for a square input: 1024 x 1024 in a long run. */
#include <string.h>

#include "support/support.h"

/* Inputs' shapes, where N is the side and 0 ends the axes. */
enum {
    N = -1
};

typedef struct call {
    const char *op;
    int64_t shapes[SBI_MAX_INPUTS][4];
    double params[SBI_MAX_PARAMS];
} call;

/* clang-format off */
#define ALONG_EACH(op) {op, {{N, N}}, {0}}, {op, {{N, N}}, {1}}
/* Each axis, and then both. The arguments are the parameters before `keepdims`, and that. */
#define OVER_EACH(op, ...)                                                                         \
    {op, {{N, N}}, {__VA_ARGS__, 0, 1, 0}}, {op, {{N, N}}, {__VA_ARGS__, 0, 1, 1}},                \
    {op, {{N, N}}, {__VA_ARGS__, 1}}
#define WINDOWS 2, 3, 1, 1, 1, 1, 1, 1, 3, 3

static const call calls[] = {
    OVER_EACH("sum", 0), OVER_EACH("mean", 0), OVER_EACH("max", 0), OVER_EACH("min", 0),
    OVER_EACH("argmax", 0), OVER_EACH("argmin", 0), OVER_EACH("any", 0), OVER_EACH("all", 0),
    OVER_EACH("var", 1, 0), OVER_EACH("std", 1, 0), OVER_EACH("logsumexp", 0),
    ALONG_EACH("cumsum"), ALONG_EACH("sort"), ALONG_EACH("argsort"),
    ALONG_EACH("softmax"), ALONG_EACH("log_softmax"),
    {"topk", {{N, N}}, {5, 1, 1}},
    {"mse_loss", {{N, N}, {N, N}}, {SB_REDUCTION_MEAN}},
    {"cross_entropy", {{N, N}, {N}}, {SB_REDUCTION_MEAN, -100, 0}},
    {"cross_entropy", {{N, N}, {N}, {N}}, {SB_REDUCTION_NONE, 0, 0.1}},
    {"layer_norm", {{N, N}, {N}, {N}}, {1e-5}},
    {"rms_norm", {{N, N}, {N}}, {1e-5}},
    {"batch_norm", {{N, N}, {N}, {N}, {N}, {N}}, {5, 0.1, false}},
    {"batch_norm_update", {{N, N}, {N}, {N}, {N}, {N}}, {1e-5, 0.1}},
    {"attention", {{N, 16}, {N, 16}, {N, 16}}, {true}},
    {"attention", {{N, 4}, {N, 4}, {N, 4}, {N, N}, {N, N}}, {false}},
    {"rotary", {{N, N}}, {0}},
    {"conv1d", {{N, N}, {2, N, 3}, {2}}, {1, 1, 1, 1, 1, 1, 1, 1, 1}},
    {"conv2d", {{1, N, N}, {1, 1, 3, 3}, {1}}, {1, 1, 1, 1, 1, 1, 1, 1, 1}},
    {"max_pool1d", {{N, N}}, {WINDOWS}}, {"max_pool2d", {{1, N, N}}, {WINDOWS}},
    {"avg_pool1d", {{N, N}}, {WINDOWS}}, {"avg_pool2d", {{1, N, N}}, {WINDOWS}},
    {"adaptive_avg_pool1d", {{N, N}}, {7}}, {"adaptive_avg_pool2d", {{1, N, N}}, {7, 30}},
};
/* clang-format on */

/* NULL for an input without axes. */
static sb_tensor *new_operand(sbi_random *random, const call *c, int input, int64_t side) {
    int64_t shape[4];
    int ndim = 0;
    for (; ndim < 4 && c->shapes[input][ndim] != 0; ndim++) {
        shape[ndim] = c->shapes[input][ndim] == N ? side : c->shapes[input][ndim];
    }
    const char *name = sbi_op_find(c->op)->inputs[input];
    sbi_values values = ordinary;
    if (strcmp(name, "targets") == 0) {
        values = (sbi_values){sbi_fill_integers, SB_INT64, .high = (double)side - 1};
    } else if (strcmp(name, "mask") == 0) {
        values = (sbi_values){sbi_fill_mask, SB_BOOL, 9};
    } else if (strcmp(c->op, "any") == 0 || strcmp(c->op, "all") == 0) {
        values = (sbi_values){strcmp(c->op, "any") ? sbi_fill_mask : sbi_fill_flags, SB_FLOAT32,
                              (int)side};
    }
    return ndim > 0 ? new_input(random, &values, PLAIN, ndim, shape) : NULL;
}

static bool has_gradient(const call *c, int input) {
    const char *name = sbi_op_find(c->op)->inputs[input];
    return oracle_find_rule(c->op) && strcmp(name, "mask") != 0 && !strstr(name, "running") &&
           (input == 0 || strcmp(c->op, "cross_entropy") != 0);
}

int main(void) {
    const int64_t side = rounds(1) > 1 ? 1024 : 34;
    sbi_random random = sbi_random_seeded(5);
    for (const call *c = calls; c < calls + SBI_COUNT(calls); c++) {
        note("%s (number %td)", c->op, c - calls);
        sb_tensor *inputs[SBI_MAX_INPUTS] = {NULL};
        unsigned wanted = 0;
        for (int i = 0; sbi_op_find(c->op)->inputs[i]; i++) {
            inputs[i] = new_operand(&random, c, i, side);
            wanted |= (unsigned)(inputs[i] && has_gradient(c, i)) << i;
        }
        CHECK(check_op(&random, c->op, inputs, c->params, PLAIN, 0), "it was refused");
        if (wanted) {
            check_gradients(&random, c->op, inputs, c->params, wanted, PLAIN, 0);
        }
        sbi_case_release(inputs);
    }
    return 0;
}
