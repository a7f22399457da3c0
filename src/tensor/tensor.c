/* Making, viewing and releasing tensors. */
#include "tensor/tensor.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "cpu/cpu.h"
#include "samebits/autograd.h"
#include "tensor/tape.h"

/* The most elements that a shape or its strides may span; byte offsets then fit with room. */
#define MAX_SPAN ((int64_t)1 << 56)

static sb_status check_shape(int ndim, const int64_t *shape) {
    if (ndim < 0 || ndim > SB_MAX_DIMS) {
        return SBI_FAIL(SB_ERROR_VALUE, "a tensor has 0 to %d axes, not %d", SB_MAX_DIMS, ndim);
    }
    if (ndim > 0) {
        SBI_REQUIRE(shape);
    }
    int64_t span = 1;
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 0) {
            return SBI_FAIL(SB_ERROR_VALUE, "shape %s has a negative size",
                            sbi_shape_text(ndim, shape).text);
        }
        if (__builtin_mul_overflow(span, sbi_max(shape[axis], 1), &span) || span > MAX_SPAN) {
            return SBI_FAIL(SB_ERROR_VALUE, "shape %s is too large: the limit is 2^56 elements",
                            sbi_shape_text(ndim, shape).text);
        }
    }
    return SB_OK;
}

/* Strides that reach no second element are set to 0, so that no arithmetic on them overflows. */
static sb_status set_strides(sbi_view *view, const int64_t *strides) {
    const bool empty = sbi_view_count(view) == 0;
    for (int axis = 0; axis < view->ndim; axis++) {
        const bool huge = strides[axis] > MAX_SPAN || strides[axis] < -MAX_SPAN;
        view->strides[axis] = empty || (huge && view->shape[axis] == 1) ? 0 : strides[axis];
    }
    int64_t low, high;
    if (!sbi_view_extent(view, &low, &high) || low < -MAX_SPAN || high > MAX_SPAN) {
        return SBI_FAIL(SB_ERROR_VALUE, "strides %s reach further than 2^56 elements",
                        sbi_shape_text(view->ndim, strides).text);
    }
    return SB_OK;
}

/* A tensor with its layout checked and no storage yet. */
static sb_status describe(sb_tensor **out, const sbi_device *device, sb_dtype dtype, int ndim,
                          const int64_t *shape, const int64_t *strides) {
    if (sb_dtype_size(dtype) == 0) {
        return SBI_FAIL(SB_ERROR_TYPE, "dtype is %d, which is no sb_dtype", (int)dtype);
    }
    SBI_TRY(check_shape(ndim, shape));
    sb_tensor *tensor = sbi_alloc(sizeof *tensor);
    if (!tensor) {
        return SB_ERROR_MEMORY;
    }
    atomic_init(&tensor->references, 1);
    atomic_init(&tensor->holders, 1);
    atomic_init(&tensor->version, 0);
    atomic_init(&tensor->node, NULL);
    tensor->device = device;
    tensor->base = NULL;
    tensor->release = NULL;
    tensor->charged = NULL;
    sbi_view *view = &tensor->view;
    view->memory = NULL;
    view->offset = 0;
    view->dtype = dtype;
    view->ndim = ndim;
    for (int axis = 0; axis < ndim; axis++) {
        view->shape[axis] = shape[axis];
    }
    if (!strides) {
        sbi_view_set_c_order(view);
    } else if (set_strides(view, strides) != SB_OK) {
        sbi_free(tensor);
        return SB_ERROR_VALUE;
    }
    *out = tensor;
    return SB_OK;
}

/* Hands the tensor to the caller if all went well, and releases it if not. */
static sb_status deliver(sb_tensor **out, sb_tensor *tensor, sb_status status) {
    if (status == SB_OK) {
        *out = tensor;
    } else {
        sb_tensor_release(tensor);
    }
    return status;
}

