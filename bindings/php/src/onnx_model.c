/* SameBits\OnnxModel. */
#include "methods.h"
#include "models.h"
#include "receipts.h"

METHOD(OnnxModel, load) {
    zend_string *path;
    PARSE("P", &path);
    SBI_PHP_TRY(sbi_php_load(return_value, sbi_php.onnx_model, SBI_PHP_ONNX, ZSTR_VAL(path)));
}

/* The tensors of one call. A small model's run takes microseconds and empties the first cache, so
 * what surrounds it allocates and touches as little as it can. */
typedef struct call {
    sb_context *context;
    const sbi_php_model *model;
    size_t feed_count, made_count, output_count;
    sb_onnx_feed *feeds;
    sb_tensor **outputs;
    sb_tensor ***slots; /* where each output goes; NULL if its name came before */
    const char **names;
    sb_tensor **made;         /* the feeds that were lists or numbers; the others are borrowed */
    sb_receipt_input *inputs; /* the feeds, as a receipt takes them */
    char (*numbers)[24];      /* PHP turns a key such as "0" into an int */
    void *room[64];           /* for those lists, if they fit */
} call;

static void begin(call *c, sb_context *context, const sbi_php_model *model, const HashTable *feeds,
                  size_t outputs) {
    const size_t count = zend_hash_num_elements(feeds);
    const size_t bytes =
        count * (sizeof *c->feeds + sizeof(void *) + sizeof *c->inputs + sizeof *c->numbers) +
        outputs * 3 * sizeof(void *);
    c->context = context;
    c->model = model;
    c->feed_count = c->made_count = 0;
    c->output_count = outputs;
    c->feeds = bytes <= sizeof c->room ? (void *)c->room : emalloc(bytes);
    c->outputs = (sb_tensor **)(c->feeds + count);
    c->slots = (sb_tensor ***)(c->outputs + outputs);
    c->names = (const char **)(c->slots + outputs);
    c->made = (sb_tensor **)(c->names + outputs);
    c->inputs = (sb_receipt_input *)(c->made + count);
    c->numbers = (char(*)[24])(c->inputs + count);
}

