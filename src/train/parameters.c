#include "train/parameters.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_index(const void *left, const void *right) {
    const sbi_placed *a = left, *b = right;
    return ORDER(a->index, b->index);
}

static int by_handle(const void *left, const void *right) {
    const sbi_placed *a = left, *b = right;
    const int order = ORDER((uintptr_t)a->tensor, (uintptr_t)b->tensor);
    return order ? order : by_index(left, right);
}

sb_status sbi_state_select(const sb_state *state, bool (*wanted)(const sb_tensor *),
                           sbi_placed **list, int64_t *count) {
    sbi_placed *found = *list = sbi_alloc((uint64_t)sb_state_count(state) * sizeof *found);
    if (!found) {
        return SB_ERROR_MEMORY;
    }
    size_t all = 0, kept = 0;
    for (int64_t i = 0; i < sb_state_count(state); i++) {
        if (wanted(sb_state_tensor(state, i))) {
            found[all++] = (sbi_placed){sb_state_tensor(state, i), i};
        }
    }
    qsort(found, all, sizeof *found, by_handle);
    for (size_t i = 0; i < all; i++) {
        if (kept == 0 || found[i].tensor != found[kept - 1].tensor) {
            found[kept++] = found[i];
        }
    }
    qsort(found, kept, sizeof *found, by_index);
    *count = (int64_t)kept;
    return SB_OK;
}

enum {
    KEY_SIZE = 6 + 2 * SB_MAX_DIMS
};

/* Empty tensors come first, since they lie nowhere. */
static void view_key(const sb_tensor *tensor, uint64_t key[KEY_SIZE]) {
    const sbi_view *view = &tensor->view;
    const bool is_host = tensor->device->is_host, has_elements = sbi_view_count(view) > 0;
    int64_t low = 0, high;
    if (has_elements) {
        sbi_view_extent(view, &low, &high);
    }
    const uint64_t memory = (uintptr_t)view->memory;
    *key++ = has_elements;
    *key++ = (uintptr_t)tensor->device;
    *key++ = is_host ? 0 : memory;
    *key++ = (is_host ? memory : 0) + (uint64_t)(view->offset + low) * sb_dtype_size(view->dtype);
    *key++ = view->dtype;
    *key++ = (uint64_t)view->ndim;
    for (int axis = 0; axis < SB_MAX_DIMS; axis++) {
        const bool is_real = axis < view->ndim;
        *key++ = is_real ? (uint64_t)view->shape[axis] : 0;
        *key++ =
            is_real && has_elements && view->shape[axis] > 1 ? (uint64_t)view->strides[axis] : 0;
    }
}

int sbi_compare_views(const sb_tensor *a, const sb_tensor *b) {
    uint64_t x[KEY_SIZE], y[KEY_SIZE];
    view_key(a, x);
    view_key(b, y);
    int i = 0;
    while (i < KEY_SIZE - 1 && x[i] == y[i]) {
        i++;
    }
    return ORDER(x[i], y[i]);
}

static int by_view(const void *left, const void *right) {
    const sbi_placed *a = left, *b = right;
    const int order = sbi_compare_views(a->tensor, b->tensor);
    return order ? order : by_index(left, right);
}

void sbi_sort_views(sbi_placed *list, int64_t count) {
    qsort(list, (size_t)count, sizeof *list, by_view);
}

sb_status sbi_check_writable(const sbi_call *call, const char *name, const sb_tensor *tensor) {
    if (call && tensor->device != call->exec.device) {
        return SBI_FAIL(SB_ERROR_VALUE, "\"%.200s\" is on device '%s', but the context is on '%s'",
                        name, tensor->device->name, call->exec.device->name);
    }
    if (sbi_tensor_overlaps_itself(tensor)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "\"%.200s\" has strides %s, under which its elements may overlap", name,
                        sbi_shape_text(tensor->view.ndim, tensor->view.strides).text);
    }
    return SB_OK;
}
