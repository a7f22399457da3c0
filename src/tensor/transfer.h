/* Moving elements between devices, by way of the host. */
#ifndef SBI_TENSOR_TRANSFER_H
#define SBI_TENSOR_TRANSFER_H

#include "tensor/tensor.h"

/* Between tensors of one type and shape, on any two devices, that don't overlap. */
sb_status sbi_tensor_transfer(const sbi_call *call, const sb_tensor *to, const sb_tensor *from);

/* A tensor like x on the call's device, with x's values if `filled`. Host memory whose strides
 * leave few gaps keeps them, so it is uploaded as it lies. */
sb_status sbi_tensor_mirror(const sbi_call *call, sb_tensor **out, const sb_tensor *x, bool filled);

#endif
