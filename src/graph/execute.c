#include "graph/execute.h"

#include <string.h>

#include "cpu/cpu.h"
#include "samebits/shape.h"

/* A node's tensors. `copies` holds the inputs that had to go to the device. */
typedef struct operands {
    const sb_tensor **inputs;
    sb_tensor **outputs, **copies;
    size_t room;
} operands;

sb_status sbi_value_on_device(const sbi_activation *a, int value, sb_tensor **out) {
    const sb_tensor *twin = a->slots[value] ? NULL : a->plan->values[value].twin;
    const sb_tensor *x = twin ? twin : sbi_value(a, value);
    if (x->device != a->place.device) {
        return sb_to_device(a->context, out, x);
    }
    *out = sb_tensor_retain((sb_tensor *)x);
    return SB_OK;
}

void sbi_release_value(const sbi_activation *a, int value) {
    sb_tensor_release(a->slots[value]);
    a->slots[value] = NULL;
}

static sb_status call_operator(sbi_activation *a, const sbi_plan_step *step, const operands *x) {
    const sbi_node_run run = {a->context,
                              a->place,
                              step->op,
                              step->node,
                              step->node->input_count,
                              step->node->output_count,
                              x->inputs,
                              x->outputs,
                              a,
                              step};
    return step->op->run(&run);
}

/* For a model on a GPU: the node runs on the host if all its data is there. */
static sb_status call_placed(sbi_activation *a, const sbi_plan_step *step, const operands *x) {
    const size_t count = step->node->input_count;
    bool on_host = true;
    for (size_t i = 0; i < count; i++) {
        on_host &= !x->inputs[i] || !sbi_is_data(step, i) || x->inputs[i]->device->is_host;
    }
    sb_status status = SB_OK;
    for (size_t i = 0; i < count && !on_host && status == SB_OK; i++) {
        if (x->inputs[i] && sbi_is_data(step, i)) {
            status = sbi_value_on_device(a, step->inputs.at[i], &x->copies[i]);
            x->inputs[i] = x->copies[i];
        }
    }
    if (status == SB_OK) {
        sbi_place_set(on_host ? (sbi_place){sbi_cpu_device()} : a->place);
        status = call_operator(a, step, x);
        sbi_place_set(a->place);
    }
    for (size_t i = 0; i < count; i++) {
        sb_tensor_release(x->copies[i]);
    }
    return status;
}

static sb_status store_outputs(sbi_activation *a, const sbi_plan_step *step, const operands *x,
                               sb_status status) {
    for (size_t i = 0; i < x->room; i++) {
        const int value = i < (size_t)step->outputs.count ? step->outputs.at[i] : 0;
        if (value && status == SB_OK) {
            a->slots[value] = x->outputs[i];
            status =
                x->outputs[i] ? SB_OK : SBI_FAIL(SB_ERROR_UNSUPPORTED, "it gives no output %zu", i);
        } else if (x->outputs[i]) {
            sb_tensor_release(x->outputs[i]);
            x->outputs[i] = NULL;
        }
    }
    return status;
}

static sb_status run_with(sbi_activation *a, const sbi_plan_step *step, const operands *x) {
    const sbi_onnx_node *node = step->node;
    for (size_t i = 0; i < node->input_count; i++) {
        x->inputs[i] = sbi_value(a, step->inputs.at[i]);
    }
    const sb_status status =
        a->place.device->is_host ? call_operator(a, step, x) : call_placed(a, step, x);
    SBI_TRY(sbi_name_node(store_outputs(a, step, x, status), node));
    if (step->op->flags & SBI_OPERATOR_RANDOM) {
        a->draws[step->random]++;
    }
    if (!a->options->trace) {
        return SB_OK;
    }
    const sb_onnx_step traced = {node->name, node->op_type, node->output_count, node->outputs,
                                 (const sb_tensor *const *)x->outputs};
    return a->options->trace(a->options->trace_state, &traced);
}

