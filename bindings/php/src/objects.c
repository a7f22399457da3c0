/* Objects that hold one of the library's handles, and exceptions. */
#include "extension.h"

sbi_php_classes sbi_php;

static zend_object_handlers handlers;

/* No class with a handle has properties, so the size is a constant, which PHP allocates faster. */
static zend_object *create(zend_class_entry *class) {
    sbi_php_holder *fresh = emalloc(sizeof *fresh);
    fresh->handle = NULL;
    fresh->kept = NULL;
    zend_object_std_init(&fresh->object, class);
    fresh->object.handlers = &handlers;
    return &fresh->object;
}

static void destroy(zend_object *object) {
    const sbi_php_holder *own = sbi_php_holder_of(object);
    if (own->handle) {
        own->release(own->handle);
    }
    if (own->kept) {
        zend_array_destroy(own->kept);
    }
    zend_object_std_dtor(object);
}

/* What var_dump shows. */
static HashTable *describe(zend_object *object, int *is_temporary) {
    const sb_tensor *tensor =
        object->ce == sbi_php.tensor ? sbi_php_holder_of(object)->handle : NULL;
    zval facts, shape;
    array_init(&facts);
    if (tensor) {
        sbi_php_list(&shape, sb_tensor_shape(tensor), sb_tensor_ndim(tensor));
        add_assoc_zval(&facts, "shape", &shape);
        add_assoc_string(&facts, "dtype", sb_dtype_name(sb_tensor_dtype(tensor)));
        add_assoc_string(&facts, "device", sb_tensor_device(tensor));
    }
    *is_temporary = true;
    return Z_ARR(facts);
}

void sbi_php_seal(zend_class_entry *class) {
    handlers = std_object_handlers;
    handlers.offset = offsetof(sbi_php_holder, object);
    handlers.free_obj = destroy;
    handlers.clone_obj = NULL;
    handlers.compare = zend_objects_not_comparable;
    handlers.get_debug_info = describe;
    class->create_object = create;
}

void **sbi_php_new(zval *out, zend_class_entry *class, void (*release)(void *handle)) {
    ZVAL_OBJ(out, create(class));
    sbi_php_holder *fresh = sbi_php_holder_of(Z_OBJ_P(out));
    fresh->release = release;
    return &fresh->handle;
}

static void release_tensor(void *tensor) {
    sb_tensor_release(tensor);
}

sb_tensor **sbi_php_new_tensor(zval *out) {
    return (sb_tensor **)sbi_php_new(out, sbi_php.tensor, release_tensor);
}

sb_tensor **sbi_php_append_tensor(zval *list) {
    return sbi_php_new_tensor(zend_hash_next_index_insert(Z_ARR_P(list), &EG(uninitialized_zval)));
}

void sbi_php_set(zval *object, const char *name, zval *value) {
    zend_update_property(Z_OBJCE_P(object), Z_OBJ_P(object), name, strlen(name), value);
    zval_ptr_dtor(value);
}

void sbi_php_set_text(zval *object, const char *name, const char *text, size_t size) {
    zval value;
    ZVAL_STRINGL(&value, text, size == SIZE_MAX ? strlen(text) : size);
    sbi_php_set(object, name, &value);
}

bool sbi_php_coerce(zend_execute_data *execute_data, uint32_t number) {
    const zend_type type = EX(func)->internal_function.arg_info[number - 1].type;
    zval *value = ZEND_CALL_ARG(execute_data, number);
    const bool is_operand = ZEND_TYPE_IS_COMPLEX(type);
    /* PHP would turn any string that is no number into true. */
    const uint32_t targets = ZEND_TYPE_FULL_MASK(type) & ~(is_operand ? MAY_BE_BOOL : 0);
    if (ZEND_TYPE_CONTAINS_CODE(type, Z_TYPE_P(value)) ||
        (is_operand && sbi_php_is_tensor(value)) ||
        zend_verify_scalar_type_hint(targets, value, ZEND_ARG_USES_STRICT_TYPES(), false)) {
        return true;
    }
    zend_string *wanted = zend_type_to_string(type);
    zend_argument_type_error(number, "must be of type %s, %s given", ZSTR_VAL(wanted),
                             zend_zval_type_name(value));
    zend_string_release(wanted);
    return false;
}

void sbi_php_throw(sb_status status) {
    /* Only the time limit cancels, and PHP then ends the request with its own message. */
    if (status == SB_ERROR_CANCELLED && zend_atomic_bool_load_ex(&EG(timed_out))) {
        zend_timeout();
    }
    zend_class_entry *class = sbi_php.exceptions[status];
    zend_throw_exception(class ? class : sbi_php.exceptions[SB_OK], sb_last_error(), status);
}

void sbi_php_throw_empty(const zval *object) {
    sbi_php_throw(SBI_FAIL(SB_ERROR_VALUE, "this %s was not made by samebits, and holds nothing",
                           ZSTR_VAL(Z_OBJCE_P(object)->name)));
}
