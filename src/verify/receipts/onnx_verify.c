/* Finding an ONNX receipt's model and inputs, running it again, and comparing. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "formats/names.h"
#include "verify/feeds.h"
#include "verify/receipts/receipt.h"

/* One verification, and what it holds until it ends. */
typedef struct check {
    sb_context *context;
    sb_verdict *verdict;
    const sb_receipt *receipt;
    const sb_verify_options *options;
    const sb_onnx_model *model;
    char where[SBI_PATH_SIZE]; /* the model, for messages */
    sb_onnx_model *loaded;
    json_t *found;   /* the members of the receipt as they are computed here */
    sbi_names given; /* of sb_receipt_input: the options' */
    sbi_names paths;
    sbi_bytes inputs; /* sb_receipt_input, in the receipt's order */
    sbi_feeds feeds;
    sb_tensor **outputs;
} check;

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static const json_t *claimed(const check *c, const char *key) {
    return json_object_get(c->receipt->root, key);
}

static sb_status open_model(check *c) {
    c->model = c->options->onnx;
    const char *path = c->options->model_path;
    snprintf(c->where, sizeof c->where, "%s", path ? path : "the model");
    if (c->model) {
        return SB_OK;
    }
    const json_t *name = json_object_get(claimed(c, "model"), "name");
    if (!path && !sbi_receipt_locate(c->where, c->receipt, name, false)) {
        return SBI_FAIL(SB_ERROR_IO,
                        "the receipt's model, %s, is no file here; say where it is (--model)",
                        name ? sbi_json_show(name).text : "which has no name");
    }
    const sb_onnx_options options = {
        .size = sizeof options, .node_by_node = claimed(c, "nodes") != NULL, .digests = true};
    SBI_TRY(sb_onnx_load(c->context, &c->loaded, path ? path : c->where, &options));
    c->model = c->loaded;
    return SB_OK;
}

static bool same_model(const check *c) {
    const json_t *theirs = claimed(c, "model");
    if (strcmp(text_of(theirs, "digest"), text_of(c->found, "digest")) != 0) {
        sbi_verdict_set(c->verdict, SB_DIFFERENCE_MODEL, -1,
                        "the model differs: the receipt has %s, but %.400s has %s",
                        text_of(theirs, "digest"), c->where, text_of(c->found, "digest"));
        return false;
    }
    return sbi_verdict_on_files(c->verdict, json_object_get(theirs, "files"),
                                json_object_get(c->found, "files"), c->where);
}

/* `paths` gets each input's name, with the path that was found for it or NULL. */
static sb_status find_input(check *c, const json_t *entry) {
    sb_receipt_input input = {text_of(entry, "name")};
    if (!sbi_feeds_declared(c->model, input.name) || sbi_names_find(&c->paths, input.name)) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the receipt's input '%.200s' is repeated, or is not one of the model's",
                        input.name);
    }
    SBI_TRY(sbi_names_add(&c->paths, input.name, NULL));
    const sbi_named *given = sbi_names_find(&c->given, input.name);
    if (given) {
        return sbi_bytes_append(&c->inputs, given->value, sizeof input);
    }
    if (c->options->reads_no_file) {
        return SBI_FAIL(SB_ERROR_VALUE, "the receipt's input '%.200s' must be given", input.name);
    }
    char path[SBI_PATH_SIZE];
    if (!sbi_receipt_locate(path, c->receipt, json_object_get(entry, "file"), false)) {
        return SBI_FAIL(
            SB_ERROR_IO,
            "the receipt's input '%.200s', from '%.300s', is no file here; say where it "
            "is (NAME=FILE)",
            input.name, text_of(entry, "file"));
    }
    input.file = sbi_names_find(&c->paths, input.name)->value = sbi_copy_string(path);
    return input.file ? sbi_bytes_append(&c->inputs, &input, sizeof input) : SB_ERROR_MEMORY;
}

static sb_status index_given_inputs(check *c, sbi_names *recorded) {
    const json_t *entries = claimed(c, "inputs");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *name = text_of(json_array_get(entries, i), "name");
        SBI_TRY(sbi_names_find(recorded, name) ? SB_OK : sbi_names_add(recorded, name, NULL));
    }
    for (size_t i = 0; i < c->options->input_count; i++) {
        const sb_receipt_input *input = &c->options->inputs[i];
        const bool repeats = sbi_names_find(&c->given, input->name);
        if (repeats || !sbi_names_find(recorded, input->name)) {
            return SBI_FAIL(SB_ERROR_VALUE, "the input '%.200s' is %s", input->name,
                            repeats ? "given twice" : "not one of the receipt's");
        }
        SBI_TRY(sbi_names_add(&c->given, input->name, (void *)input));
    }
    return SB_OK;
}

static sb_status open_inputs(check *c) {
    const json_t *entries = claimed(c, "inputs");
    const size_t count = json_array_size(entries);
    sbi_names recorded = {0};
    const sb_status status = index_given_inputs(c, &recorded);
    sbi_names_clear(&recorded, NULL);
    SBI_TRY(status);
    for (size_t i = 0; i < count; i++) {
        SBI_TRY(find_input(c, json_array_get(entries, i)));
    }
    SBI_TRY(sbi_feeds_open(c->context, &c->feeds, c->model, (void *)c->inputs.data, count));
    json_t *list = json_array();
    if (json_object_set_new(c->found, "inputs", list) != 0) {
        return SBI_RECEIPT_NO_MEMORY();
    }
    for (size_t i = 0; i < count; i++) {
        const sb_onnx_feed *feed = &c->feeds.list[i];
        SBI_TRY(sbi_receipt_add_tensor(c->context, list, feed->name, feed->tensor));
        /* Where an input lay is no claim about it. */
        const json_t *file = json_object_get(json_array_get(entries, i), "file");
        if (file && json_object_set_new(json_array_get(list, i), "file", json_deep_copy(file))) {
            return SBI_RECEIPT_NO_MEMORY();
        }
    }
    return SB_OK;
}

