/* A whole model. */
#include "base/error.h"
#include "base/memory.h"
#include "cpu/cpu.h"
#include "formats/onnx/functions.h"
#include "formats/onnx/graphs.h"
#include "formats/onnx/outline.h"
#include "formats/onnx/tensors.h"
#include "formats/signatures.h"
#include "tensor/transfer.h"

static sb_status read_info(sbi_onnx_reader *reader, const Sbi__Pb__Model *from,
                           const Sbi__Pb__Graph *graph) {
    sbi_onnx_store *store = reader->store;
    sb_onnx_info *info = &reader->model->info;
    info->version = from->version;
    info->ir_version = from->ir_version;
    info->opset = sbi_onnx_opset(reader, "");
    SBI_TRY(sbi_onnx_text(store, &info->producer_name, from->producer_name));
    SBI_TRY(sbi_onnx_text(store, &info->producer_version, from->producer_version));
    SBI_TRY(sbi_onnx_text(store, &info->domain, from->domain));
    SBI_TRY(sbi_onnx_text(store, &info->description, from->description));
    SBI_TRY(sbi_onnx_text(store, &info->graph_name, graph->name));
    SBI_TRY(sbi_onnx_text(store, &info->graph_description, graph->description));
    sbi_onnx_property *properties;
    SBI_ARENA_NEW(&store->arena, properties, from->n_properties);
    for (size_t i = 0; i < from->n_properties; i++) {
        SBI_TRY(sbi_onnx_text(store, &properties[i].key, from->properties[i]->key));
        SBI_TRY(sbi_onnx_text(store, &properties[i].value, from->properties[i]->value));
    }
    reader->model->properties = properties;
    reader->model->property_count = from->n_properties;
    return SB_OK;
}

static sb_status read_initializers(sbi_onnx_reader *reader, const sbi_onnx_outline *outline) {
    sbi_onnx_graph *graph = &reader->model->graph;
    sbi_onnx_piece *pieces = (sbi_onnx_piece *)outline->pieces.data;
    graph->initializer_count = outline->pieces.size / sizeof *pieces;
    SBI_ARENA_NEW(&reader->store->arena, graph->initializers, graph->initializer_count);
    for (size_t i = 0; i < graph->initializer_count; i++) {
        sbi_onnx_initializer *each = &graph->initializers[i];
        SBI_TRY(sbi_exec_check(&reader->host.exec));
        SBI_TRY(sbi_onnx_own(reader->store, &each->tensor, true));
        sb_status status = SB_OK;
        Sbi__Pb__Tensor *from =
            sbi_onnx_unpack(&sbi__pb__tensor__descriptor, outline->tensors.data + pieces[i].start,
                            pieces[i].size, &status);
        if (from && (status = sbi_onnx_text(reader->store, &each->name, from->name)) == SB_OK) {
            status = sbi_onnx_read_tensor(reader, &each->tensor, from, &pieces[i].raw);
        }
        sbi__pb__tensor__free_unpacked(from, NULL);
        SBI_TRY(status);
    }
    return SB_OK;
}

static sb_status read_messages(sbi_onnx_reader *reader, const sbi_onnx_outline *outline,
                               const Sbi__Pb__Model *model, const Sbi__Pb__Graph *graph) {
    if (!outline->has_graph || model->n_opsets == 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "it is cut off, or is not an ONNX model: it has no %s",
                        outline->has_graph ? "opset" : "graph");
    }
    SBI_TRY(sbi_onnx_index(reader, model));
    SBI_TRY(read_info(reader, model, graph));
    SBI_TRY(sbi_onnx_read_graph(reader, &reader->model->graph, graph));
    return read_initializers(reader, outline);
}

static sb_status read_outline(sbi_onnx_reader *reader, sbi_onnx_outline *outline) {
    sb_status status = SB_OK;
    Sbi__Pb__Model *model = sbi_onnx_unpack(&sbi__pb__model__descriptor, outline->model.data,
                                            outline->model.size, &status);
    Sbi__Pb__Graph *graph = sbi_onnx_unpack(&sbi__pb__graph__descriptor, outline->graph.data,
                                            outline->graph.size, &status);
    sbi_bytes_free(&outline->graph);
    status = model && graph ? read_messages(reader, outline, model, graph) : status;
    sbi__pb__graph__free_unpacked(graph, NULL);
    sbi__pb__model__free_unpacked(model, NULL);
    return status;
}

static sb_status list_files(sbi_onnx_reader *reader, const sbi_onnx_source *source) {
    const sbi_names *others = &reader->externals.files;
    sb_onnx_file_info *files;
    SBI_ARENA_NEW(&reader->store->arena, files, 1 + (size_t)others->count);
    files[0] = (sb_onnx_file_info){"", source->size};
    if (source->hash) {
        sbi_sha256_finish(source->hash, files[0].digest);
    }
    for (int i = 0; i < others->count; i++) {
        files[1 + i] = *(const sb_onnx_file_info *)others->entries[i].value;
    }
    reader->model->files = files;
    reader->model->file_count = 1 + (size_t)others->count;
    return SB_OK;
}

static sb_status refuse_others(sbi_onnx_source *source) {
    char start[SBI_SIGNATURE_SIZE];
    const size_t size = source->size < sizeof start ? (size_t)source->size : sizeof start;
    SBI_TRY(sbi_onnx_source_read(source, start, size));
    SBI_TRY(sbi_refuse_known_file(start, size, "an ONNX model"));
    return sbi_onnx_source_seek(source, 0);
}

static sb_status read_source(sbi_onnx_reader *reader, sbi_onnx_source *source) {
    SBI_TRY(refuse_others(source));
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    source->hash = reader->externals.digests ? &hash : NULL;
    sbi_onnx_outline outline = {0};
    sb_status status = sbi_onnx_outline_read(&reader->host, &outline, source);
    if (status == SB_OK && (status = read_outline(reader, &outline)) == SB_OK) {
        status = list_files(reader, source);
    }
    sbi_onnx_outline_free(&outline);
    source->hash = NULL;
    return status;
}

sb_status sbi_onnx_read(sb_context *context, sbi_onnx_model *model, const char *path,
                        const void *bytes, size_t size, const sb_onnx_options *options) {
    *model = (sbi_onnx_model){0};
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    model->store = sbi_alloc(sizeof *model->store);
    if (!model->store) {
        return SB_ERROR_MEMORY;
    }
    *model->store = (sbi_onnx_store){0};
    sbi_onnx_source source = {.memory = bytes, .size = size};
    if (path) {
        SBI_TRY(sbi_onnx_source_open(&source, path));
    }
    sbi_onnx_reader reader = {sbi_call_on(&call, sbi_cpu_device()),
                              model,
                              model->store,
                              {model->store, path, options->data_folder, options->digests}};
    const sb_status status = read_source(&reader, &source);
    sbi_names_clear(&reader.opsets, NULL);
    sbi_names_clear(&reader.functions, NULL);
    sbi_names_clear(&reader.externals.files, NULL);
    sbi_names_clear(&reader.externals.uses, NULL);
    sbi_onnx_source_close(&source);
    return status;
}