static sb_status allocate_storage(const sbi_call *call, sb_tensor *tensor) {
    tensor->bytes = (uint64_t)sbi_view_count(&tensor->view) * sb_dtype_size(tensor->view.dtype);
    SBI_TRY(sbi_context_charge(call->context, tensor->bytes));
    tensor->charged = call->context;
    SBI_TRY(call->backend->allocate(&call->exec, tensor->bytes, &tensor->view.memory));
    tensor->release = call->backend->free;
    tensor->owner = tensor->view.memory;
    return SB_OK;
}

sb_status sbi_tensor_empty(const sbi_call *call, sb_tensor **out, sb_dtype dtype, int ndim,
                           const int64_t *shape) {
    sb_tensor *tensor;
    SBI_TRY(describe(&tensor, call->exec.device, dtype, ndim, shape, NULL));
    sb_status status = allocate_storage(call, tensor);
    if (status != SB_OK) {
        status = SBI_FAIL(status, "%s, for a tensor of %s with shape %s", sb_last_error(),
                          sb_dtype_name(dtype), SBI_SHAPE(&tensor->view));
    }
    return deliver(out, tensor, status);
}

sb_status sb_tensor_create(sb_context *context, sb_tensor **out, sb_dtype dtype, int ndim,
                           const int64_t *shape, const void *data) {
    SBI_REQUIRE(out);
    *out = NULL;
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    sb_tensor *tensor;
    SBI_TRY(sbi_tensor_empty(&call, &tensor, dtype, ndim, shape));
    return deliver(out, tensor,
                   tensor->bytes ? call.backend->write(&call.exec, &tensor->view, data) : SB_OK);
}

static sb_status adopt(sb_tensor *tensor, void *data, void (*release)(void *), void *owner) {
    if (sbi_view_count(&tensor->view) > 0) {
        SBI_REQUIRE(data);
        if (((uintptr_t)data & (sb_dtype_size(tensor->view.dtype) - 1)) != 0) {
            return SBI_FAIL(SB_ERROR_VALUE, "data is not aligned for %s",
                            sb_dtype_name(tensor->view.dtype));
        }
    }
    tensor->view.memory = data;
    tensor->release = release;
    tensor->owner = owner;
    return SB_OK;
}

sb_status sb_tensor_wrap(sb_tensor **out, sb_dtype dtype, int ndim, const int64_t *shape,
                         const int64_t *strides, void *data, void (*release)(void *owner),
                         void *owner) {
    SBI_REQUIRE(out);
    *out = NULL;
    sb_tensor *tensor;
    SBI_TRY(describe(&tensor, sbi_cpu_device(), dtype, ndim, shape, strides));
    return deliver(out, tensor, adopt(tensor, data, release, owner));
}

/* Points `view` into base's storage, which spans what its owner's view spans. */
static sb_status attach(sb_tensor *tensor, const sb_tensor *base, int64_t offset) {
    sb_tensor *owner = sbi_tensor_owner(base);
    sbi_view *view = &tensor->view;
    if (sbi_view_count(view) > 0) {
        int64_t low, high, storage_low, storage_high;
        sbi_view_extent(view, &low, &high);
        sbi_view_extent(&owner->view, &storage_low, &storage_high);
        if (sbi_view_count(&owner->view) == 0 || offset < storage_low - low - base->view.offset ||
            offset > storage_high - high - base->view.offset) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "a view of shape %s at offset %" PRId64
                            " reaches outside its base's storage",
                            SBI_SHAPE(view), offset);
        }
        view->offset = base->view.offset + offset;
    }
    view->memory = base->view.memory;
    tensor->base = owner;
    atomic_fetch_add(&owner->holders, 1);
    return SB_OK;
}

static sb_status make_view(sb_tensor **out, const sb_tensor *base, int ndim, const int64_t *shape,
                           const int64_t *strides, int64_t offset) {
    sb_tensor *tensor;
    SBI_TRY(describe(&tensor, base->device, base->view.dtype, ndim, shape, strides));
    return deliver(out, tensor, attach(tensor, base, offset));
}