static sb_status run_node(sbi_activation *a, const sbi_plan_step *step) {
    const sbi_onnx_node *node = step->node;
    const size_t room =
        node->input_count > node->output_count ? node->input_count : node->output_count;
    if (room <= SBI_NODE_ROOM) {
        const sb_tensor *inputs[SBI_NODE_ROOM] = {NULL};
        sb_tensor *outputs[SBI_NODE_ROOM] = {NULL}, *copies[SBI_NODE_ROOM] = {NULL};
        return run_with(a, step, &(operands){inputs, outputs, copies, SBI_NODE_ROOM});
    }
    sbi_arena scratch = {0};
    sb_tensor **all;
    SBI_ARENA_NEW(&scratch, all, 3 * room);
    const sb_status status =
        run_with(a, step, &(operands){(const sb_tensor **)all, all + room, all + 2 * room, room});
    sbi_arena_free(&scratch);
    return status;
}

static sb_status run_fusion(sbi_activation *a, const sbi_plan_step *step) {
    const sbi_fused_steps *fusion = step->fusion;
    SBI_TRY(sbi_name_node(fusion->run(a, step), step->node));
    if (a->slots[step->outputs.at[0]]) {
        return SB_OK;
    }
    for (int i = 0; i < fusion->member_count; i++) {
        if (!a->slots[fusion->members[i].outputs.at[0]]) {
            SBI_TRY(run_node(a, &fusion->members[i]));
        }
    }
    for (int i = 0; i < fusion->member_count - 1; i++) {
        sbi_release_value(a, fusion->members[i].outputs.at[0]);
    }
    return SB_OK;
}

sb_status sbi_run_step(sbi_activation *a, const sbi_plan_step *step) {
    return step->fusion ? run_fusion(a, step) : run_node(a, step);
}

sb_status sbi_run_graph(sbi_activation *a, const sbi_plan_graph *graph, const bool *needed) {
    for (int i = 0; i < graph->step_count; i++) {
        const sbi_plan_step *step = &graph->steps[i];
        if (!needed || sbi_ids_any(step->outputs, needed)) {
            SBI_TRY(sbi_run_step(a, step));
        }
        for (int j = 0; j < step->releases.count; j++) {
            sbi_release_value(a, step->releases.at[j]);
        }
    }
    return SB_OK;
}

sb_generator sbi_node_generator(const sbi_node_run *run) {
    const sbi_onnx_attribute *own = sbi_attribute(run->node, "seed");
    uint64_t bits = 0;
    if (own && own->kind == SBI_ONNX_INT) {
        bits = (uint64_t)own->i;
    } else if (own) {
        uint32_t word;
        memcpy(&word, &own->f, sizeof word);
        bits = word;
    }
    const int number = run->step->random;
    return (sb_generator){run->activation->options->seed ^ bits,
                          (uint64_t)number << 32 | run->activation->draws[number]};
}

sb_status sbi_node_subgraph(const sbi_node_run *run, const char *attribute,
                            const sb_tensor *const *inputs, sb_tensor **outputs) {
    sbi_activation *a = run->activation;
    const sbi_plan_graph *graph =
        &run->step->subgraphs[sbi_attribute(run->node, attribute) - run->node->attributes];
    for (int i = 0; i < graph->inputs.count; i++) {
        a->slots[graph->inputs.at[i]] = sb_tensor_retain((sb_tensor *)inputs[i]);
    }
    const sbi_place outer = sbi_place_set(a->place);
    sbi_call call;
    sb_status status = sbi_call_begin(&call, a->context); /* so that any loop can be cancelled */
    if (status == SB_OK) {
        status = sbi_run_graph(a, graph, NULL);
    }
    sbi_place_set(outer);
    for (int i = 0; i < graph->outputs.count; i++) {
        const sb_tensor *result = status == SB_OK ? sbi_value(a, graph->outputs.at[i]) : NULL;
        outputs[i] = sb_tensor_retain((sb_tensor *)result);
    }
    for (int value = graph->first_value; value < graph->end_value; value++) {
        sbi_release_value(a, value);
    }
    return status;
}
