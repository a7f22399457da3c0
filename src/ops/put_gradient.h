/* The gradients of sb_put_along_axis. */
#ifndef SBI_OPS_PUT_GRADIENT_H
#define SBI_OPS_PUT_GRADIENT_H

#include "ops/rule.h"
#include "samebits/index.h"

/* The rule's state. */
typedef struct sbi_putting {
    int axis;
    sb_put_options options;
} sbi_putting;

/* The rule's saved tensors. The index is checked, and broadcast to the shape of the sources. */
enum {
    SBI_PUT_INDEX,
    SBI_PUT_X,
    SBI_PUT_SRC,
    SBI_PUT_RESULT
};

sbi_rule sbi_put_rule;

#endif
