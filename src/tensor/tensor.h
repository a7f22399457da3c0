/* The inside of a tensor. */
#ifndef SBI_TENSOR_TENSOR_H
#define SBI_TENSOR_TENSOR_H

#include "tensor/context.h"

typedef struct sbi_node sbi_node; /* see tensor/tape.h */

struct sb_tensor {
    atomic_long references;
    const sbi_device *device;
    sbi_view view;
    sb_tensor *base;          /* the tensor that owns the storage; NULL if this one does */
    _Atomic(sbi_node *) node; /* set at most once */

    /* The storage, in its owner. Views hold it apart from the owner's references, so that a node
     * can save its own result without a cycle. */
    atomic_long holders;      /* one for each view, and one while the owner has references */
    _Atomic uint64_t version; /* counts the writes since it was made */
    void (*release)(void *owner);
    void *owner;
    sb_context *charged; /* NULL for wrapped memory */
    uint64_t bytes;
};

static inline sb_tensor *sbi_tensor_owner(const sb_tensor *tensor) {
    return tensor->base ? tensor->base : (sb_tensor *)tensor;
}

static inline bool sbi_tensor_is_wrapped(const sb_tensor *tensor) {
    return !sbi_tensor_owner(tensor)->charged;
}

/* Call this on writing into a tensor that a caller has had, so that a backward pass notices. */
static inline void sbi_tensor_touch(const sb_tensor *tensor) {
    sbi_tensor_owner(tensor)->version++;
}

/* A new, uninitialised C-order tensor on the call's device. */
sb_status sbi_tensor_empty(const sbi_call *call, sb_tensor **out, sb_dtype dtype, int ndim,
                           const int64_t *shape);

/* A copy cast to `dtype`. An element that a stride of 0 repeats is stored once. */
sb_status sbi_tensor_duplicate(const sbi_call *call, sb_tensor **out, const sb_tensor *tensor,
                               sb_dtype dtype);

/* A tensor over `view`, which was derived from base's. It requires no gradients. */
sb_status sbi_tensor_alias(sb_tensor **out, const sb_tensor *base, const sbi_view *view);

/* Whether the caller's is the only reference to all of the storage, and it is in C order. */
bool sbi_tensor_is_exclusive(const sb_tensor *tensor);

/* Whether the address ranges that two tensors span meet. */
bool sbi_tensor_overlaps(const sb_tensor *a, const sb_tensor *b);

/* Whether two tensors have their first element in common. */
bool sbi_tensor_starts_with(const sb_tensor *a, const sb_tensor *b);

/* Whether two positions of the tensor may be the same element. */
bool sbi_tensor_overlaps_itself(const sb_tensor *tensor);

#endif
