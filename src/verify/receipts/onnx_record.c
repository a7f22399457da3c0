/* The receipt of an ONNX run. */
#include <string.h>

#include "base/error.h"
#include "base/options.h"
#include "formats/utf8.h"
#include "verify/feeds.h"
#include "verify/receipts/receipt.h"

/* The least that a node's record and a tensor's take in the file, besides their names. */
enum {
    NODE_BYTES = 40,
    TENSOR_BYTES = 112
};

typedef struct tracer {
    sb_context *context;
    json_t *nodes;
    uint64_t bytes; /* the least that they will take in the file */
} tracer;

sb_status sbi_receipt_onnx_model(json_t **out, const sb_onnx_model *model) {
    const sb_onnx_file_info *own = sb_onnx_file(model, 0), *file;
    *out = NULL;
    if (!own || !*own->digest) {
        return SBI_FAIL(SB_ERROR_VALUE, "a receipt needs a model loaded with the option `digests`");
    }
    json_t *files = json_object();
    for (size_t i = 1; files && (file = sb_onnx_file(model, i)); i++) {
        if (file->name[sbi_utf8_valid_size(file->name, strlen(file->name))]) {
            json_decref(files);
            return SBI_FAIL(SB_ERROR_FORMAT, "the name of the model's file %zu is not UTF-8", i);
        }
        files = sbi_receipt_put(files, file->name, json_string(file->digest));
    }
    *out = json_pack("{ss so}", "digest", own->digest, "files", files);
    return *out ? SB_OK : SBI_RECEIPT_NO_MEMORY();
}

sb_status sbi_receipt_add_tensor(sb_context *context, json_t *list, const char *name,
                                 const sb_tensor *tensor) {
    char digest[SB_DIGEST_SIZE];
    SBI_TRY(sb_digest(context, tensor, digest));
    json_t *shape = json_array();
    for (int axis = 0; axis < sb_tensor_ndim(tensor); axis++) {
        shape = sbi_receipt_push(shape, json_integer(sb_tensor_shape(tensor)[axis]));
    }
    json_t *entry =
        json_pack("{so ss so ss}", "name", sbi_receipt_name(name), "dtype",
                  sb_dtype_name(sb_tensor_dtype(tensor)), "shape", shape, "digest", digest);
    return json_array_append_new(list, entry) == 0 ? SB_OK : SBI_RECEIPT_NO_MEMORY();
}

/* Loops can make a trace of any length, so it is given up as soon as it could not be saved. */
static sb_status count_bytes(tracer *trace, const sb_onnx_step *step) {
    trace->bytes += strlen(step->name) + NODE_BYTES;
    for (size_t i = 0; i < step->output_count; i++) {
        trace->bytes += step->outputs[i] ? strlen(step->output_names[i]) + TENSOR_BYTES : 0;
    }
    return trace->bytes < SBI_RECEIPT_LIMIT
               ? SB_OK
               : SBI_FAIL(
                     SB_ERROR_VALUE,
                     "the run has too many nodes for a receipt to trace, in its limit of %d bytes",
                     SBI_RECEIPT_LIMIT);
}

static sb_status add_node(void *state, const sb_onnx_step *step) {
    tracer *trace = state;
    SBI_TRY(count_bytes(trace, step));
    json_t *node = json_pack("{so so s[]}", "name", sbi_receipt_name(step->name), "op",
                             sbi_receipt_name(step->op_type), "outputs");
    if (json_array_append_new(trace->nodes, node) != 0) {
        return SBI_RECEIPT_NO_MEMORY();
    }
    for (size_t i = 0; i < step->output_count; i++) {
        if (step->outputs[i]) {
            SBI_TRY(sbi_receipt_add_tensor(trace->context, json_object_get(node, "outputs"),
                                           step->output_names[i], step->outputs[i]));
        }
    }
    return SB_OK;
}

/* A new member of `root`, borrowed. */
static sb_status add_list(json_t **list, json_t *root, const char *key) {
    *list = json_array();
    return json_object_set_new(root, key, *list) == 0 ? SB_OK : SBI_RECEIPT_NO_MEMORY();
}

