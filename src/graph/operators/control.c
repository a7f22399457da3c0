/* If and Loop. */
#include "graph/operators/recipe.h"
#include "graph/operators/subgraphs.h"

static sbi_ref branch(sbi_work *w) {
    int64_t condition = 0;
    NEED(w, sbi_input_takes(w, 0, BOOLS));
    NEED(w, sbi_node_int(w->run, 0, &condition));
    NEED(w, sbi_node_subgraph(w->run, condition ? "then_branch" : "else_branch", w->in,
                              w->run->outputs));
    return NULL;
}

static sb_status check_if(const sbi_onnx_node *node) {
    SBI_TRY(sbi_subgraph_check(node, "then_branch", 0, node->output_count));
    return sbi_subgraph_check(node, "else_branch", 0, node->output_count);
}

static sbi_ref host_scalar(sbi_work *w, sb_dtype dtype, const void *value) {
    return sbi_keep(w, sbi_node_host_tensor(w->run, &w->fresh, dtype, 0, NULL, value));
}

/* The body takes the count, the condition and the carried values. */
static sbi_ref run_loop(sbi_work *w, sbi_iteration *it) {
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
        sbi_iterate(w, it);
    }
    for (size_t i = 0; i < w->run->output_count; i++) {
        sbi_give(w, i,
                 i + 1 < it->carried ? it->inputs[i + 2]
                                     : sbi_finished_stack(w, it, i + 1 - it->carried));
    }
    return NULL;
}

static sbi_ref loop(sbi_work *w) {
    return sbi_with_iteration(w, 1, sbi_subgraph(w->node, "body")->input_count - 1, run_loop);
}

static sb_status check_loop(const sbi_onnx_node *node) {
    const size_t carried = node->input_count > 2 ? node->input_count - 2 : 0;
    SBI_TRY(sbi_carried_check(node, 2, carried));
    return sbi_subgraph_check(node, "body", 2 + carried, 1 + node->output_count);
}

static const sbi_recipe recipes[] = {
    OPERATOR("If", 1, 1, 1, SBI_ANY_NUMBER, branch, READS(FROM(0)), .check = check_if,
             ATTRIBUTES("else_branch:g! then_branch:g!")),
    OPERATOR("Loop", 1, 0, SBI_LOOP_VALUES, SBI_LOOP_VALUES, loop, READS(FROM(0)),
             .check = check_loop, ATTRIBUTES("body:g!")),
};

FAMILY(control, recipes);
