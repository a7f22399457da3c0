/* The update primitive: one pass, in place, over any number of tensors. Each formula is that of
 * docs/numerics.md, under "Optimisers" and "Gradient clipping". */
#ifndef SBI_BASE_ARGS_UPDATE_H
#define SBI_BASE_ARGS_UPDATE_H

#include "base/backend.h"

typedef enum sbi_update_kind {
    SBI_UPDATE_SGD,       /* writes param, and moments[0] if there is one */
    SBI_UPDATE_ADAM,      /* writes param and both moments */
    SBI_UPDATE_NORM,      /* writes *norm, from all the gradients */
    SBI_UPDATE_CLIP_NORM, /* scales the gradients by limit / (*norm + 1e-6) if that is under 1 */
    SBI_UPDATE_CLIP_VALUE /* clamps the gradients to [-limit, limit] */
} sbi_update_kind;

/* One step's coefficients, which the host derives alike for every device. */
typedef struct sbi_update_rule {
    float rate;
    float penalty, decay;   /* weight decay through the gradient, and beside it; 0 means none */
    float keep[2], take[2]; /* a moment's weights on its old value and on the gradient */
    float unbias, eps;      /* Adam divides by fma(sqrt(v), unbias, eps) */
    bool maximize, nesterov;
    bool fresh; /* the moments hold nothing yet, and are not read */
} sbi_update_rule;

/* float32 views in C order, of one size, which may be 0. Clipping has only `grad`. */
typedef struct sbi_update_item {
    const sbi_view *grad, *param, *moments[2];
    sbi_update_rule rule;
} sbi_update_item;

/* Only cancellation can make it fail once it has begun to write. */
struct sbi_update_args {
    sbi_update_kind kind;
    const sbi_update_item *items;
    int64_t count;        /* may be 0 */
    const sbi_view *norm; /* float32, with no axes */
    double limit;         /* to be rounded to float32 */
};

#endif