sb_status sb_tensor_view(sb_tensor **out, const sb_tensor *base, int ndim, const int64_t *shape,
                         const int64_t *strides, int64_t offset) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(base);
    if (sb_tensor_requires_grad(base)) {
        return SBI_FAIL(SB_ERROR_VALUE, "base requires gradients, which this view would lose: use "
                                        "sb_transpose, sb_slice or their like, or detach it");
    }
    return make_view(out, base, ndim, shape, strides, offset);
}

sb_status sbi_tensor_alias(sb_tensor **out, const sb_tensor *base, const sbi_view *view) {
    return make_view(out, base, view->ndim, view->shape, view->strides,
                     view->offset - base->view.offset);
}

sb_status sb_tensor_detach(sb_tensor **out, const sb_tensor *tensor) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(tensor);
    return sbi_tensor_alias(out, tensor, &tensor->view);
}

sb_status sbi_tensor_duplicate(const sbi_call *call, sb_tensor **out, const sb_tensor *tensor,
                               sb_dtype dtype) {
    sbi_view distinct = tensor->view;
    for (int axis = 0; axis < distinct.ndim; axis++) {
        if (distinct.strides[axis] == 0 && distinct.shape[axis] > 1) {
            distinct.shape[axis] = 1;
        }
    }
    sb_tensor *stored;
    SBI_TRY(sbi_tensor_empty(call, &stored, dtype, distinct.ndim, distinct.shape));
    int64_t strides[SB_MAX_DIMS] = {0};
    for (int axis = 0; axis < distinct.ndim; axis++) {
        strides[axis] = distinct.strides[axis] == 0 ? 0 : stored->view.strides[axis];
    }
    sb_status status =
        stored->bytes ? call->backend->copy(&call->exec, &stored->view, &distinct) : SB_OK;
    if (status == SB_OK) {
        status = make_view(out, stored, distinct.ndim, tensor->view.shape, strides, 0);
    }
    sb_tensor_release(stored);
    return status;
}

bool sbi_tensor_is_exclusive(const sb_tensor *tensor) {
    const sb_tensor *owner = sbi_tensor_owner(tensor);
    return tensor->references == 1 && owner->holders == 1 && owner->charged &&
           sbi_view_is_c_order(&tensor->view) &&
           sbi_view_count(&tensor->view) == sbi_view_count(&owner->view);
}

sb_tensor *sb_tensor_retain(sb_tensor *tensor) {
    if (tensor) {
        atomic_fetch_add(&tensor->references, 1);
    }
    return tensor;
}

void sb_tensor_release(sb_tensor *tensor) {
    if (!tensor || atomic_fetch_sub(&tensor->references, 1) != 1) {
        return;
    }
    sbi_node_release(tensor->node);
    while (tensor && atomic_fetch_sub(&tensor->holders, 1) == 1) {
        sb_tensor *base = tensor->base;
        if (tensor->release) {
            tensor->release(tensor->owner);
        }
        if (tensor->charged) {
            sbi_context_refund(tensor->charged, tensor->bytes);
        }
        sbi_free(tensor);
        tensor = base;
    }
}

sb_dtype sb_tensor_dtype(const sb_tensor *tensor) {
    return tensor->view.dtype;
}

int sb_tensor_ndim(const sb_tensor *tensor) {
    return tensor->view.ndim;
}

const int64_t *sb_tensor_shape(const sb_tensor *tensor) {
    return tensor->view.shape;
}

const int64_t *sb_tensor_strides(const sb_tensor *tensor) {
    return tensor->view.strides;
}

int64_t sb_tensor_count(const sb_tensor *tensor) {
    return sbi_view_count(&tensor->view);
}

const char *sb_tensor_device(const sb_tensor *tensor) {
    return tensor->device->name;
}

void *sb_tensor_data(const sb_tensor *tensor) {
    return tensor->device->is_host ? sbi_view_address(&tensor->view) : NULL;
}
