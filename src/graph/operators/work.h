/* Composing operations into an operator. The first failure is remembered and every later step gives
 * NULL, so a formula reads as one expression:
 *
 *     return DO(w, sb_divide, x, DO(w, sb_add, DO(w, sb_abs, x), sbi_real(w, 1)));
 *
 * A step that may have failed must be tested before its view is read. */
#ifndef SBI_GRAPH_OPERATORS_WORK_H
#define SBI_GRAPH_OPERATORS_WORK_H

#include <inttypes.h>

#include "base/integer.h"
#include "graph/operator.h"
#include "samebits/functions.h"
#include "samebits/shape.h"
#include "tensor/tensor.h"

/* A tensor that the work or the executor holds. */
typedef const sb_tensor *sbi_ref;

typedef struct sbi_work {
    const sbi_node_run *run;
    const sbi_onnx_node *node;
    const sbi_ref *in;
    sb_status status;
    sb_tensor *fresh; /* NULL between steps */
    size_t count, room;
    sb_tensor **held, *first_held[32];
    char message[SBI_MESSAGE_SIZE]; /* of the first failure */
} sbi_work;

void sbi_work_begin(sbi_work *w, const sbi_node_run *run);
/* Releases what it holds, and returns the first failure, with its message. */
sb_status sbi_work_end(sbi_work *w);

/* Notes a call's status. False if it or anything before it failed. */
bool sbi_went_well(sbi_work *w, sb_status status);

/* Takes over w->fresh, which a call with this status has just made. */
sbi_ref sbi_keep(sbi_work *w, sb_status status);

/* Releases all but the first `count` tensors held and the `kept_count` of `kept`. */
void sbi_forget(sbi_work *w, size_t count, const sbi_ref *kept, size_t kept_count);

/* The result of function(context, &out, ...). */
#define DO(w, function, ...)                                                                       \
    ((w)->status ? NULL : sbi_keep(w, (function)((w)->run->context, &(w)->fresh, __VA_ARGS__)))

/* Returns NULL from the caller if `call`, or anything before it, has failed. */
#define NEED(w, call)                                                                              \
    do {                                                                                           \
        if ((w)->status || !sbi_went_well(w, call)) {                                              \
            return NULL;                                                                           \
        }                                                                                          \
    } while (0)

/* The same for a step, before its view is read. */
#define NEED_MADE(w, x)                                                                            \
    do {                                                                                           \
        if ((w)->status || !(x)) {                                                                 \
            return NULL;                                                                           \
        }                                                                                          \
    } while (0)

/* Fails with a message, and returns NULL from the caller, unless `condition` holds. */
#define EXPECT(w, condition, ...)                                                                  \
    NEED(w, (condition) ? SB_OK : SBI_FAIL(SB_ERROR_VALUE, __VA_ARGS__))

/* Sets one of the node's outputs. */
void sbi_give(sbi_work *w, size_t output, sbi_ref x);

/* Tensors without axes: float32, and int64, which widens no integer operand that has any. */
sbi_ref sbi_real(sbi_work *w, float value);
sbi_ref sbi_whole(sbi_work *w, int64_t value);
/* A float attribute as an operand. */
sbi_ref sbi_setting(sbi_work *w, const char *name, float otherwise);
/* The int64 numbers from 0 to count - 1. */
sbi_ref sbi_count_up(sbi_work *w, int64_t count);

/* x itself if it has the type, or else a cast. */
sbi_ref sbi_typed(sbi_work *w, sbi_ref x, sb_dtype dtype);

/* x with any shape, strides and offset that stay inside its storage. */
sbi_ref sbi_viewed(sbi_work *w, sbi_ref x, const sbi_view *view);
/* x with a new axis of size 1, and with `count` such axes at its end. */
sbi_ref sbi_unsqueezed(sbi_work *w, sbi_ref x, int axis);
sbi_ref sbi_trailed(sbi_work *w, sbi_ref x, int count);
/* x[start:stop] along an axis, and x[::-1]. */
sbi_ref sbi_part(sbi_work *w, sbi_ref x, int axis, int64_t start, int64_t stop);
sbi_ref sbi_flipped(sbi_work *w, sbi_ref x, int axis);
sbi_ref sbi_joined(sbi_work *w, sbi_ref a, sbi_ref b, int axis);
/* Copies x into `place`, a view of a tensor that this work made. */
void sbi_store(sbi_work *w, sbi_ref place, sbi_ref x);

/* The product of the sizes of axes `from` to `to` - 1. */
int64_t sbi_volume(const sbi_view *view, int from, int to);

/* Checks a list of axes, none of them twice, and counts the negative ones from the start. */
sb_status sbi_axes_check(const sbi_ints *given, int ndim, int *axes);

/* A list from its input, or from the attribute that older opsets have in its place. */
sb_status sbi_list(const sbi_work *w, size_t input, const char *attribute, sbi_ints *ints);

/* The attribute `axis`, of `ndim`. */
sb_status sbi_axis(const sbi_work *w, int64_t otherwise, int ndim, int *axis);

#define RESHAPED(w, x, ...)                                                                        \
    DO(w, sb_reshape, x, (int)SBI_COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})
#define PERMUTED(w, x, ...)                                                                        \
    DO(w, sb_permute, x, (int)SBI_COUNT(((int[]){__VA_ARGS__})), (int[]){__VA_ARGS__})

static inline bool sbi_holds_floats(sbi_ref x) {
    return x && sbi_dtype_is_float(x->view.dtype);
}

#endif
