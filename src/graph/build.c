#include "graph/build.h"

#include <string.h>

#include "formats/names.h"
#include "formats/shown.h"
#include "graph/operators/table.h"
#include "graph/schedule.h"
#include "graph/support.h"

/* The names of one graph, within those of the graphs around it. */
typedef struct naming {
    struct naming *outer;
    sbi_names names;    /* of int, the value's number */
    sbi_bytes captures; /* of int: the outer values that it, or a graph inside it, reads */
} naming;

typedef struct builder {
    sbi_plan *plan;
    sbi_bytes values;
    bool defaults_are_constant; /* before IR version 4, every initializer had to be an input */
} builder;

static sb_status add_value(builder *b) {
    const sbi_plan_value blank = {0};
    SBI_TRY(sbi_bytes_append(&b->values, &blank, sizeof blank));
    b->plan->values = (sbi_plan_value *)b->values.data;
    b->plan->value_count++;
    return SB_OK;
}

/* `id` must last as long as the naming does. */
static sb_status define(builder *b, naming *here, const char *name, int *id) {
    if (!*name || sbi_names_find(&here->names, name)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "value '%s' %s", SBI_SHOWN(name),
                        *name ? "is defined twice" : "needs a name");
    }
    *id = b->plan->value_count;
    SBI_TRY(add_value(b));
    return sbi_names_add(&here->names, name, id);
}

static sb_status look_up(naming *here, const char *name, int *id) {
    if (!here) {
        return SBI_FAIL(SB_ERROR_FORMAT, "value '%s' is not defined", SBI_SHOWN(name));
    }
    const sbi_named *found = sbi_names_find(&here->names, name);
    if (found) {
        *id = *(const int *)found->value;
        return SB_OK;
    }
    SBI_TRY(look_up(here->outer, name, id));
    SBI_TRY(sbi_bytes_append(&here->captures, id, sizeof *id));
    return sbi_names_add(&here->names, name, id);
}

static sb_status make_ids(builder *b, sbi_ids *ids, size_t count) {
    SBI_ARENA_NEW(&b->plan->arena, ids->at, count);
    ids->count = (int)count;
    return SB_OK;
}

static sb_status define_initializer(builder *b, naming *here, const sbi_onnx_initializer *from) {
    const sbi_named *input = sbi_names_find(&here->names, from->name);
    int *id = input ? input->value : NULL;
    if (!id || here->outer || b->plan->values[*id].constant) {
        SBI_ARENA_NEW(&b->plan->arena, id, 1);
        SBI_TRY(define(b, here, from->name, id));
    }
    b->plan->values[*id] = (sbi_plan_value){.constant = sb_tensor_retain(from->tensor),
                                            .may_be_fed = input && !b->defaults_are_constant};
    return SB_OK;
}

static sb_status define_values(builder *b, naming *here, sbi_plan_graph *graph,
                               const sbi_onnx_graph *from) {
    graph->first_value = b->plan->value_count;
    SBI_TRY(make_ids(b, &graph->inputs, from->input_count));
    for (size_t i = 0; i < from->input_count; i++) {
        SBI_TRY(define(b, here, from->inputs[i].name, &graph->inputs.at[i]));
    }
    for (size_t i = 0; i < from->initializer_count; i++) {
        SBI_TRY(define_initializer(b, here, &from->initializers[i]));
    }
    SBI_ARENA_NEW(&b->plan->arena, graph->steps, from->node_count);
    graph->step_count = (int)from->node_count;
    for (size_t i = 0; i < from->node_count; i++) {
        sbi_plan_step *step = &graph->steps[i];
        const sbi_onnx_node *node = step->node = &from->nodes[i];
        SBI_TRY(make_ids(b, &step->outputs, node->output_count));
        for (size_t j = 0; j < node->output_count; j++) {
            if (*node->outputs[j]) {
                SBI_TRY(define(b, here, node->outputs[j], &step->outputs.at[j]));
            }
        }
    }
    graph->end_value = b->plan->value_count;
    return SB_OK;
}

static sb_status build_graph(builder *b, naming *here, sbi_plan_graph *graph,
                             const sbi_onnx_graph *from);

/* Adds what the subgraph captures to the step's inputs. */
static sb_status build_subgraph(builder *b, naming *here, sbi_plan_step *step, size_t attribute) {
    if (!step->subgraphs) {
        SBI_ARENA_NEW(&b->plan->arena, step->subgraphs, step->node->attribute_count);
    }
    naming inner = {here};
    const sbi_ids before = step->inputs;
    sb_status status = build_graph(b, &inner, &step->subgraphs[attribute],
                                   step->node->attributes[attribute].graph);
    if (status == SB_OK && inner.captures.size > 0) {
        const size_t count = (size_t)before.count;
        status = make_ids(b, &step->inputs, count + inner.captures.size / sizeof(int));
        if (status == SB_OK) {
            memcpy(step->inputs.at, before.at, count * sizeof(int));
            memcpy(step->inputs.at + count, inner.captures.data, inner.captures.size);
        }
    }
    sbi_names_clear(&inner.names, NULL);
    sbi_bytes_free(&inner.captures);
    return status;
}

static sb_status build_step(builder *b, naming *here, sbi_plan_step *step) {
    const sbi_onnx_node *node = step->node;
    step->op = sbi_operator_find(node->domain, node->op_type, node->opset);
    SBI_TRY(sbi_check_node(step->op, node));
    if (step->op->flags & SBI_OPERATOR_RANDOM) {
        step->random = b->plan->random_count++;
    }
    SBI_TRY(make_ids(b, &step->inputs, node->input_count));
    for (size_t i = 0; i < node->input_count; i++) {
        if (*node->inputs[i]) {
            SBI_TRY(look_up(here, node->inputs[i], &step->inputs.at[i]));
        }
    }
    for (size_t i = 0; i < node->attribute_count; i++) {
        if (node->attributes[i].graph) {
            SBI_TRY(build_subgraph(b, here, step, i));
        }
    }
    return SB_OK;
}

static sb_status build_graph(builder *b, naming *here, sbi_plan_graph *graph,
                             const sbi_onnx_graph *from) {
    SBI_TRY(define_values(b, here, graph, from));
    for (int i = 0; i < graph->step_count; i++) {
        SBI_TRY(sbi_name_node(build_step(b, here, &graph->steps[i]), graph->steps[i].node));
    }
    SBI_TRY(make_ids(b, &graph->outputs, from->output_count));
    for (size_t i = 0; i < from->output_count; i++) {
        SBI_TRY(look_up(here, from->outputs[i].name, &graph->outputs.at[i]));
    }
    return sbi_plan_sort(graph);
}

sb_status sbi_plan_build(sbi_plan *plan, const sbi_onnx_model *model) {
    SBI_TRY(sbi_check_support(model));
    builder b = {plan, .defaults_are_constant = model->info.ir_version < 4};
    SBI_TRY(add_value(&b));
    naming names = {0};
    const sb_status status = build_graph(&b, &names, &plan->main, &model->graph);
    sbi_names_clear(&names.names, NULL);
    return status == SB_OK ? sbi_plan_prune(plan) : status;
}
