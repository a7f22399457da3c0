#include "graph/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "formats/names.h"
#include "formats/shown.h"
#include "graph/operators/table.h"

enum {
    LIST_ROOM = 600
};

typedef struct survey {
    sbi_names lacking;
    size_t node_count;
    bool has_microsoft, has_old;
} survey;

static sb_status note_lacking(survey *s, const sbi_onnx_node *node) {
    const bool is_old = sbi_operator_find(node->domain, node->op_type, INT64_MAX);
    char name[2 * sizeof(sbi_excerpt) + 40];
    const int length = snprintf(name, sizeof name, "%s%s%s", SBI_SHOWN(node->domain),
                                *node->domain ? "." : "", SBI_SHOWN(node->op_type));
    if (is_old) {
        snprintf(name + length, sizeof name - (size_t)length, " at opset %" PRId64, node->opset);
    }
    s->has_old |= is_old;
    s->has_microsoft |= strncmp(node->domain, "com.microsoft", strlen("com.microsoft")) == 0;
    return sbi_names_find(&s->lacking, name) ? SB_OK : sbi_names_add(&s->lacking, name, NULL);
}

/* A function's attribute can put one graph in many places, so nodes and depth are counted again. */
static sb_status survey_graph(survey *s, const sbi_onnx_graph *graph, int depth) {
    s->node_count +=
        1 + graph->node_count + graph->input_count + graph->output_count + graph->initializer_count;
    if (s->node_count > 2 * (size_t)SBI_ONNX_NODES || depth > SBI_ONNX_DEPTH) {
        return SBI_FAIL(SB_ERROR_FORMAT, "it has more than %d nodes, or they nest over %d deep",
                        SBI_ONNX_NODES, SBI_ONNX_DEPTH);
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        const sbi_onnx_node *node = &graph->nodes[i];
        if (!*node->domain && node->opset > SBI_NEWEST_OPSET) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                            "its opset is %" PRId64 ", but the newest that this release knows is "
                            "%d: export it again with an earlier opset_version",
                            node->opset, SBI_NEWEST_OPSET);
        }
        if (!sbi_operator_find(node->domain, node->op_type, node->opset)) {
            SBI_TRY(note_lacking(s, node));
        }
        s->node_count += (node->input_count + node->output_count + node->attribute_count) / 16;
        for (size_t j = 0; j < node->attribute_count; j++) {
            if (node->attributes[j].graph) {
                SBI_TRY(survey_graph(s, node->attributes[j].graph, depth + 1));
            }
        }
    }
    return SB_OK;
}

static sb_status report(const survey *s, const char *refusal) {
    if (s->lacking.count == 0) {
        return refusal ? SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s", refusal) : SB_OK;
    }
    char list[LIST_ROOM + 32];
    size_t used = 0;
    for (int i = 0; i < s->lacking.count; i++) {
        const char *name = s->lacking.entries[i].name;
        if (used + strlen(name) > LIST_ROOM) {
            snprintf(list + used, sizeof list - used, " and %d more", s->lacking.count - i);
            break;
        }
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", name);
    }
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "unsupported operator%s: %s%s%s%s%s",
                    s->lacking.count > 1 ? "s" : "", list,
                    s->has_microsoft ? ". The com.microsoft operators come from ONNX Runtime's "
                                       "optimiser: export the model again without it (with "
                                       "optimum-cli, leave out --optimize)"
                                     : "",
                    s->has_old
                        ? ". Export the model again with opset 11 or later, and one that has "
                          "these operators"
                        : "",
                    refusal ? ". Also, " : "", refusal ? refusal : "");
}

sb_status sbi_check_support(const sbi_onnx_model *model) {
    survey s = {0};
    sb_status status = survey_graph(&s, &model->graph, 0);
    if (status == SB_OK) {
        status = report(&s, model->refusal);
    }
    sbi_names_clear(&s.lacking, NULL);
    return status;
}

/* One word of an operator's `attributes`. */
typedef struct declared {
    const char *name;
    int length;
    sbi_onnx_kind kind;
    bool required;
} declared;

static bool next_declared(const char **text, declared *word) {
    static const char letters[] = " fistgFIS"; /* by sbi_onnx_kind */
    if (!*text || !*(*text += strspn(*text, " "))) {
        return false;
    }
    const char *colon = strchr(*text, ':');
    *word = (declared){*text, (int)(colon - *text),
                       (sbi_onnx_kind)(strchr(letters, colon[1]) - letters), colon[2] == '!'};
    *text = colon + 2 + word->required;
    return true;
}

static bool is_named(const declared *word, const char *name) {
    return strncmp(word->name, name, (size_t)word->length) == 0 && !name[word->length];
}

static sb_status check_attribute(const sbi_operator *op, const sbi_onnx_node *node,
                                 const sbi_onnx_attribute *attribute) {
    static const char *const kinds[] = {"",        "a float", "an integer", "a string", "a tensor",
                                        "a graph", "floats",  "integers",   "strings"};
    if (sbi_attribute(node, attribute->name) != attribute) {
        return SBI_FAIL(SB_ERROR_FORMAT, "attribute '%s' is given twice", attribute->name);
    }
    declared word;
    for (const char *text = op->attributes; next_declared(&text, &word);) {
        if (is_named(&word, attribute->name)) {
            return word.kind == attribute->kind
                       ? SB_OK
                       : SBI_FAIL(SB_ERROR_FORMAT, "attribute '%s' holds %s, but must hold %s",
                                  attribute->name, kinds[attribute->kind], kinds[word.kind]);
        }
    }
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "attribute '%s' is not supported at opset %" PRId64,
                    SBI_SHOWN(attribute->name), node->opset);
}

static sb_status check_attributes(const sbi_operator *op, const sbi_onnx_node *node) {
    for (size_t i = 0; i < node->attribute_count; i++) {
        SBI_TRY(check_attribute(op, node, &node->attributes[i]));
    }
    declared word;
    for (const char *text = op->attributes; next_declared(&text, &word);) {
        bool is_settled = !word.required;
        for (size_t i = 0; i < node->attribute_count && !is_settled; i++) {
            is_settled = is_named(&word, node->attributes[i].name);
        }
        if (!is_settled) {
            return SBI_FAIL(SB_ERROR_FORMAT, "attribute '%.*s' is missing", word.length, word.name);
        }
    }
    return SB_OK;
}

sb_status sbi_check_node(const sbi_operator *op, const sbi_onnx_node *node) {
    const size_t least = (size_t)op->least_inputs, count = node->input_count;
    if (count < least || count > (size_t)op->most_inputs) {
        return SBI_FAIL(SB_ERROR_FORMAT, "it has %zu inputs, but takes at %s %d", count,
                        count < least ? "least" : "most",
                        count < least ? op->least_inputs : op->most_inputs);
    }
    for (size_t i = 0; i < (op->most_inputs == SBI_ANY_NUMBER ? count : least); i++) {
        if (!*node->inputs[i]) {
            return SBI_FAIL(SB_ERROR_FORMAT, "input %zu is left out, but is required", i);
        }
    }
    if (node->output_count > (size_t)op->most_outputs) {
        return SBI_FAIL(SB_ERROR_FORMAT, "it has %zu outputs, but gives at most %d",
                        node->output_count, op->most_outputs);
    }
    SBI_TRY(check_attributes(op, node));
    return op->check(op, node);
}
