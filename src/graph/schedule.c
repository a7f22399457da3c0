#include "graph/schedule.h"

#include <string.h>

#include "samebits/shape.h"

/* A constant of up to this many elements stays on the host too, for arithmetic on shapes. */
enum {
    SMALL = 64
};

typedef struct visit {
    int step, next_input;
} visit;

enum {
    UNSEEN,
    OPEN,
    PLACED
};

/* Depth first, from each step in turn, with a stack of its own. */
static sb_status sort(sbi_arena *scratch, sbi_plan_graph *graph) {
    const size_t count = (size_t)graph->step_count;
    int *maker; /* for each of the graph's values, its step plus one */
    char *state;
    visit *stack;
    sbi_plan_step *sorted;
    SBI_ARENA_NEW(scratch, maker, (size_t)(graph->end_value - graph->first_value));
    SBI_ARENA_NEW(scratch, state, count);
    SBI_ARENA_NEW(scratch, stack, count);
    SBI_ARENA_NEW(scratch, sorted, count);
    for (int i = 0; i < graph->step_count; i++) {
        const sbi_ids outputs = graph->steps[i].outputs;
        for (int j = 0; j < outputs.count; j++) {
            if (outputs.at[j]) {
                maker[outputs.at[j] - graph->first_value] = i + 1;
            }
        }
    }
    for (int root = 0, placed = 0; root < graph->step_count; root++) {
        int depth = state[root] == UNSEEN;
        stack[0] = (visit){root};
        while (depth > 0) {
            visit *top = &stack[depth - 1];
            const sbi_plan_step *step = &graph->steps[top->step];
            if (top->next_input == step->inputs.count) {
                state[top->step] = PLACED;
                sorted[placed++] = *step;
                depth--;
                continue;
            }
            state[top->step] = OPEN;
            const int input = step->inputs.at[top->next_input++];
            const int before = sbi_graph_owns(graph, input) ? maker[input - graph->first_value] : 0;
            if (before && state[before - 1] == OPEN) {
                return sbi_name_node(SBI_FAIL(SB_ERROR_FORMAT, "it is part of a cycle"),
                                     step->node);
            }
            if (before && state[before - 1] == UNSEEN) {
                stack[depth++] = (visit){before - 1};
            }
        }
    }
    memcpy(graph->steps, sorted, count * sizeof *sorted);
    return SB_OK;
}

sb_status sbi_plan_sort(sbi_plan_graph *graph) {
    sbi_arena scratch = {0};
    const sb_status status = sort(&scratch, graph);
    sbi_arena_free(&scratch);
    return status;
}

static void prune(sbi_plan_graph *graph, bool *needed) {
    sbi_ids_mark(graph->outputs, needed);
    int first = graph->step_count;
    for (int i = graph->step_count - 1; i >= 0; i--) {
        const sbi_plan_step step = graph->steps[i];
        if (sbi_ids_any(step.outputs, needed)) {
            sbi_ids_mark(step.inputs, needed);
            for (size_t j = 0; j < sbi_subgraph_room(&step); j++) {
                prune(&step.subgraphs[j], needed);
            }
            graph->steps[--first] = step;
        }
    }
    if (first > 0) {
        graph->steps += first;
        graph->step_count -= first;
    }
}

sb_status sbi_plan_prune(sbi_plan *plan) {
    sbi_arena scratch = {0};
    bool *needed;
    SBI_ARENA_NEW(&scratch, needed, (size_t)plan->value_count);
    prune(&plan->main, needed);
    sbi_ids_mark(plan->main.inputs, needed);
    for (int i = 0; i < plan->value_count; i++) {
        if (!needed[i]) {
            sb_tensor_release(plan->values[i].constant);
            plan->values[i].constant = NULL;
        }
    }
    sbi_arena_free(&scratch);
    return SB_OK;
}

void sbi_plan_count_uses(const sbi_plan *plan, const sbi_plan_graph *graph, int *uses) {
    for (int i = 0; i < graph->outputs.count; i++) {
        uses[graph->outputs.at[i]]++;
    }
    for (int i = 0; i < graph->step_count; i++) {
        const sbi_plan_step *step = &graph->steps[i];
        for (int j = 0; j < step->inputs.count; j++) {
            const int value = step->inputs.at[j];
            uses[value] += (size_t)j < step->node->input_count || !plan->values[value].constant;
        }
        for (size_t j = 0; j < sbi_subgraph_room(step); j++) {
            sbi_plan_count_uses(plan, &step->subgraphs[j], uses);
        }
    }
}

typedef struct finisher {
    sbi_plan *plan;
    bool *seen, *is_data;
} finisher;

static void note_last_uses(const finisher *f, const sbi_plan_graph *graph, sbi_ids *releases,
                           sbi_ids used) {
    for (int i = 0; i < used.count; i++) {
        const int value = used.at[i];
        if (sbi_graph_owns(graph, value) && !f->seen[value] && !f->plan->values[value].constant) {
            f->seen[value] = true;
            releases->at[releases->count++] = value;
        }
    }
}

static sb_status find_releases(const finisher *f, sbi_plan_graph *graph) {
    for (int i = 0; i < graph->outputs.count; i++) {
        f->seen[graph->outputs.at[i]] |= sbi_graph_owns(graph, graph->outputs.at[i]);
    }
    for (int i = graph->step_count - 1; i >= 0; i--) {
        sbi_plan_step *step = &graph->steps[i];
        SBI_ARENA_NEW(&f->plan->arena, step->releases.at,
                      (size_t)step->inputs.count + (size_t)step->outputs.count);
        note_last_uses(f, graph, &step->releases, step->inputs);
        note_last_uses(f, graph, &step->releases, step->outputs);
        for (int j = 0; j < step->inputs.count; j++) {
            f->is_data[step->inputs.at[j]] |= step->fusion || sbi_is_data(step, (size_t)j);
        }
        for (size_t j = 0; j < sbi_subgraph_room(step); j++) {
            SBI_TRY(find_releases(f, &step->subgraphs[j]));
        }
    }
    return SB_OK;
}

static sb_status finish(sbi_arena *scratch, sbi_plan *plan, const sbi_call *call) {
    finisher f = {plan};
    SBI_ARENA_NEW(scratch, f.seen, (size_t)plan->value_count);
    SBI_ARENA_NEW(scratch, f.is_data, (size_t)plan->value_count);
    SBI_TRY(find_releases(&f, &plan->main));
    for (int i = 0; i < plan->value_count && !call->exec.device->is_host; i++) {
        sbi_plan_value *value = &plan->values[i];
        if (!value->constant || !f.is_data[i]) {
            continue;
        }
        SBI_TRY(sb_to_device(call->context, &value->twin, value->constant));
        if (sb_tensor_count(value->constant) > SMALL) {
            sb_tensor_release(value->constant);
            value->constant = sb_tensor_retain(value->twin);
        }
    }
    return SB_OK;
}

sb_status sbi_plan_finish(sbi_plan *plan, const sbi_call *call) {
    sbi_arena scratch = {0};
    const sb_status status = finish(&scratch, plan, call);
    sbi_arena_free(&scratch);
    return status;
}
