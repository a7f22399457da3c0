/* What an operation's rule is given, to turn the gradient of its result into those of its inputs.
 * Nothing here requires gradients, so the operations that a rule calls are not recorded. */
#ifndef SBI_OPS_RULE_H
#define SBI_OPS_RULE_H

#include "ops/scope.h"
#include "tensor/tape.h"

struct sbi_backward {
    sb_context *context;
    sbi_scope *scope; /* ends after the rule */
    /* float32 in the result's shape, with any strides, 0 included. It is never written to. */
    sb_tensor *grad;
    sb_tensor *saved[SBI_MAX_SAVED]; /* NULL where nothing was saved */
    const void *state;
    size_t input_count;
    /* NULL where no gradient is wanted; the others have the input's `ndim` and `shape`. */
    sbi_node *const *inputs;
    /* All NULL. The rule puts a reference to a float32 tensor in each that is wanted: a new one, a
     * view, or `grad` retained. One in a shape that the input broadcasts to is summed down. */
    sb_tensor **grads;
};

/* For an operation of one input that only copies or repeats it. */
sbi_rule sbi_pass_gradient;

#endif