sb_status sbi_receipt_add_run(sb_context *context, json_t *root, sb_tensor **outputs,
                              const sb_onnx_model *model, const sb_onnx_feed *feeds, size_t count,
                              const sb_receipt_run_options *options) {
    json_t *list;
    tracer trace = {context};
    SBI_TRY(add_list(&list, root, "outputs"));
    SBI_TRY(options->trace ? add_list(&trace.nodes, root, "nodes") : SB_OK);
    const sb_onnx_run_options run = {.size = sizeof run,
                                     .seed = options->seed,
                                     .trace = options->trace ? add_node : NULL,
                                     .trace_state = &trace};
    SBI_TRY(sb_onnx_run(context, outputs, model, feeds, count, &run));
    for (size_t i = 0; i < sb_onnx_output_count(model); i++) {
        SBI_TRY(sbi_receipt_add_tensor(context, list, sb_onnx_output(model, i)->name, outputs[i]));
    }
    return SB_OK;
}

static sb_status add_inputs(sb_context *context, json_t *root, const sb_receipt_input *inputs,
                            const sbi_feeds *feeds) {
    json_t *list;
    SBI_TRY(add_list(&list, root, "inputs"));
    for (size_t i = 0; i < feeds->count; i++) {
        SBI_TRY(sbi_receipt_add_tensor(context, list, inputs[i].name, feeds->list[i].tensor));
        if (inputs[i].file && json_object_set_new(json_array_get(list, i), "file",
                                                  sbi_receipt_name(inputs[i].file)) != 0) {
            return SBI_RECEIPT_NO_MEMORY();
        }
    }
    return SB_OK;
}

static sb_status begin(json_t **root, const sb_onnx_model *model,
                       const sb_receipt_run_options *options) {
    json_t *described;
    SBI_TRY(sbi_receipt_onnx_model(&described, model));
    if (options->model_path) {
        described = sbi_receipt_put(described, "name", sbi_receipt_name(options->model_path));
    }
    *root = sbi_receipt_put(sbi_receipt_begin("onnx"), "model", described);
    *root = sbi_receipt_put(*root, "seed", sbi_receipt_seed(options->seed));
    return *root ? SB_OK : SBI_RECEIPT_NO_MEMORY();
}

static sb_status record(sb_context *context, sb_receipt **out, sb_tensor **outputs,
                        const sb_onnx_model *model, const sb_receipt_input *inputs,
                        const sbi_feeds *feeds, const sb_receipt_run_options *options) {
    sb_receipt_run_options given = {0};
    SBI_TRY(sbi_options_read(&given, sizeof given, SBI_SIZE_THROUGH(sb_receipt_run_options, trace),
                             options));
    json_t *root;
    SBI_TRY(begin(&root, model, &given));
    SBI_TRY(sbi_receipt_wrap(out, root));
    SBI_TRY(add_inputs(context, root, inputs, feeds));
    return sbi_receipt_add_run(context, root, outputs, model, feeds->list, feeds->count, &given);
}

sb_status sb_receipt_run(sb_context *context, sb_receipt **out, sb_tensor **outputs,
                         const sb_onnx_model *model, const sb_receipt_input *inputs,
                         size_t input_count, const sb_receipt_run_options *options) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(model);
    SBI_REQUIRE(outputs);
    for (size_t i = 0; i < sb_onnx_output_count(model); i++) {
        outputs[i] = NULL;
    }
    if (input_count > 0) {
        SBI_REQUIRE(inputs);
    }
    sbi_feeds feeds = {0};
    sb_status status = sbi_feeds_open(context, &feeds, model, inputs, input_count);
    if (status == SB_OK) {
        status = record(context, out, outputs, model, inputs, &feeds, options);
    }
    sbi_feeds_close(&feeds);
    if (status != SB_OK) {
        sb_receipt_destroy(*out);
        *out = NULL;
        for (size_t i = 0; i < sb_onnx_output_count(model); i++) {
            sb_tensor_release(outputs[i]);
            outputs[i] = NULL;
        }
    }
    return status;
}
