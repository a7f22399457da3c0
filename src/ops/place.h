/* Moving tensors to a call's device. */
#ifndef SBI_OPS_PLACE_H
#define SBI_OPS_PLACE_H

#include "tensor/tensor.h"

/* Whether x is the caller's host memory, wrapped, in a call on a GPU. False for NULL. */
bool sbi_is_visitor(const sbi_call *call, const sb_tensor *x);

/* sb_to_device for a visitor. For any other x, NULL included, it gives a reference to it. */
sb_status sbi_bring(sb_context *context, sb_tensor **out, const sb_tensor *x);

#endif
