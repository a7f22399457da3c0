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
};

oracle_op *oracle_find(const char *name) {
    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
        if (strcmp(operations[i].name, name) == 0) {
            return operations[i].run;
        }
    }
    return NULL;
}
