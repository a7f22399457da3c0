/* If, Loop and Scan. Their inputs stay on whatever device they are, for the graphs inside. */
#include <string.h>

#include "base/memory.h"
#include "graph/operators/recipe.h"

#define MOST_VALUES 1024

static const sbi_onnx_graph *graph_of(const sbi_onnx_node *node, const char *name) {
    return sbi_attribute(node, name)->graph;
}

static sb_status check_counts(const sbi_onnx_node *node, const char *name, size_t inputs,
                              size_t outputs) {
    const sbi_onnx_graph *graph = graph_of(node, name);
    if (graph->input_count != inputs || graph->output_count != outputs) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s has %zu inputs and %zu outputs, but must have %zu and %zu", name,
                        graph->input_count, graph->output_count, inputs, outputs);
    }
    return SB_OK;
}

static sbi_ref branch(sbi_work *w) {
    int64_t condition = 0;
    NEED(w, sbi_input_takes(w, 0, BOOLS));
    NEED(w, sbi_node_int(w->run, 0, &condition));
    NEED(w, sbi_node_subgraph(w->run, condition ? "then_branch" : "else_branch", w->in,
                              w->run->outputs));
    return NULL;
}

static sb_status check_if(const sbi_onnx_node *node) {
    SBI_TRY(check_counts(node, "then_branch", 0, node->output_count));
    return check_counts(node, "else_branch", 0, node->output_count);
}

/* The runs of a body. Its outputs from `carried` on are stacked; those before are its next inputs,
 * from `skipped` on. */
typedef struct iteration {
    const sbi_onnx_graph *body;
    size_t skipped, carried, stacked;
    int64_t done;
    sbi_ref *inputs; /* then the stacks, whose first axis has room for `done` or more */
    sb_tensor **outputs;
} iteration;

/* Doubles the stack when it is full. */
static sbi_ref pushed(sbi_work *w, sbi_ref stack, int64_t done, sbi_ref x) {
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

static void iterate(sbi_work *w, iteration *it) {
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
            stacks[i - it->carried] = pushed(w, stacks[i - it->carried], it->done, x);
        }
    }
    it->done++;
    sbi_forget(w, 0, it->inputs, it->body->input_count + it->stacked);
}

