/* SameBits\OnnxModel. */
#include "methods.h"
#include "models.h"
#include "receipts.h"

METHOD(OnnxModel, load) {
    zend_string *path;
    PARSE("P", &path);
    SBI_PHP_TRY(sbi_php_load(return_value, sbi_php.onnx_model, SBI_PHP_ONNX, ZSTR_VAL(path)));
}

/* The tensors of one call, in one block of PHP's memory. */
typedef struct call {
    sb_context *context;
    const sbi_php_model *model;
    size_t feed_count, output_count;
    sb_onnx_feed *feeds;
    sb_receipt_input *inputs; /* the same, as a receipt takes them */
    sb_tensor **outputs, ***slots;
    sb_text *wanted;
    const char **names;
    char (*numbers)[24]; /* PHP turns a key such as "0" into an int */
} call;

static call begin(sb_context *context, const sbi_php_model *model, const HashTable *feeds,
                  size_t outputs) {
    call c = {.context = context, .model = model, .output_count = outputs};
    const size_t count = zend_hash_num_elements(feeds);
    c.feeds = ecalloc(1, count * (sizeof *c.feeds + sizeof *c.inputs + sizeof *c.numbers) +
                             outputs * (2 * sizeof(void *) + sizeof *c.wanted + sizeof *c.names));
    c.inputs = (sb_receipt_input *)(c.feeds + count);
    c.outputs = (sb_tensor **)(c.inputs + count);
    c.slots = (sb_tensor ***)(c.outputs + outputs);
    c.wanted = (sb_text *)(c.slots + outputs);
    c.names = (const char **)(c.wanted + outputs);
    c.numbers = (char(*)[24])(c.names + outputs);
    return c;
}

static sb_status end(call *c, sb_status status) {
    for (size_t i = 0; i < c->feed_count; i++) {
        sb_tensor_release((sb_tensor *)c->feeds[i].tensor);
    }
    for (size_t i = 0; i < c->output_count; i++) {
        sb_tensor_release(c->outputs[i]);
    }
    efree(c->feeds);
    return status;
}

/* NULL for a name that the model lacks, which the run then refuses. */
static const sb_dtype *declared_type(const sb_onnx_model *model, const char *name) {
    const sb_onnx_value *value;
    for (int optional = 0; optional < 2; optional++) {
        for (size_t i = 0; (value = (optional ? sb_onnx_optional_input : sb_onnx_input)(model, i));
             i++) {
            if (strcmp(value->name, name) == 0) {
                return &value->dtype;
            }
        }
    }
    return NULL;
}

static sb_status check_name(const char *name, size_t size) {
    return strlen(name) == size
               ? SB_OK
               : SBI_FAIL(SB_ERROR_VALUE, "the name '%.100s' goes on past a NUL", name);
}

static sb_status read_feeds(call *c, HashTable *feeds) {
    zend_ulong number;
    const zend_string *key;
    const zval *value;
    ZEND_HASH_FOREACH_KEY_VAL(feeds, number, key, value) {
        const size_t i = c->feed_count;
        const char *name = key ? ZSTR_VAL(key) : c->numbers[i];
        if (key) {
            SBI_TRY(check_name(name, ZSTR_LEN(key)));
        } else {
            snprintf(c->numbers[i], sizeof *c->numbers, ZEND_LONG_FMT, (zend_long)number);
        }
        const sb_dtype *dtype =
            Z_TYPE_P(value) == IS_OBJECT ? NULL : declared_type(c->model->files.onnx, name);
        sb_tensor *tensor;
        SBI_TRY(sbi_php_operand(c->context, &tensor, name, value, dtype));
        c->inputs[i] = (sb_receipt_input){name, tensor};
        c->feeds[c->feed_count++] = (sb_onnx_feed){name, tensor};
    }
    ZEND_HASH_FOREACH_END();
    return SB_OK;
}

/* `result` gets a Tensor under each name first, and they are filled after the run. */
static sb_status run(call *c, zval *result, HashTable *feeds, const HashTable *wanted,
                     uint64_t seed) {
    SBI_TRY(wanted ? sbi_php_texts("outputs", wanted, c->wanted) : SB_OK);
    array_init_size(result, (uint32_t)c->output_count);
    for (size_t i = 0; i < c->output_count; i++) {
        c->names[i] = wanted ? c->wanted[i].data : sb_onnx_output(c->model->files.onnx, i)->name;
        SBI_TRY(wanted ? check_name(c->names[i], c->wanted[i].size) : SB_OK);
        c->slots[i] = sbi_php_add_tensor(result, c->names[i]);
    }
    SBI_TRY(read_feeds(c, feeds));
    const sb_onnx_run_options options = {.size = sizeof options,
                                         .output_names = wanted ? c->names : NULL,
                                         .output_count = wanted ? c->output_count : 0,
                                         .seed = seed};
    SBI_TRY(sb_onnx_run(c->context, c->outputs, c->model->files.onnx, c->feeds, c->feed_count,
                        &options));
    for (size_t i = 0; i < c->output_count; i++) {
        if (!*c->slots[i]) { /* a name may come twice */
            *c->slots[i] = c->outputs[i];
            c->outputs[i] = NULL;
        }
    }
    return SB_OK;
}

