/* Tensors of any shape and strides, as the three axes that the softmax and norm primitives take.
 * One whose strides don't allow that goes through a temporary. */
#ifndef SBI_OPS_GROUPING_H
#define SBI_OPS_GROUPING_H

#include "ops/frame.h"
#include "ops/rule.h"

/* Which of the three each axis joins. Within one, they keep their order. */
typedef struct sbi_grouping {
    unsigned char part[SB_MAX_DIMS];
} sbi_grouping;

/* Axes before `middle` join the first, those from `last` on the third, and the rest the second. */
sbi_grouping sbi_grouping_at(int middle, int last);

/* The view as three axes, of which the last that is longer than 1 has stride 1, unless that is the
 * first. False if there is no such view; `to` has the shape even then. */
bool sbi_group_view(sbi_view *to, const sbi_view *from, sbi_grouping grouping);

/* That view of the elements, or of a copy of them. */
sb_status sbi_group_input(sbi_frame *frame, sbi_view *to, const sbi_view *from,
                          sbi_grouping grouping);

/* Declares an input, if it is not NULL, and gives that view of it in float32. */
sb_status sbi_group_floats(sbi_frame *frame, sbi_view *to, const char *name,
                           const sb_tensor *tensor, sbi_grouping grouping);

/* The same with all its elements contiguous, along the second axis. */
static inline sb_status sbi_flat_floats(sbi_frame *frame, sbi_view *to, const char *name,
                                        const sb_tensor *tensor) {
    return sbi_group_floats(frame, to, name, tensor, sbi_grouping_at(0, SB_MAX_DIMS));
}

/* A place to write `result`, and once it is written, the copy to `result` if one is needed. */
sb_status sbi_group_output(sbi_frame *frame, sbi_view *to, const sbi_view *result,
                           sbi_grouping grouping);
sb_status sbi_group_deliver(sbi_frame *frame, const sbi_view *result, const sbi_view *written,
                            sbi_grouping grouping);

/* For a rule: if the input's gradient is wanted, makes it in the layout that the grouping needs,
 * and gives the view to write. */
sb_status sbi_group_gradient(sbi_frame *frame, sbi_view *to, sbi_backward *step, size_t input,
                             sbi_grouping grouping);

#endif
