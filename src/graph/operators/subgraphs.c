#include "graph/operators/subgraphs.h"

#include <string.h>

#include "base/memory.h"

const sbi_onnx_graph *sbi_subgraph(const sbi_onnx_node *node, const char *name) {
    return sbi_attribute(node, name)->graph;
}

sb_status sbi_subgraph_check(const sbi_onnx_node *node, const char *name, size_t inputs,
                             size_t outputs) {
    const sbi_onnx_graph *graph = sbi_subgraph(node, name);
    if (graph->input_count != inputs || graph->output_count != outputs) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s has %zu inputs and %zu outputs, but must have %zu and %zu", name,
                        graph->input_count, graph->output_count, inputs, outputs);
    }
    return SB_OK;
}

sb_status sbi_carried_check(const sbi_onnx_node *node, size_t first, size_t count) {
    for (size_t i = first; i < node->input_count; i++) {
        if (!node->inputs[i][0]) {
            return SBI_FAIL(SB_ERROR_VALUE, "input %zu is required", i);
        }
    }
    if (node->output_count < count) {
        return SBI_FAIL(SB_ERROR_VALUE, "it has %zu outputs for %zu carried values",
                        node->output_count, count);
    }
    return SB_OK;
}

sbi_ref sbi_stacked(sbi_work *w, sbi_ref stack, int64_t done, sbi_ref x) {
    const sbi_ref row = sbi_unsqueezed(w, DO(w, sb_to_device, x), 0);
    if (!stack) {
        return DO(w, sb_copy, row);
    }
    EXPECT(w,
           sbi_view_has_shape(&x->view, stack->view.ndim - 1, stack->view.shape + 1) &&
               x->view.dtype == stack->view.dtype,
           "a scan output changed its type or shape, to %s of %s", sb_dtype_name(x->view.dtype),
           SBI_SHAPE(&x->view));
    stack = done == stack->view.shape[0] ? sbi_joined(w, stack, stack, 0) : stack;
    sbi_store(w, sbi_part(w, stack, 0, done, done + 1), row);
    return stack;
}

void sbi_iterate(sbi_work *w, sbi_iteration *it) {
    sbi_call call; /* notices a cancellation, which an empty body would not */
    if (w->status || !sbi_went_well(w, sbi_call_begin(&call, w->run->context))) {
        return;
    }
    memset((void *)it->outputs, 0, it->body->output_count * sizeof(sb_tensor *));
    sbi_went_well(w, sbi_node_subgraph(w->run, "body", it->inputs, it->outputs));
    sbi_ref *stacks = it->inputs + it->body->input_count;
    for (size_t i = 0; i < it->body->output_count; i++) {
        w->fresh = it->outputs[i];
        const sbi_ref x = sbi_keep(w, SB_OK);
        if (i < it->carried) {
            it->inputs[it->skipped + i] = x;
        } else {
            stacks[i - it->carried] = sbi_stacked(w, stacks[i - it->carried], it->done, x);
        }
    }
    it->done++;
    sbi_forget(w, 0, it->inputs, it->body->input_count + it->stacked);
}

sbi_ref sbi_finished_stack(sbi_work *w, const sbi_iteration *it, size_t index) {
    if (it->done) {
        return sbi_part(w, it->inputs[it->body->input_count + index], 0, 0, it->done);
    }
    const sb_onnx_value *declared = &it->body->outputs[it->carried + index];
    int64_t shape[SB_MAX_DIMS + 1] = {0};
    const int ndim = (int)sbi_max(0, sbi_min(declared->ndim, SB_MAX_DIMS));
    for (int axis = 0; axis < ndim; axis++) {
        shape[1 + axis] = sbi_max(0, declared->shape[axis]);
    }
    return DO(w, sb_tensor_create, declared->has_dtype ? declared->dtype : SB_FLOAT32, 1 + ndim,
              shape, NULL);
}

sbi_ref sbi_with_iteration(sbi_work *w, size_t skipped, size_t carried,
                           sbi_ref (*run)(sbi_work *, sbi_iteration *)) {
    const sbi_onnx_graph *body = sbi_subgraph(w->node, "body");
    sbi_iteration it = {body, skipped, carried, body->output_count - carried};
    const size_t inputs = body->input_count + it.stacked;
    const size_t bytes = (inputs + body->output_count + SBI_NODE_ROOM) * sizeof(sbi_ref);
    void *room = sbi_alloc(bytes);
    NEED(w, room ? SB_OK : SB_ERROR_MEMORY);
    it.inputs = (sbi_ref *)memset(room, 0, bytes);
    it.outputs = (sb_tensor **)room + inputs;
    run(w, &it);
    sbi_free(room);
    return NULL;
}
