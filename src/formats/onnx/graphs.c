#include "formats/onnx/graphs.h"

#include <string.h>

#include "base/error.h"
#include "formats/onnx/functions.h"
#include "formats/onnx/sequences.h"
#include "formats/onnx/tensors.h"
#include "formats/shown.h"

/* The memory that the model has taken so far. */
static uint64_t bytes_made(const sbi_onnx_reader *reader) {
    return reader->store->arena.taken + reader->tensor_bytes;
}

static sb_status read_names(sbi_onnx_reader *reader, const sbi_expansion *in,
                            const char *const **out, char *const *names, size_t count) {
    const char **list;
    SBI_ARENA_NEW(&reader->store->arena, list, count);
    for (size_t i = 0; i < count; i++) {
        SBI_TRY(sbi_onnx_read_name(reader, in, &list[i], names[i]));
    }
    *out = list;
    return SB_OK;
}

static sb_status descend(sbi_onnx_reader *reader) {
    return ++reader->depth <= SBI_ONNX_DEPTH
               ? SB_OK
               : SBI_FAIL(SB_ERROR_FORMAT,
                          "subgraphs and calls of functions nest more than %d deep",
                          SBI_ONNX_DEPTH);
}

static sb_status read_graph(sbi_onnx_reader *reader, const sbi_expansion *in, sbi_onnx_graph *out,
                            const Sbi__Pb__Graph *from);

static sb_status read_subgraph(sbi_onnx_reader *reader, const sbi_expansion *in,
                               sbi_onnx_attribute *out, ProtobufCBinaryData bytes) {
    sbi_onnx_graph *graph;
    SBI_ARENA_NEW(&reader->store->arena, graph, 1);
    out->graph = graph;
    SBI_TRY(descend(reader));
    sb_status status = SB_OK;
    Sbi__Pb__Graph *from =
        sbi_onnx_unpack(&sbi__pb__graph__descriptor, bytes.data, bytes.len, &status);
    status = from ? read_graph(reader, in, graph, from) : status;
    sbi__pb__graph__free_unpacked(from, NULL);
    reader->depth--;
    return status;
}

static sb_status read_string(sbi_arena *arena, const char **out, ProtobufCBinaryData bytes) {
    char *text;
    SBI_ARENA_NEW(arena, text, bytes.len + 1);
    *out = bytes.len ? memcpy(text, bytes.data, bytes.len) : text;
    return SB_OK;
}

static sb_status read_strings(sbi_arena *arena, sbi_onnx_attribute *out,
                              const Sbi__Pb__Attribute *from) {
    const char **strings;
    SBI_ARENA_NEW(arena, strings, from->n_strings);
    out->strings = strings;
    for (; out->count < from->n_strings; out->count++) {
        SBI_TRY(read_string(arena, &strings[out->count], from->strings[out->count]));
    }
    return SB_OK;
}

static sb_status read_content(sbi_onnx_reader *reader, const sbi_expansion *in,
                              sbi_onnx_attribute *out, const Sbi__Pb__Attribute *from) {
    sbi_arena *arena = &reader->store->arena;
    switch (from->kind) {
    case SBI_ONNX_FLOAT:
    case SBI_ONNX_INT:
        out->f = from->f;
        out->i = from->i;
        return SB_OK;
    case SBI_ONNX_STRING: return read_string(arena, &out->s, from->s);
    case SBI_ONNX_TENSOR:
        SBI_TRY(sbi_onnx_check_single(from->n_tensor, "tensor", from->name));
        return from->n_tensor ? sbi_onnx_read_tensor(reader, &out->tensor, from->tensor[0], NULL)
                              : SBI_FAIL(SB_ERROR_FORMAT, "attribute '%s' lacks its tensor",
                                         SBI_SHOWN(out->name));
    case SBI_ONNX_GRAPH: return read_subgraph(reader, in, out, from->graph);
    case SBI_ONNX_FLOATS:
        out->count = from->n_floats;
        out->floats = sbi_arena_copy(arena, from->floats, out->count, sizeof(float));
        return out->floats ? SB_OK : SB_ERROR_MEMORY;
    case SBI_ONNX_INTS:
        out->count = from->n_ints;
        out->ints = sbi_arena_copy(arena, from->ints, out->count, sizeof(int64_t));
        return out->ints ? SB_OK : SB_ERROR_MEMORY;
    case SBI_ONNX_STRINGS: return read_strings(arena, out, from);
    default:
        sbi_set_error("sparse tensors, types, and lists of tensors or graphs are not supported");
        return sbi_onnx_refuse(reader, "attribute", out->name);
    }
}

