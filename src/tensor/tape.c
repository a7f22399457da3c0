#include "tensor/tape.h"

#include <assert.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/lock.h"
#include "base/memory.h"
#include "samebits/autograd.h"

static _Thread_local sbi_tape_mode thread_mode;

sbi_tape_mode sbi_tape_set_mode(sbi_tape_mode mode) {
    const sbi_tape_mode before = thread_mode;
    thread_mode = mode;
    return before;
}

bool sbi_tape_is_recording(const sbi_call *call) {
    return thread_mode == SBI_TAPE_AS_CONTEXT ? call->context->grad_enabled
                                              : thread_mode == SBI_TAPE_ON;
}

bool sbi_tape_tracks(const sbi_call *call, const sb_tensor *tensor) {
    return sb_tensor_requires_grad(tensor) && sbi_tape_is_recording(call);
}

/* One block holds the node, its inputs and its state. */
static sbi_node *allocate_node(size_t input_count, size_t state_size) {
    const size_t head = (size_t)sbi_round_up(
        (int64_t)(sizeof(sbi_node) + input_count * sizeof(void *)), SBI_ALIGNMENT);
    sbi_node *node = sbi_alloc(head + state_size);
    if (node) {
        *node = (sbi_node){.references = 1,
                           .input_count = input_count,
                           .inputs = (sbi_node **)(node + 1),
                           .state = (char *)node + head};
    }
    return node;
}

sb_status sbi_node_create(const sbi_call *call, sbi_node **out, const sbi_record *record) {
    *out = NULL;
    bool wanted = false;
    for (size_t i = 0; i < record->input_count; i++) {
        wanted |= sb_tensor_requires_grad(record->inputs[i]);
    }
    if (!wanted || !sbi_tape_is_recording(call)) {
        return SB_OK;
    }
    sbi_node *node = allocate_node(record->input_count, record->state_size);
    if (!node) {
        return SB_ERROR_MEMORY;
    }
    node->name = record->name;
    node->rule = record->rule;
    for (size_t i = 0; i < record->input_count; i++) {
        node->inputs[i] = NULL;
        if (sb_tensor_requires_grad(record->inputs[i])) {
            node->inputs[i] = record->inputs[i]->node;
            atomic_fetch_add(&node->inputs[i]->references, 1);
        }
    }
    if (record->state_size > 0) {
        memcpy(node->state, record->state, record->state_size);
    }
    *out = node;
    return SB_OK;
}

sb_status sbi_node_save(const sbi_call *call, sbi_node *node, int slot, const sb_tensor *tensor) {
    assert(slot < SBI_MAX_SAVED && !node->saved[slot]);
    sb_tensor **saved = &node->saved[slot];
    SBI_TRY(sbi_tensor_is_wrapped(tensor)
                ? sbi_tensor_duplicate(call, saved, tensor, tensor->view.dtype)
                : sb_tensor_detach(saved, tensor));
    node->versions[slot] = sbi_tensor_owner(*saved)->version;
    return SB_OK;
}

static void set_shape(sbi_node *node, const sb_tensor *tensor) {
    node->device = tensor->device;
    node->ndim = tensor->view.ndim;
    memcpy(node->shape, tensor->view.shape, (size_t)node->ndim * sizeof *node->shape);
}

sb_status sbi_node_attach(sbi_node *node, sb_tensor *const *result, sb_status status) {
    if (node && status == SB_OK) {
        set_shape(node, *result);
        (*result)->node = node;
    } else {
        sbi_node_release(node);
    }
    return status;
}

static void drop(sbi_node *node, sbi_node **dead) {
    if (node && atomic_fetch_sub(&node->references, 1) == 1) {
        node->next = *dead;
        *dead = node;
    }
}

/* A loop, since a long chain of operations would overflow the stack. */
void sbi_node_release(sbi_node *node) {
    sbi_node *dead = NULL;
    drop(node, &dead);
    while ((node = dead)) {
        dead = node->next;
        for (size_t i = 0; i < node->input_count; i++) {
            drop(node->inputs[i], &dead);
        }
        for (int slot = 0; slot < SBI_MAX_SAVED; slot++) {
            sb_tensor_release(node->saved[slot]);
        }
        sb_tensor_release(node->grad);
        sbi_free(node);
    }
}

static sb_status check_saved(const sbi_node *node) {
    if (node->spent) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "backward: an earlier backward pass freed what %s saved; run the forward "
                        "pass again, or set retain_graph in the earlier one",
                        node->name);
    }
    for (int slot = 0; slot < SBI_MAX_SAVED; slot++) {
        const sb_tensor *saved = node->saved[slot];
        if (saved && sbi_tensor_owner(saved)->version != node->versions[slot]) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "backward: the gradient of %s needs a tensor of shape %s, which was "
                            "changed in place after %s ran",
                            node->name, SBI_SHAPE(&saved->view), node->name);
        }
    }
    return SB_OK;
}

sb_status sbi_node_check(sbi_node *node) {
    sbi_lock_take(SBI_LOCK_TAPE);
    const sb_status status = check_saved(node);
    sbi_lock_drop(SBI_LOCK_TAPE);
    return status;
}

sb_status sbi_node_take(sbi_node *node, bool keep, sb_tensor *saved[SBI_MAX_SAVED]) {
    sbi_lock_take(SBI_LOCK_TAPE);
    const sb_status status = check_saved(node);
    for (int slot = 0; slot < SBI_MAX_SAVED; slot++) {
        saved[slot] = status == SB_OK ? node->saved[slot] : NULL;
        if (keep) {
            sb_tensor_retain(saved[slot]);
        } else if (saved[slot]) {
            node->saved[slot] = NULL;
            node->spent = true;
        }
    }
    sbi_lock_drop(SBI_LOCK_TAPE);
    return status;
}

bool sb_tensor_requires_grad(const sb_tensor *tensor) {
    const sbi_node *node = tensor ? tensor->node : NULL;
    return node && !node->frozen;
}

bool sb_tensor_is_leaf(const sb_tensor *tensor) {
    const sbi_node *node = tensor ? tensor->node : NULL;
    return !node || !node->rule;
}

sb_status sb_tensor_set_requires_grad(sb_tensor *tensor, bool required) {
    SBI_REQUIRE(tensor);
    if (!required && !sb_tensor_is_leaf(tensor)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "requires_grad can't be cleared on the result of %s: "
                        "detach it instead",
                        tensor->node->name);
    }
    if (required && !sbi_dtype_is_float(tensor->view.dtype)) {
        return SBI_FAIL(SB_ERROR_TYPE, "only a float tensor can require gradients, and this is %s",
                        sb_dtype_name(tensor->view.dtype));
    }
    if (required && !tensor->node) {
        sbi_node *leaf = allocate_node(0, 0), *none = NULL;
        if (!leaf) {
            return SB_ERROR_MEMORY;
        }
        set_shape(leaf, tensor);
        if (!atomic_compare_exchange_strong(&tensor->node, &none, leaf)) {
            sbi_free(leaf);
        }
    }
    sbi_node *node = tensor->node;
    if (node) {
        node->frozen = !required;
    }
    return SB_OK;
}

sb_tensor *sb_tensor_grad(const sb_tensor *tensor) {
    sbi_node *node = tensor ? tensor->node : NULL;
    sbi_lock_take(SBI_LOCK_TAPE);
    sb_tensor *grad = node ? sb_tensor_retain(node->grad) : NULL;
    sbi_lock_drop(SBI_LOCK_TAPE);
    return grad;
}
