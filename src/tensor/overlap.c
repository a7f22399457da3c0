/* Whether writing one tensor can change another, or itself. Both tests err towards "yes". */
#include "base/integer.h"
#include "tensor/tensor.h"

typedef struct span {
    uintptr_t begin, end;
} span;

static uintptr_t origin_of(const sb_tensor *tensor) {
    return tensor->device->address ? tensor->device->address(tensor->view.memory) : 0;
}

static uintptr_t start_of(const sb_tensor *tensor) {
    return origin_of(tensor) + (uintptr_t)tensor->view.offset * sb_dtype_size(tensor->view.dtype);
}

static span bytes_spanned(const sb_tensor *tensor) {
    const sbi_view *view = &tensor->view;
    const int64_t size = (int64_t)sb_dtype_size(view->dtype);
    const uintptr_t origin = origin_of(tensor);
    int64_t low, high;
    sbi_view_extent(view, &low, &high);
    return (span){origin + (uintptr_t)((view->offset + low) * size),
                  origin + (uintptr_t)((view->offset + high + 1) * size)};
}

bool sbi_tensor_overlaps(const sb_tensor *a, const sb_tensor *b) {
    if (a->device != b->device || (!a->device->address && a->view.memory != b->view.memory) ||
        sbi_view_count(&a->view) == 0 || sbi_view_count(&b->view) == 0) {
        return false;
    }
    const span x = bytes_spanned(a), y = bytes_spanned(b);
    return x.begin < y.end && y.begin < x.end;
}

bool sbi_tensor_starts_with(const sb_tensor *a, const sb_tensor *b) {
    return sbi_tensor_overlaps(a, b) && start_of(a) == start_of(b);
}

/* No element repeats if each axis steps past all that the finer axes reach together. */
bool sbi_tensor_overlaps_itself(const sb_tensor *tensor) {
    const sbi_view *view = &tensor->view;
    if (sbi_view_count(view) == 0) {
        return false;
    }
    for (int axis = 0; axis < view->ndim; axis++) {
        const int64_t step = sbi_abs(view->strides[axis]);
        int64_t finer = 0;
        for (int other = 0; other < view->ndim; other++) {
            if (other != axis && sbi_abs(view->strides[other]) <= step) {
                finer += sbi_abs(view->strides[other]) * (view->shape[other] - 1);
            }
        }
        if (view->shape[axis] > 1 && step <= finer) {
            return true;
        }
    }
    return false;
}