/* Leaves the name NULL for a reference that neither the call nor the function settles. */
static sb_status read_attribute(sbi_onnx_reader *reader, const sbi_expansion *in,
                                sbi_onnx_attribute *out, const Sbi__Pb__Attribute *from) {
    const char *name, *wanted = sbi_or_empty(from->reference);
    SBI_TRY(sbi_onnx_text(reader->store, &name, from->name));
    if (in && *wanted) {
        const uint64_t candidates = in->call->attribute_count + in->function->n_defaults;
        SBI_TRY(sbi_onnx_spend(reader, candidates * strlen(wanted)));
        for (size_t i = 0; i < in->call->attribute_count; i++) {
            if (strcmp(in->call->attributes[i].name, wanted) == 0) {
                *out = in->call->attributes[i];
                out->name = name;
                sb_tensor_retain(out->tensor);
                return sbi_onnx_spend(reader, out->bytes);
            }
        }
        from = NULL;
        for (size_t i = 0; i < in->function->n_defaults && !from; i++) {
            const Sbi__Pb__Attribute *each = in->function->defaults[i];
            from = strcmp(sbi_or_empty(each->name), wanted) == 0 ? each : NULL;
        }
        if (!from) {
            return SB_OK;
        }
        SBI_TRY(sbi_onnx_spend(reader, protobuf_c_message_get_packed_size(&from->base)));
    }
    out->name = name;
    out->kind = (sbi_onnx_kind)from->kind;
    const uint64_t before = bytes_made(reader) + reader->expanded;
    SBI_TRY(read_content(reader, in, out, from));
    out->bytes = bytes_made(reader) + reader->expanded - before;
    return SB_OK;
}

static sb_status read_node(sbi_onnx_reader *reader, const sbi_expansion *in, sbi_onnx_node *out,
                           const Sbi__Pb__Node *from) {
    *out = (sbi_onnx_node){.input_count = from->n_inputs, .output_count = from->n_outputs};
    SBI_TRY(sbi_onnx_text(reader->store, &out->name, from->name));
    SBI_TRY(sbi_onnx_text(reader->store, &out->op_type, from->op_type));
    SBI_TRY(sbi_onnx_text(reader->store, &out->domain, sbi_onnx_domain(from->domain)));
    out->opset = sbi_onnx_opset_in(reader, in, out->domain);
    SBI_TRY(read_names(reader, in, &out->inputs, from->inputs, from->n_inputs));
    SBI_TRY(read_names(reader, in, &out->outputs, from->outputs, from->n_outputs));
    sbi_onnx_attribute *attributes;
    SBI_ARENA_NEW(&reader->store->arena, attributes, from->n_attributes);
    out->attributes = attributes;
    const bool is_constant = strcmp(out->op_type, "Constant") == 0 && !*out->domain;
    for (size_t i = 0; i < from->n_attributes; i++) {
        sbi_onnx_attribute *next = &attributes[out->attribute_count];
        SBI_TRY(sbi_onnx_own(reader->store, &next->tensor, is_constant));
        SBI_TRY(read_attribute(reader, in, next, from->attributes[i]));
        out->attribute_count += next->name != NULL;
    }
    return SB_OK;
}

static sb_status read_nodes(sbi_onnx_reader *reader, const sbi_expansion *in, sbi_bytes *nodes,
                            const ProtobufCBinaryData *list, size_t count);