typedef struct phrase {
    char text[400];
} phrase;

static phrase describe_tensor(const json_t *tensor) {
    phrase words = {"nothing"};
    if (tensor) {
        snprintf(words.text, sizeof words.text, "'%.100s' %.16s %s %s", text_of(tensor, "name"),
                 text_of(tensor, "dtype"), sbi_json_show(json_object_get(tensor, "shape")).text,
                 text_of(tensor, "digest"));
    }
    return words;
}

static bool same_tensors(const check *c, const char *key, sb_difference difference) {
    const json_t *theirs = claimed(c, key), *ours = json_object_get(c->found, key);
    const int64_t at = sbi_verdict_first_change(theirs, ours);
    if (at >= 0) {
        sbi_verdict_set(c->verdict, difference, at,
                        "%s %" PRId64 " differs: the receipt has %s, but here it is %s",
                        sb_difference_name(difference), at,
                        describe_tensor(json_array_get(theirs, (size_t)at)).text,
                        describe_tensor(json_array_get(ours, (size_t)at)).text);
    }
    return at < 0;
}

static bool same_nodes(const check *c) {
    const json_t *list = json_object_get(c->found, "nodes");
    const int64_t at = sbi_verdict_first_change(claimed(c, "nodes"), list);
    if (at < 0) {
        return true;
    }
    const json_t *theirs = json_array_get(claimed(c, "nodes"), (size_t)at);
    const json_t *ours = json_array_get(list, (size_t)at), *named = ours ? ours : theirs;
    const json_t *their_outputs = json_object_get(theirs, "outputs");
    const json_t *our_outputs = json_object_get(ours, "outputs");
    const int64_t output = sbi_verdict_first_change(their_outputs, our_outputs);
    char detail[2 * sizeof(phrase) + 64] = "the receipt has another name or operator";
    if (output >= 0) {
        snprintf(detail, sizeof detail, "the receipt has %s, but here it gives %s",
                 describe_tensor(json_array_get(their_outputs, (size_t)output)).text,
                 describe_tensor(json_array_get(our_outputs, (size_t)output)).text);
    }
    sbi_verdict_set(c->verdict, SB_DIFFERENCE_NODE, at,
                    "node %" PRId64 ", %.40s '%.100s', is the first that differs: %s", at,
                    text_of(named, "op"), text_of(named, "name"), detail);
    return false;
}

static sb_status run_again(check *c) {
    const uint64_t bytes = (uint64_t)sb_onnx_output_count(c->model) * sizeof(sb_tensor *);
    c->outputs = sbi_alloc(bytes);
    if (!c->outputs) {
        return SB_ERROR_MEMORY;
    }
    memset(c->outputs, 0, (size_t)bytes);
    sb_receipt_run_options options = {.trace = claimed(c, "nodes") != NULL};
    sbi_receipt_read_seed(claimed(c, "seed"), &options.seed);
    return sbi_receipt_add_run(c->context, c->found, c->outputs, c->model, c->feeds.list,
                               c->feeds.count, &options);
}

/* The files that came with a receipt may be named like the verifier's own. */
static void agree(const check *c) {
    sbi_verdict_set(c->verdict, SB_DIFFERENCE_NONE, -1,
                    "%s, whose SHA-256 is %s, gives the same bits in every output%s",
                    sbi_verdict_where("%s", c->where).text, text_of(c->found, "digest"),
                    claimed(c, "nodes") ? " and at every node" : "");
    const sb_receipt_input *inputs = (const void *)c->inputs.data;
    const char *joint = ", from ";
    for (size_t i = 0; i < c->feeds.count; i++) {
        if (!inputs[i].tensor) {
            sbi_verdict_note(c->verdict, joint,
                             sbi_verdict_where("%s=%s", inputs[i].name, inputs[i].file).text);
            joint = ", ";
        }
    }
}

static sb_status verify(check *c) {
    SBI_TRY(open_model(c));
    SBI_TRY(sbi_receipt_onnx_model(&c->found, c->model));
    if (!same_model(c)) {
        return SB_OK;
    }
    SBI_TRY(open_inputs(c));
    if (!same_tensors(c, "inputs", SB_DIFFERENCE_INPUT)) {
        return SB_OK;
    }
    SBI_TRY(run_again(c));
    if (same_nodes(c) && same_tensors(c, "outputs", SB_DIFFERENCE_OUTPUT)) {
        agree(c);
    }
    return SB_OK;
}

sb_status sbi_receipt_verify_onnx(sb_context *context, sb_verdict *verdict,
                                  const sb_receipt *receipt, const sb_verify_options *options) {
    check c = {context, verdict, receipt, options};
    const sb_status status = verify(&c);
    for (size_t i = 0; c.outputs && i < sb_onnx_output_count(c.model); i++) {
        sb_tensor_release(c.outputs[i]);
    }
    sbi_free(c.outputs);
    sbi_feeds_close(&c.feeds);
    sbi_bytes_free(&c.inputs);
    sbi_names_clear(&c.given, NULL);
    sbi_names_clear(&c.paths, sbi_free);
    json_decref(c.found);
    sb_onnx_destroy(c.loaded);
    return status;
}
