/* Scan: a body run on the slices of its inputs. */
#include <string.h>

#include "base/memory.h"
#include "graph/operators/recipe.h"
#include "graph/operators/subgraphs.h"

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
static sbi_ref run_scan(sbi_work *w, sbi_iteration *it) {
    uint8_t axes[SBI_LOOP_VALUES];
    int64_t length = 0;
    const char *directions = w->node->opset < 9 ? "directions" : "scan_input_directions";
    const size_t scanned = w->run->input_count - it->carried;
    const sbi_ref *series = w->in + it->carried;
    for (size_t i = 0; i < scanned; i++) {
        int axis;
        NEED(w, sbi_node_axis(scan_setting(w, "scan_input_axes", i), series[i]->view.ndim, &axis));
        axes[i] = (uint8_t)axis;
        EXPECT(w, i == 0 || series[i]->view.shape[axes[i]] == length,
               "the scan inputs differ in length");
        length = series[i]->view.shape[axes[i]];
    }
    memcpy((void *)it->inputs, (const void *)w->in, it->carried * sizeof(sbi_ref));
    while (!w->status && it->done < length) {
        for (size_t i = 0; i < scanned; i++) {
            const int64_t at = scan_setting(w, directions, i) ? -1 - it->done : it->done;
            it->inputs[it->carried + i] = DO(w, sb_select, series[i], axes[i], at);
        }
        sbi_iterate(w, it);
    }
    for (size_t i = 0; i < w->run->output_count; i++) {
        sbi_give(w, i,
                 i < it->carried
                     ? it->inputs[i]
                     : scan_output(w, sbi_finished_stack(w, it, i - it->carried), i - it->carried));
    }
    return NULL;
}

static sbi_ref scan(sbi_work *w) {
    const size_t scanned = (size_t)sbi_attribute_int(w->node, "num_scan_inputs", 1);
    return sbi_with_iteration(w, 0, w->run->input_count - scanned, run_scan);
}

/* Scans one batch item, as a node with the inputs in `own`, and adds the results to the stacks. */
static void scan_item(sbi_work *w, int64_t item, sbi_ref *own, sbi_ref *stacks,
                      sb_tensor **results) {
    sbi_node_run run = *w->run;
    run.inputs = own;
    run.input_count--;
    run.outputs = results;
    for (size_t i = 0; i < run.input_count; i++) {
        own[i] = DO(w, sb_select, w->in[1 + i], 0, item);
    }
    if (w->status) {
        return;
    }
    sbi_work inner;
    sbi_work_begin(&inner, &run);
    scan(&inner);
    sbi_went_well(w, sbi_work_end(&inner));
    for (size_t i = 0; i < run.output_count; i++) {
        w->fresh = results[i];
        results[i] = NULL;
        stacks[i] = sbi_stacked(w, stacks[i], item, sbi_keep(w, SB_OK));
    }
    sbi_forget(w, 0, stacks, run.output_count);
}

/* In opset 8, all tensors have a batch axis first, and input 0 is the sequences' lengths. */
static sbi_ref batched_scan(sbi_work *w) {
    const sbi_view *first = &w->in[1]->view;
    EXPECT(w, first->ndim > 0 && first->shape[0] > 0, "input 1 has shape %s, but needs a batch",
           SBI_SHAPE(first));
    struct {
        sbi_ref own[SBI_LOOP_VALUES], stacks[SBI_LOOP_VALUES];
        sb_tensor *results[SBI_LOOP_VALUES];
    } *room = sbi_alloc(sizeof *room);
    NEED(w, room ? SB_OK : SB_ERROR_MEMORY);
    memset(room, 0, sizeof *room);
    for (int64_t item = 0; !w->status && item < first->shape[0]; item++) {
        scan_item(w, item, room->own, room->stacks, room->results);
    }
    for (size_t i = 0; i < w->run->output_count; i++) {
        sbi_give(w, i, sbi_part(w, room->stacks[i], 0, 0, first->shape[0]));
    }
    sbi_free(room);
    return NULL;
}

static sb_status check_scan(const sbi_onnx_node *node) {
    const size_t scanned = (size_t)sbi_attribute_int(node, "num_scan_inputs", 1);
    const size_t first = node->opset < 9 && node->input_count, count = node->input_count - first;
    if (first && node->inputs[0][0]) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "sequence_lens is not supported");
    }
    if (scanned > count) {
        return SBI_FAIL(SB_ERROR_VALUE, "num_scan_inputs is %zu, but there are %zu inputs", scanned,
                        count);
    }
    SBI_TRY(sbi_carried_check(node, first, count - scanned));
    return sbi_subgraph_check(node, "body", count, node->output_count);
}

static const sbi_recipe recipes[] = {
    OPERATOR("Scan", 8, 0, SBI_LOOP_VALUES, SBI_LOOP_VALUES, batched_scan, READS(FROM(0)),
             .check = check_scan, ATTRIBUTES("body:g! directions:I num_scan_inputs:i!"),
             .rules = "num_scan_inputs=1.. directions=0..1"),
    OPERATOR("Scan", 9, 1, SBI_LOOP_VALUES, SBI_LOOP_VALUES, scan, READS(FROM(0)),
             .check = check_scan,
             ATTRIBUTES("body:g! num_scan_inputs:i! scan_input_axes:I scan_input_directions:I "
                        "scan_output_axes:I scan_output_directions:I"),
             .rules = "num_scan_inputs=1.. scan_input_directions=0..1 scan_output_directions=0..1"),
};

FAMILY(scan, recipes);
