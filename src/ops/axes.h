/* Checks of axes and broadcasting that many operations share. `op` starts the message. */
#ifndef SBI_OPS_AXES_H
#define SBI_OPS_AXES_H

#include "base/view.h"

/* Checks that the view has the axis, and makes a negative one count from the start. */
sb_status sbi_axis_check(const char *op, const sbi_view *view, int *axis);

/* Widens result's shape so that `view` broadcasts to it too. False if it can't. */
bool sbi_broadcast_join(sbi_view *result, const sbi_view *view);

/* `from` repeated to a shape by strides of 0. False if it does not broadcast to that. */
bool sbi_broadcast_view(sbi_view *to, const sbi_view *from, int ndim, const int64_t *shape);

#endif
