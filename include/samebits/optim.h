/* Optimisers and gradient clipping, with PyTorch's rules and defaults. */
#ifndef SAMEBITS_OPTIM_H
#define SAMEBITS_OPTIM_H

#include "safetensors.h"

/* The numbers never change. */
typedef enum sb_optimizer_kind {
    SB_SGD = 0,
    SB_ADAM = 1,
    SB_ADAMW = 2
} sb_optimizer_kind;

/* The settings of a group of parameters. Every field counts, 0 included, so start from
 * SB_OPTIMIZER_DEFAULTS. */
typedef struct sb_optimizer_options {
    size_t size;
    double lr, weight_decay;
    double beta1, beta2, eps;   /* Adam and AdamW */
    double momentum, dampening; /* SGD */
    bool nesterov;              /* SGD */
    bool maximize;
} sb_optimizer_options;

#define SB_OPTIMIZER_DEFAULTS(kind)                                                                \
    {                                                                                              \
        sizeof(sb_optimizer_options), 1e-3, (kind) == SB_ADAMW ? 1e-2 : 0, 0.9, 0.999, 1e-8, 0, 0, \
            false, false                                                                           \
    }

/* One thread at a time may use an optimiser. */
typedef struct sb_optimizer sb_optimizer;

/* Its group 0 keeps references to the tensors of `parameters` that require gradients, once each.
 * They must be leaves, and must not share memory with one another. */
SB_API sb_status sb_optimizer_create(sb_optimizer **out, sb_optimizer_kind kind,
                                     const sb_state *parameters,
                                     const sb_optimizer_options *options);
/* NULL is ignored. */
SB_API void sb_optimizer_destroy(sb_optimizer *optimizer);

/* Adds the next group in the same way. A tensor can be in only one. */
SB_API sb_status sb_optimizer_add_group(sb_optimizer *optimizer, const sb_state *parameters,
                                        const sb_optimizer_options *options);
/* Takes a valid optimiser. */
SB_API int sb_optimizer_group_count(const sb_optimizer *optimizer);

/* Set options->size before the call. */
SB_API sb_status sb_optimizer_get_options(const sb_optimizer *optimizer, int group,
                                          sb_optimizer_options *options);

/* Replaces all of a group's settings from the next step on, as a schedule of rates does. */
SB_API sb_status sb_optimizer_set_options(sb_optimizer *optimizer, int group,
                                          const sb_optimizer_options *options);

/* Updates, in place, each parameter that has a gradient. After a failure nothing has changed, and
 * so a step that has begun to write can't be cancelled. */
SB_API sb_status sb_optimizer_step(sb_context *context, sb_optimizer *optimizer);
/* Leaves the parameters with no gradients. NULL is ignored. */
SB_API void sb_optimizer_zero_grad(sb_optimizer *optimizer);

typedef struct sb_clip_options {
    size_t size;
    bool error_if_nonfinite; /* fail, and change nothing, if the norm is NaN or infinite */
} sb_clip_options;

/* Scales the gradients of `parameters` in place so that their joint 2-norm is at most max_norm.
 * `norm` may be NULL; otherwise it gets the norm that they had, as a float32 with no axes. */
SB_API sb_status sb_clip_grad_norm(sb_context *context, sb_tensor **norm,
                                   const sb_state *parameters, double max_norm,
                                   const sb_clip_options *options);
/* Clamps each element of the gradients, in place, to [-clip_value, clip_value]. */
SB_API sb_status sb_clip_grad_value(sb_context *context, const sb_state *parameters,
                                    double clip_value);

#endif