static sb_status add_node(sbi_onnx_reader *reader, const sbi_expansion *in, sbi_bytes *nodes,
                          const Sbi__Pb__Node *from, uint64_t packed_size) {
    sbi_onnx_node node;
    const uint64_t before = bytes_made(reader);
    SBI_TRY(read_node(reader, in, &node, from));
    if (in) {
        const uint64_t made = bytes_made(reader) - before;
        const uint64_t lookup = (uint64_t)in->function->n_opsets * (1 + strlen(node.domain));
        SBI_TRY(sbi_onnx_spend(reader, (made > packed_size ? made : packed_size) + lookup));
    }
    const Sbi__Pb__Function *function = sbi_onnx_function(reader, from);
    if (!function) {
        return sbi_bytes_append(nodes, &node, sizeof node);
    }
    SBI_TRY(descend(reader));
    sbi_expansion e = {function, &node, ++reader->call_count};
    sb_status status = sbi_onnx_bind(reader, &e, nodes);
    if (status == SB_OK) {
        status = read_nodes(reader, &e, nodes, e.function->nodes, e.function->n_nodes);
    }
    sbi_names_clear(&e.arguments, NULL);
    reader->depth--;
    return status;
}

static sb_status read_nodes(sbi_onnx_reader *reader, const sbi_expansion *in, sbi_bytes *nodes,
                            const ProtobufCBinaryData *list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (++reader->node_count > SBI_ONNX_NODES) {
            return SBI_FAIL(SB_ERROR_FORMAT, "it has more than %d nodes", SBI_ONNX_NODES);
        }
        sb_status status = SB_OK;
        Sbi__Pb__Node *from =
            sbi_onnx_unpack(&sbi__pb__node__descriptor, list[i].data, list[i].len, &status);
        status = from ? add_node(reader, in, nodes, from, list[i].len) : status;
        sbi__pb__node__free_unpacked(from, NULL);
        SBI_TRY(status);
    }
    return SB_OK;
}

static sb_status read_values(sbi_onnx_reader *reader, const sbi_expansion *in,
                             const sb_onnx_value **out, Sbi__Pb__Value *const *from, size_t count,
                             const sbi_onnx_graph *graph) {
    sb_onnx_value *values;
    SBI_ARENA_NEW(&reader->store->arena, values, count);
    *out = values;
    for (size_t i = 0; i < count; i++) {
        SBI_TRY(sbi_onnx_read_name(reader, in, &values[i].name, from[i]->name));
        SBI_TRY(sbi_onnx_read_type(reader, &values[i], from[i], graph));
    }
    return SB_OK;
}

static sb_status read_graph(sbi_onnx_reader *reader, const sbi_expansion *in, sbi_onnx_graph *out,
                            const Sbi__Pb__Graph *from) {
    sbi_onnx_store *store = reader->store;
    *out = (sbi_onnx_graph){.input_count = from->n_inputs,
                            .output_count = from->n_outputs,
                            .initializer_count = from->n_initializers};
    SBI_TRY(read_values(reader, in, &out->inputs, from->inputs, from->n_inputs, NULL));
    if (from->n_sparse_initializers > 0) {
        sbi_set_error("sparse initializers are not supported");
        SBI_TRY(sbi_onnx_refuse(reader, "graph", from->name));
    }
    SBI_ARENA_NEW(&store->arena, out->initializers, from->n_initializers);
    for (size_t i = 0; i < from->n_initializers; i++) {
        sbi_onnx_initializer *each = &out->initializers[i];
        SBI_TRY(sbi_onnx_read_name(reader, in, &each->name, from->initializers[i]->name));
        SBI_TRY(sbi_onnx_own(store, &each->tensor, true));
        SBI_TRY(sbi_onnx_read_tensor(reader, &each->tensor, from->initializers[i], NULL));
    }
    sbi_bytes nodes = {0};
    sb_status status = read_nodes(reader, in, &nodes, from->nodes, from->n_nodes);
    if (status == SB_OK) {
        out->node_count = nodes.size / sizeof *out->nodes;
        status =
            sbi_onnx_join_sequences(&store->arena, (sbi_onnx_node *)nodes.data, &out->node_count);
        out->nodes = sbi_arena_copy(&store->arena, nodes.data, nodes.size, 1);
    }
    sbi_bytes_free(&nodes);
    SBI_TRY(status);
    return out->nodes ? read_values(reader, in, &out->outputs, from->outputs, from->n_outputs, out)
                      : SB_ERROR_MEMORY;
}

sb_status sbi_onnx_read_graph(sbi_onnx_reader *reader, sbi_onnx_graph *out,
                              const Sbi__Pb__Graph *from) {
    return read_graph(reader, NULL, out, from);
}