METHOD(OnnxModel, run) {
    HashTable *feeds, *wanted = NULL;
    zend_long seed = 0;
    ZEND_PARSE_PARAMETERS_START(1, 3)
    Z_PARAM_ARRAY_HT(feeds)
    Z_PARAM_OPTIONAL
    Z_PARAM_ARRAY_HT_OR_NULL(wanted)
    Z_PARAM_LONG(seed)
    ZEND_PARSE_PARAMETERS_END();
    SBI_PHP_ENTER(sbi_php_model, model);
    call c =
        begin(context, model, feeds,
              wanted ? zend_hash_num_elements(wanted) : sb_onnx_output_count(model->files.onnx));
    SBI_PHP_TRY(end(&c, run(&c, return_value, feeds, wanted, (uint64_t)seed)));
}

static sb_status record(call *c, HashTable *feeds, uint64_t seed) {
    const sb_receipt_run_options options = {
        .size = sizeof options, .model_path = strrchr(c->model->name, '/') + 1, .seed = seed};
    sb_receipt *receipt;
    SBI_TRY(read_feeds(c, feeds));
    SBI_TRY(sb_receipt_run(c->context, &receipt, c->outputs, c->model->files.onnx, c->inputs,
                           c->feed_count, &options));
    return sbi_php_format_receipt(receipt);
}

METHOD(OnnxModel, receipt) {
    HashTable *feeds;
    zend_long seed = 0;
    PARSE("h|l", &feeds, &seed);
    SBI_PHP_ENTER(sbi_php_model, model);
    call c = begin(context, model, feeds, sb_onnx_output_count(model->files.onnx));
    SBI_PHP_TRY(end(&c, record(&c, feeds, (uint64_t)seed)));
    sbi_php_take_text(return_value);
}

static sb_status verify(call *c, sb_verdict *verdict, const zend_string *json, HashTable *feeds) {
    SBI_TRY(read_feeds(c, feeds));
    const sb_verify_options options = {.size = sizeof options,
                                       .onnx = c->model->files.onnx,
                                       .inputs = c->inputs,
                                       .input_count = c->feed_count,
                                       .reads_no_file = true};
    return sbi_php_verify(c->context, verdict, json, &options);
}

METHOD(OnnxModel, verify) {
    zend_string *json;
    HashTable *feeds;
    PARSE("Sh", &json, &feeds);
    SBI_PHP_ENTER(sbi_php_model, model);
    sb_verdict verdict;
    call c = begin(context, model, feeds, 0);
    SBI_PHP_TRY(end(&c, verify(&c, &verdict, json, feeds)));
    sbi_php_verdict(return_value, &verdict);
}

static void describe_shape(zval *out, const sb_onnx_value *value) {
    if (value->ndim < 0) {
        ZVAL_NULL(out);
        return;
    }
    array_init(out);
    for (int axis = 0; axis < value->ndim; axis++) {
        if (value->shape[axis] >= 0) {
            add_next_index_long(out, value->shape[axis]);
        } else if (value->symbols[axis]) {
            add_next_index_string(out, value->symbols[axis]);
        } else {
            add_next_index_null(out);
        }
    }
}

static void list_values(INTERNAL_FUNCTION_PARAMETERS,
                        const sb_onnx_value *(*value_at)(const sb_onnx_model *, size_t)) {
    PARSE("");
    SBI_PHP_ENTER(sbi_php_model, model);
    array_init(return_value);
    const sb_onnx_value *value;
    for (size_t i = 0; (value = value_at(model->files.onnx, i)); i++) {
        zval facts, shape;
        array_init(&facts);
        if (value->has_dtype) {
            add_assoc_string(&facts, "dtype", sb_dtype_name(value->dtype));
        } else {
            add_assoc_null(&facts, "dtype");
        }
        describe_shape(&shape, value);
        add_assoc_zval(&facts, "shape", &shape);
        if (value->labels) {
            zval labels;
            sbi_php_list(&labels, value->labels, (int64_t)value->label_count);
            add_assoc_zval(&facts, "labels", &labels);
        }
        add_assoc_zval(return_value, value->name, &facts);
    }
}

METHOD(OnnxModel, inputs) {
    list_values(INTERNAL_FUNCTION_PARAM_PASSTHRU, sb_onnx_input);
}

METHOD(OnnxModel, outputs) {
    list_values(INTERNAL_FUNCTION_PARAM_PASSTHRU, sb_onnx_output);
}
