#include "formats/onnx/sequences.h"

#include <string.h>

#include "base/error.h"
#include "formats/names.h"

static bool is_node(const sbi_onnx_node *node, const char *op_type, size_t least_inputs) {
    return !*node->domain && strcmp(node->op_type, op_type) == 0 &&
           node->input_count >= least_inputs && node->input_count <= 2 && node->output_count == 1;
}

/* A split that has been taken from is left with no output. */
static sb_status join(sbi_arena *arena, sbi_onnx_node *at, sbi_onnx_node *split) {
    const char **inputs;
    SBI_ARENA_NEW(arena, inputs, 3);
    inputs[0] = split->inputs[0];
    inputs[1] = at->inputs[1];
    inputs[2] = split->input_count > 1 ? split->inputs[1] : "";
    at->op_type = SBI_ONNX_PART;
    at->inputs = inputs;
    at->input_count = 3;
    at->attributes = split->attributes;
    at->attribute_count = split->attribute_count;
    split->outputs = NULL;
    return SB_OK;
}

static sb_status join_all(sbi_arena *arena, sbi_names *splits, sbi_onnx_node *nodes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (is_node(&nodes[i], "SplitToSequence", 1) &&
            !sbi_names_find(splits, nodes[i].outputs[0])) {
            SBI_TRY(sbi_names_add(splits, nodes[i].outputs[0], &nodes[i]));
        }
    }
    for (size_t i = 0; i < count; i++) {
        const bool takes = is_node(&nodes[i], "SequenceAt", 2) && nodes[i].attribute_count == 0;
        const sbi_named *split = takes ? sbi_names_find(splits, nodes[i].inputs[0]) : NULL;
        if (split) {
            SBI_TRY(join(arena, &nodes[i], split->value));
        }
    }
    return SB_OK;
}

sb_status sbi_onnx_join_sequences(sbi_arena *arena, sbi_onnx_node *nodes, size_t *count) {
    sbi_names splits = {0};
    const sb_status status = join_all(arena, &splits, nodes, *count);
    sbi_names_clear(&splits, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (nodes[i].outputs) {
            nodes[kept++] = nodes[i];
        }
    }
    *count = kept;
    return status;
}