static sb_status end(call *c, sb_status status) {
    for (size_t i = 0; i < c->made_count; i++) {
        sb_tensor_release(c->made[i]);
    }
    if ((void *)c->feeds != c->room) {
        efree(c->feeds);
    }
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

static sb_status check_name(const zend_string *name) {
    for (size_t i = 0; i < ZSTR_LEN(name); i++) {
        if (!ZSTR_VAL(name)[i]) {
            return SBI_FAIL(SB_ERROR_VALUE, "the name '%.100s' goes on past a NUL", ZSTR_VAL(name));
        }
    }
    return SB_OK;
}

static sb_status read_feeds(call *c, HashTable *feeds) {
    zend_ulong number;
    const zend_string *key;
    const zval *value;
    ZEND_HASH_FOREACH_KEY_VAL(feeds, number, key, value) {
        const size_t i = c->feed_count++;
        const char *name = key ? ZSTR_VAL(key) : c->numbers[i];
        if (key) {
            SBI_TRY(check_name(key));
        } else {
            snprintf(c->numbers[i], sizeof *c->numbers, ZEND_LONG_FMT, (zend_long)number);
        }
        sb_tensor *tensor = sbi_php_is_tensor(value) ? sbi_php_handle(value) : NULL;
        if (!tensor) {
            SBI_TRY(sbi_php_operand(c->context, &tensor, name, value,
                                    declared_type(c->model->files.onnx, name)));
            c->made[c->made_count++] = tensor;
        }
        c->feeds[i] = (sb_onnx_feed){name, tensor};
        c->inputs[i] = (sb_receipt_input){name, tensor};
    }
    ZEND_HASH_FOREACH_END();
    return SB_OK;
}

static sb_status read_names(call *c, const HashTable *wanted) {
    int64_t count = 0;
    zval *name;
    ZEND_HASH_FOREACH_VAL((HashTable *)wanted, name) {
        ZVAL_DEREF(name);
        SBI_TRY(sbi_php_check_item("outputs", count, name, IS_STRING));
        SBI_TRY(check_name(Z_STR_P(name)));
        c->names[count++] = Z_STRVAL_P(name);
    }
    ZEND_HASH_FOREACH_END();
    return SB_OK;
}

/* Under each output's name, its first position among `names`, or for NULL among the model's. */
static HashTable *positions_of(const call *c, const char *const *names) {
    HashTable *positions = zend_new_array((uint32_t)c->output_count);
    for (size_t i = 0; i < c->output_count; i++) {
        const char *name = names ? names[i] : sb_onnx_output(c->model->files.onnx, i)->name;
        zval position;
        ZVAL_LONG(&position, (zend_long)i);
        if (!zend_symtable_str_exists(positions, name, strlen(name))) {
            zend_symtable_str_update(positions, name, strlen(name), &position);
        }
    }
    return positions;
}

/* Makes `result` an array with an empty Tensor under each key of `positions`. */
static void prepare_result(call *c, zval *result, HashTable *positions) {
    array_init_size(result, zend_hash_num_elements(positions));
    zend_hash_real_init_mixed(Z_ARR_P(result));
    for (size_t i = 0; i < c->output_count; i++) {
        c->slots[i] = NULL;
    }
    zend_ulong number;
    zend_string *key;
    const zval *position;
    ZEND_HASH_FOREACH_KEY_VAL(positions, number, key, position) {
        zval fresh;
        c->slots[Z_LVAL_P(position)] = sbi_php_new_tensor(&fresh);
        if (key) {
            _zend_hash_append(Z_ARR_P(result), key, &fresh);
        } else {
            zend_hash_index_add_new(Z_ARR_P(result), number, &fresh);
        }
    }
    ZEND_HASH_FOREACH_END();
}

static sb_status run(call *c, HashTable *feeds, const char *const *names, uint64_t seed) {
    const sb_onnx_run_options options = {.size = sizeof options,
                                         .output_names = names,
                                         .output_count = names ? c->output_count : 0,
                                         .seed = seed};
    SBI_TRY(read_feeds(c, feeds));
    SBI_TRY(sb_onnx_run(c->context, c->outputs, c->model->files.onnx, c->feeds, c->feed_count,
                        names || seed ? &options : NULL));
    for (size_t i = 0; i < c->output_count; i++) {
        if (c->slots[i]) {
            *c->slots[i] = c->outputs[i];
        } else {
            sb_tensor_release(c->outputs[i]);
        }
    }
    return SB_OK;
}

static sb_status run_all(call *c, zval *result, sbi_php_holder *own, HashTable *feeds,
                         uint64_t seed) {
    own->kept = own->kept ? own->kept : positions_of(c, NULL);
    prepare_result(c, result, own->kept);
    return run(c, feeds, NULL, seed);
}

static sb_status run_some(call *c, zval *result, const HashTable *wanted, HashTable *feeds,
                          uint64_t seed) {
    SBI_TRY(read_names(c, wanted));
    HashTable *positions = positions_of(c, c->names);
    prepare_result(c, result, positions);
    zend_array_destroy(positions);
    return run(c, feeds, c->names, seed);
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
    sbi_php_holder *own = sbi_php_holder_of(Z_OBJ_P(ZEND_THIS));
    call c;
    begin(&c, context, model, feeds,
          wanted ? zend_hash_num_elements(wanted) : sb_onnx_output_count(model->files.onnx));
    SBI_PHP_TRY(end(&c, wanted ? run_some(&c, return_value, wanted, feeds, (uint64_t)seed)
                               : run_all(&c, return_value, own, feeds, (uint64_t)seed)));
}

static sb_status record(call *c, HashTable *feeds, uint64_t seed) {
    const sb_receipt_run_options options = {
        .size = sizeof options, .model_path = strrchr(c->model->name, '/') + 1, .seed = seed};
    sb_receipt *receipt;
    SBI_TRY(read_feeds(c, feeds));
    SBI_TRY(sb_receipt_run(c->context, &receipt, c->outputs, c->model->files.onnx, c->inputs,
                           c->feed_count, &options));
    for (size_t i = 0; i < c->output_count; i++) {
        sb_tensor_release(c->outputs[i]);
    }
    return sbi_php_format_receipt(receipt);
}

METHOD(OnnxModel, receipt) {
    HashTable *feeds;
    zend_long seed = 0;
    PARSE("h|l", &feeds, &seed);
    SBI_PHP_ENTER(sbi_php_model, model);
    call c;
    begin(&c, context, model, feeds, sb_onnx_output_count(model->files.onnx));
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
    call c;
    begin(&c, context, model, feeds, 0);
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
