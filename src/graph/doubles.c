#include "graph/doubles.h"

#include <string.h>

#include "graph/operators/recipe.h"

/* An operator that only moves data gives its first input's type, but for these. */
static const struct {
    const char *name;
    int input; /* whose type the result has; -1 for none */
} sources[] = {{"CastLike", 1}, {"Where", 1},    {"OneHot", 2},    {"Shape", -1},
               {"Size", -1},    {"NonZero", -1}, {"Constant", -1}, {"ConstantOfShape", -1}};

static bool is_double(const sb_tensor *x) {
    return x && x->view.dtype == SB_FLOAT64;
}

static bool computes(const sbi_plan_step *step) {
    const bool resizes = !strcmp(step->op->name, "Resize") || !strcmp(step->op->name, "Upsample");
    return ((const sbi_recipe *)step->op)->takes ||
           strcmp(sbi_attribute_string(step->node, "reduction", "none"), "none") != 0 ||
           (resizes && strcmp(sbi_attribute_string(step->node, "mode", "nearest"), "nearest") != 0);
}

static bool gives_double(const sbi_plan_step *step, const bool *doubles) {
    const sbi_onnx_attribute *value = sbi_attribute(step->node, "value");
    if (value && value->kind == SBI_ONNX_TENSOR) {
        return is_double(value->tensor);
    }
    const int64_t code =
        sbi_attribute_int(step->node, "to", sbi_attribute_int(step->node, "dtype", 0));
    if (code) {
        sb_dtype dtype;
        return sbi_onnx_dtype(code, &dtype) == SB_OK && dtype == SB_FLOAT64;
    }
    int input = 0;
    for (size_t i = 0; i < SBI_COUNT(sources); i++) {
        input = strcmp(step->op->name, sources[i].name) == 0 ? sources[i].input : input;
    }
    return input >= 0 && input < step->inputs.count && doubles[step->inputs.at[input]];
}

static sb_status check_graph(const sbi_plan_graph *graph, const sbi_onnx_graph *from,
                             bool *doubles);

/* The node's outputs are its subgraph's last ones. */
static sb_status check_subgraphs(const sbi_plan_step *step, bool *doubles) {
    for (size_t i = 0; i < sbi_subgraph_room(step); i++) {
        const sbi_onnx_graph *from = step->node->attributes[i].graph;
        const sbi_ids inner = step->subgraphs[i].outputs, own = step->outputs;
        SBI_TRY(from ? check_graph(&step->subgraphs[i], from, doubles) : SB_OK);
        for (int j = 1; j <= own.count && j <= inner.count; j++) {
            doubles[own.at[own.count - j]] = doubles[inner.at[inner.count - j]];
        }
    }
    return SB_OK;
}

static sb_status check_step(const sbi_plan_step *step, bool *doubles) {
    if (step->subgraphs) {
        return check_subgraphs(step, doubles);
    }
    for (size_t i = 0; i < step->node->input_count; i++) {
        if (doubles[step->inputs.at[i]] && (i == 0 || sbi_is_data(step, i)) && computes(step)) {
            return sbi_refuse_double(i);
        }
    }
    const bool gives = gives_double(step, doubles), has_mask = !strcmp(step->op->name, "Dropout");
    for (int i = 0; i < step->outputs.count; i++) {
        doubles[step->outputs.at[i]] = gives && !(has_mask && i > 0);
    }
    return SB_OK;
}

static sb_status check_graph(const sbi_plan_graph *graph, const sbi_onnx_graph *from,
                             bool *doubles) {
    for (int i = 0; i < graph->inputs.count; i++) {
        const sb_onnx_value *input = &from->inputs[i];
        doubles[graph->inputs.at[i]] |= input->has_dtype && input->dtype == SB_FLOAT64;
    }
    for (int i = 0; i < graph->step_count; i++) {
        SBI_TRY(sbi_name_node(check_step(&graph->steps[i], doubles), graph->steps[i].node));
        doubles[0] = false; /* an output that is left out */
    }
    return SB_OK;
}

sb_status sbi_check_doubles(const sbi_plan *plan, const sbi_onnx_graph *graph) {
    sbi_arena scratch = {0};
    bool *doubles;
    SBI_ARENA_NEW(&scratch, doubles, (size_t)plan->value_count);
    for (int i = 0; i < plan->value_count; i++) {
        doubles[i] = is_double(plan->values[i].constant);
    }
    const sb_status status = check_graph(&plan->main, graph, doubles);
    sbi_arena_free(&scratch);
    return status;
}
