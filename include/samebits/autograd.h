/* Gradients, by reverse-mode differentiation.
 *
 * While the context's gradient mode is on, an operation with an input that requires gradients is
 * recorded, and its float result requires them too. A recorded operation allocates its result:
 * `out` must point at NULL. Nor may any operation then write into a tensor that requires gradients.
 * Gradients are float32, whatever the tensor's type. They are not recorded in turn, so there are no
 * second derivatives. The RL and Q16.16 functions give results that require no gradients. */
#ifndef SAMEBITS_AUTOGRAD_H
#define SAMEBITS_AUTOGRAD_H

#include "tensor.h"

/* Makes a float tensor a leaf, whose gradient sb_backward keeps; or freezes a leaf again. */
SB_API sb_status sb_tensor_set_requires_grad(sb_tensor *tensor, bool required);
/* False for NULL. */
SB_API bool sb_tensor_requires_grad(const sb_tensor *tensor);
/* True unless the tensor is the result of a recorded operation. */
SB_API bool sb_tensor_is_leaf(const sb_tensor *tensor);

/* A view of the same elements that requires no gradients. */
SB_API sb_status sb_tensor_detach(sb_tensor **out, const sb_tensor *tensor);

/* A reference to a leaf's gradient, for the caller to release; NULL if it has none, or is NULL. */
SB_API sb_tensor *sb_tensor_grad(const sb_tensor *tensor);
/* Replaces a leaf's gradient with a float32 copy of `grad`, or with none for NULL. */
SB_API sb_status sb_tensor_set_grad(sb_context *context, sb_tensor *tensor, const sb_tensor *grad);

typedef struct sb_backward_options {
    size_t size;
    const sb_tensor *gradient; /* of `loss`, in its shape; NULL means 1, for a single element */
    bool retain_graph;         /* keep what the operations saved, for another pass */
} sb_backward_options;

/* Adds the gradient of `loss` to that of each leaf behind it. After a failure no leaf has changed.
 * It is an error if a value that the pass needs was overwritten by a call to this library. Writes
 * through sb_tensor_data can't be seen. */
SB_API sb_status sb_backward(sb_context *context, const sb_tensor *loss,
                             const sb_backward_options *options);

#endif
