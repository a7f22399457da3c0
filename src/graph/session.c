/* Loading a model, and what it says of itself. */
#include "graph/session.h"

#include <string.h>

#include "base/memory.h"
#include "base/options.h"
#include "formats/input.h"
#include "formats/shown.h"
#include "graph/build.h"
#include "graph/doubles.h"
#include "graph/optimise.h"
#include "graph/schedule.h"

static sb_status list_inputs(sb_onnx_model *model, bool required) {
    const sbi_onnx_graph *graph = &model->file.graph;
    for (size_t i = 0; i < graph->input_count; i++) {
        const sbi_plan_value *value = &model->plan.values[model->plan.main.inputs.at[i]];
        const sb_onnx_value *input = &graph->inputs[i];
        if (required ? value->constant != NULL : !value->may_be_fed) {
            continue;
        }
        if (!input->has_dtype) {
            return SBI_FAIL(SB_ERROR_FORMAT, "input '%s' has no type", SBI_SHOWN(input->name));
        }
        model->inputs[model->input_count++] = input;
        SBI_TRY(sbi_names_add(&model->input_names, input->name, (void *)input));
    }
    return SB_OK;
}

static sb_status list_values(sb_onnx_model *model) {
    const sbi_onnx_graph *graph = &model->file.graph;
    SBI_ARENA_NEW(&model->plan.arena, model->inputs, graph->input_count);
    SBI_TRY(list_inputs(model, true));
    model->required_count = model->input_count;
    SBI_TRY(list_inputs(model, false));
    for (size_t i = 0; i < graph->output_count; i++) {
        const sb_onnx_value *output = &graph->outputs[i];
        if (!sbi_names_find(&model->output_names, output->name)) {
            SBI_TRY(sbi_names_add(&model->output_names, output->name, (void *)output));
        }
    }
    return SB_OK;
}

static sb_status prepare(sb_onnx_model *model, const sbi_call *call) {
    SBI_TRY(sbi_plan_build(&model->plan, &model->file));
    SBI_TRY(sbi_check_doubles(&model->plan, &model->file.graph));
    SBI_TRY(list_values(model));
    model->file.info.is_random = model->plan.random_count > 0;
    if (!model->node_by_node) {
        sbi_plan_lift_constants(&model->plan, &model->plan.main);
        sbi_onnx_release_weights(&model->file);
        SBI_TRY(sbi_plan_fold(&model->plan, call));
        SBI_TRY(sbi_plan_prune(&model->plan));
        SBI_TRY(sbi_plan_fuse(&model->plan, call));
    }
    return sbi_plan_finish(&model->plan, call);
}

static sb_status load(sb_context *context, sb_onnx_model **out, const char *path, const void *bytes,
                      size_t size, const sb_onnx_options *given) {
    sb_onnx_options options = {sizeof options};
    SBI_TRY(sbi_options_read(&options, sizeof options, SBI_SIZE_THROUGH(sb_onnx_options, digests),
                             given));
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    sb_onnx_model *model = sbi_alloc(sizeof *model);
    if (!model) {
        return SB_ERROR_MEMORY;
    }
    *model = (sb_onnx_model){
        .device = call.exec.device, .isa = call.exec.isa, .node_by_node = options.node_by_node};
    sb_status status = sbi_onnx_read(context, &model->file, path, bytes, size, &options);
    if (status == SB_OK) {
        status = prepare(model, &call);
    }
    if (status == SB_OK) {
        *out = model;
    } else {
        sb_onnx_destroy(model);
    }
    return path ? sbi_name_file(status, path) : status;
}

sb_status sb_onnx_load(sb_context *context, sb_onnx_model **out, const char *path,
                       const sb_onnx_options *options) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(path);
    return load(context, out, path, NULL, 0, options);
}

sb_status sb_onnx_load_bytes(sb_context *context, sb_onnx_model **out, const void *bytes,
                             size_t size, const sb_onnx_options *options) {
    SBI_REQUIRE(out);
    *out = NULL;
    if (size > 0) {
        SBI_REQUIRE(bytes);
    }
    return load(context, out, NULL, bytes, size, options);
}

void sb_onnx_destroy(sb_onnx_model *model) {
    if (model) {
        sbi_names_clear(&model->input_names, NULL);
        sbi_names_clear(&model->output_names, NULL);
        sbi_plan_free(&model->plan);
        sbi_onnx_free(&model->file);
        sbi_free(model);
    }
}

const sb_onnx_info *sb_onnx_get_info(const sb_onnx_model *model) {
    return &model->file.info;
}

size_t sb_onnx_input_count(const sb_onnx_model *model) {
    return model->required_count;
}

size_t sb_onnx_output_count(const sb_onnx_model *model) {
    return model->file.graph.output_count;
}

const sb_onnx_value *sb_onnx_input(const sb_onnx_model *model, size_t index) {
    return index < model->required_count ? model->inputs[index] : NULL;
}

const sb_onnx_value *sb_onnx_output(const sb_onnx_model *model, size_t index) {
    return index < model->file.graph.output_count ? &model->file.graph.outputs[index] : NULL;
}

const sb_onnx_value *sb_onnx_optional_input(const sb_onnx_model *model, size_t index) {
    return index < model->input_count - model->required_count
               ? model->inputs[model->required_count + index]
               : NULL;
}

const char *sb_onnx_metadata_key(const sb_onnx_model *model, size_t index) {
    return index < model->file.property_count ? model->file.properties[index].key : NULL;
}

const char *sb_onnx_metadata(const sb_onnx_model *model, const char *key) {
    for (size_t i = model->file.property_count; key && i-- > 0;) {
        if (strcmp(model->file.properties[i].key, key) == 0) {
            return model->file.properties[i].value;
        }
    }
    return NULL;
}

const sb_onnx_file_info *sb_onnx_file(const sb_onnx_model *model, size_t index) {
    return index < model->file.file_count ? &model->file.files[index] : NULL;
}