/* Without any run, it has the shape that the body declares, and 0 for a size that may vary. */
static sbi_ref finished_stack(sbi_work *w, const iteration *it, size_t index) {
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

static sbi_ref with_iteration(sbi_work *w, size_t skipped, size_t carried,
                              sbi_ref (*run)(sbi_work *, iteration *)) {
    const sbi_onnx_graph *body = graph_of(w->node, "body");
    iteration it = {body, skipped, carried, body->output_count - carried};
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

static sbi_ref host_scalar(sbi_work *w, sb_dtype dtype, const void *value) {
    return sbi_keep(w, sbi_node_host_tensor(w->run, &w->fresh, dtype, 0, NULL, value));
}

/* The body takes the count, the condition and the carried values. */
static sbi_ref run_loop(sbi_work *w, iteration *it) {
    int64_t limit = INT64_MAX;
    NEED(w, sbi_node_int(w->run, 0, &limit));
    it->inputs[1] = w->in[1] ? w->in[1] : host_scalar(w, SB_BOOL, &(uint8_t){1});
    for (size_t i = 2; i < w->run->input_count; i++) {
        it->inputs[i] = w->in[i];
    }
    while (it->done < limit) {
        uint8_t going = 0;
        EXPECT(w, it->inputs[1]->view.dtype == SB_BOOL && sb_tensor_count(it->inputs[1]) == 1,
               "the condition must be one bool");
        NEED(w, sb_tensor_read(w->run->context, it->inputs[1], &going, 1));
        if (!going) {
            break;
        }
        it->inputs[0] = host_scalar(w, SB_INT64, &it->done);
        iterate(w, it);
    }
    for (size_t i = 0; i < w->run->output_count; i++) {
        sbi_give(w, i,
                 i + 1 < it->carried ? it->inputs[i + 2]
                                     : finished_stack(w, it, i + 1 - it->carried));
    }
    return NULL;
}

static sbi_ref loop(sbi_work *w) {
    return with_iteration(w, 1, graph_of(w->node, "body")->input_count - 1, run_loop);
}

static sb_status check_carried(const sbi_onnx_node *node, size_t first, size_t count) {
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

static sb_status check_loop(const sbi_onnx_node *node) {
    const size_t carried = node->input_count > 2 ? node->input_count - 2 : 0;
    SBI_TRY(check_carried(node, 2, carried));
    return check_counts(node, "body", 2 + carried, 1 + node->output_count);
}

static int64_t scan_setting(const sbi_work *w, const char *name, size_t index) {
    const sbi_onnx_attribute *list = sbi_attribute(w->node, name);
    return list && index < list->count ? list->ints[index] : 0;
}

/* Moves a stack's first axis to its place. */
static sbi_ref scan_output(sbi_work *w, sbi_ref stack, size_t index) {
    int place;
    NEED(w, sbi_node_axis(scan_setting(w, "scan_output_axes", index), stack->view.ndim, &place));
    stack = scan_setting(w, "scan_output_directions", index) ? sbi_flipped(w, stack, 0) : stack;
    for (int axis = 0; axis < place; axis++) {
        stack = DO(w, sb_transpose, stack, axis, axis + 1);
    }
    return stack;
}

/* The body takes the carried values, and then a slice of each other input. */
static sbi_ref run_scan(sbi_work *w, iteration *it) {
    int axes[MOST_VALUES];
    int64_t length = 0;
    const size_t scanned = w->run->input_count - it->carried;
    const sbi_ref *series = w->in + it->carried;
    for (size_t i = 0; i < scanned; i++) {
        NEED(w,
             sbi_node_axis(scan_setting(w, "scan_input_axes", i), series[i]->view.ndim, &axes[i]));
        EXPECT(w, i == 0 || series[i]->view.shape[axes[i]] == length,
               "the scan inputs differ in length");
        length = series[i]->view.shape[axes[i]];
    }
    memcpy((void *)it->inputs, (const void *)w->in, it->carried * sizeof(sbi_ref));
    while (!w->status && it->done < length) {
        for (size_t i = 0; i < scanned; i++) {
            const int64_t at =
                scan_setting(w, "scan_input_directions", i) ? -1 - it->done : it->done;
            it->inputs[it->carried + i] = DO(w, sb_select, series[i], axes[i], at);
        }
        iterate(w, it);
    }
    for (size_t i = 0; i < w->run->output_count; i++) {
        sbi_give(w, i,
                 i < it->carried
                     ? it->inputs[i]
                     : scan_output(w, finished_stack(w, it, i - it->carried), i - it->carried));
    }
    return NULL;
}

static sbi_ref scan(sbi_work *w) {
    const size_t scanned = (size_t)sbi_attribute_int(w->node, "num_scan_inputs", 1);
    return with_iteration(w, 0, w->run->input_count - scanned, run_scan);
}

static sb_status check_scan(const sbi_onnx_node *node) {
    const size_t scanned = (size_t)sbi_attribute_int(node, "num_scan_inputs", 1);
    if (scanned > node->input_count) {
        return SBI_FAIL(SB_ERROR_VALUE, "num_scan_inputs is %zu, but there are %zu inputs", scanned,
                        node->input_count);
    }
    SBI_TRY(check_carried(node, 0, node->input_count - scanned));
    return check_counts(node, "body", node->input_count, node->output_count);
}

static const sbi_recipe recipes[] = {
    OPERATOR("If", 1, 1, 1, SBI_ANY_NUMBER, branch, READS(FROM(0)), .check = check_if,
             ATTRIBUTES("else_branch:g! then_branch:g!")),
    OPERATOR("Loop", 1, 0, MOST_VALUES, MOST_VALUES, loop, READS(FROM(0)), .check = check_loop,
             ATTRIBUTES("body:g!")),
    OPERATOR("Scan", 9, 1, MOST_VALUES, MOST_VALUES, scan, READS(FROM(0)), .check = check_scan,
             ATTRIBUTES("body:g! num_scan_inputs:i! scan_input_axes:I scan_input_directions:I "
                        "scan_output_axes:I scan_output_directions:I"),
             .rules = "num_scan_inputs=1.. scan_input_directions=0..1 scan_output_directions=0..1"),
};

FAMILY(control, recipes);
