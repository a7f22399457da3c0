/* The inside of a tensor. */
#ifndef SBI_TENSOR_TENSOR_H
#define SBI_TENSOR_TENSOR_H

#include "tensor/context.h"

struct sb_tensor {
    atomic_long references;
    const sbi_device *device;
    sbi_view view;
    sb_tensor *base; /* the tensor that owns the storage; NULL if this one does */

    /* The storage, in its owner. */
    void (*release)(void *owner);
    void *owner;
    sb_context *charged; /* NULL for wrapped memory */
    uint64_t bytes;
};

/* A new, uninitialised C-order tensor on the call's device. */
sb_status sbi_tensor_empty(const sbi_call *call, sb_tensor **out, sb_dtype dtype, int ndim,
                           const int64_t *shape);

/* Whether the address ranges that two tensors span meet. */
bool sbi_tensor_overlaps(const sb_tensor *a, const sb_tensor *b);

/* Whether two tensors have their first element in common. */
bool sbi_tensor_starts_with(const sb_tensor *a, const sb_tensor *b);

/* Whether two positions of the tensor may be the same element. */
bool sbi_tensor_overlaps_itself(const sb_tensor *tensor);

#endif
