/* What the extension's files share. samebits.stub.php describes its interface.
 *
 * A fatal error leaves PHP by longjmp, from any call that allocates PHP's memory. So whatever the
 * library allocates is at once owned by a PHP object, which is made first, or by the request. */
#ifndef SBI_PHP_EXTENSION_H
#define SBI_PHP_EXTENSION_H

#include <php.h>
/* These need the first. */
#include <Zend/zend_exceptions.h>
#include <Zend/zend_interfaces.h>
#include <ext/json/php_json.h>
#include <ext/spl/spl_exceptions.h>
#include <ext/standard/info.h>

#include "base/error.h"
#include "samebits/samebits.h"
#include "samebits/text.h"

/* settings.c: php.ini's entries, and the state of a thread that serves requests. */

ZEND_BEGIN_MODULE_GLOBALS(samebits)
char *device, *preload;
zend_long threads, memory_limit, cache_size;
sb_context *context;
sb_context *volatile loading; /* that of a model which is being read */
volatile bool is_current;     /* the context has these settings, and is not cancelled */
sb_text text;                 /* a result on its way into PHP's memory */
sb_tokens tokens;
ZEND_END_MODULE_GLOBALS(samebits)

ZEND_EXTERN_MODULE_GLOBALS(samebits)
#define SBI_PHP(field) ZEND_MODULE_GLOBALS_ACCESSOR(samebits, field)
#if defined(ZTS)
ZEND_TSRMLS_CACHE_EXTERN()
#endif

void sbi_php_start_settings(int type, int module_number);
void sbi_php_end_settings(void);
void sbi_php_end_request(void);

sb_status sbi_php_follow_settings(void);

/* The request's context, under samebits.memory_limit. */
static inline sb_status sbi_php_context(sb_context **context) {
    const sb_status status = SBI_PHP(is_current) ? SB_OK : sbi_php_follow_settings();
    *context = SBI_PHP(context);
    return status;
}

/* The device that the settings name, whether or not there is one. */
const char *sbi_php_device_name(void);
/* Empty places for a call's result. What they hold is freed when it is taken, or with the request.
 */
sb_text *sbi_php_text(void);
sb_tokens *sbi_php_tokens(void);
void sbi_php_take_text(zval *out);

/* objects.c: the classes. */

typedef struct sbi_php_classes {
    zend_class_entry *tensor, *rl, *tokenizer, *language_model, *stream, *generation, *verdict,
        *onnx_model;
    zend_class_entry *exceptions[SB_ERROR_DEVICE + 1]; /* by status; SB_OK has their base */
} sbi_php_classes;

extern sbi_php_classes sbi_php;

typedef struct sbi_php_holder {
    void *handle;
    void (*release)(void *handle);
    HashTable *kept; /* NULL, or strings and numbers that a method keeps for its next call */
    zend_object object;
} sbi_php_holder;

static inline sbi_php_holder *sbi_php_holder_of(const zend_object *object) {
    return (sbi_php_holder *)((char *)object - offsetof(sbi_php_holder, object));
}

/* Makes the class's objects hold a handle, which can't be cloned, compared or left out. */
void sbi_php_seal(zend_class_entry *class);

/* Makes `out` an object, and gives the place for its handle. release(handle) runs when it goes. */
void **sbi_php_new(zval *out, zend_class_entry *class, void (*release)(void *handle));
sb_tensor **sbi_php_new_tensor(zval *out);
/* The same at the end of a list. */
sb_tensor **sbi_php_append_tensor(zval *list);

static inline bool sbi_php_is_tensor(const zval *value) {
    return Z_TYPE_P(value) == IS_OBJECT && Z_OBJCE_P(value) == sbi_php.tensor;
}

/* An object's handle; NULL if something made the object behind our back. */
static inline void *sbi_php_handle(const zval *object) {
    return sbi_php_holder_of(Z_OBJ_P(object))->handle;
}

/* Sets a readonly property, and releases `value`. */
void sbi_php_set(zval *object, const char *name, zval *value);
/* A size of SIZE_MAX stands for strlen's. */
void sbi_php_set_text(zval *object, const char *name, const char *text, size_t size);

/* Checks an argument, counted from 1, against the stub's type and converts it, or else throws. */
bool sbi_php_coerce(zend_execute_data *execute_data, uint32_t number);

/* The first throws the exception for a failure, and the second that for an object with no handle.
 */
ZEND_COLD void sbi_php_throw(sb_status status);
ZEND_COLD void sbi_php_throw_empty(const zval *object);

/* True for SB_OK, and otherwise it throws. */
static inline bool sbi_php_check(sb_status status) {
    if (status != SB_OK) {
        sbi_php_throw(status);
    }
    return status == SB_OK;
}

/* In a method: leaves it if the call fails. */
#define SBI_PHP_TRY(call)                                                                          \
    do {                                                                                           \
        if (!sbi_php_check(call)) {                                                                \
            RETURN_THROWS();                                                                       \
        }                                                                                          \
    } while (0)

/* In a method: declares `name` as the handle of $this, and `context` as the request's. */
#define SBI_PHP_ENTER(type, name)                                                                  \
    type *const name = sbi_php_handle(ZEND_THIS); /* NOLINT(bugprone-macro-parentheses) */         \
    if (!(name)) {                                                                                 \
        sbi_php_throw_empty(ZEND_THIS);                                                            \
        RETURN_THROWS();                                                                           \
    }                                                                                              \
    sb_context *context;                                                                           \
    SBI_PHP_TRY(sbi_php_context(&context))

/* from_php.c: PHP's values as the library's. These allocate none of PHP's memory. */

sb_status sbi_php_dtype(const zend_string *name, sb_dtype *dtype);

/* A new reference to a Tensor's tensor, or a tensor on the context's device from a number or nested
 * lists. With a NULL `dtype` that is bool or int64 if they all are, and otherwise float64. */
sb_status sbi_php_operand(sb_context *context, sb_tensor **out, const char *name, const zval *value,
                          const sb_dtype *dtype);

/* Fails unless an item of the list `name` has this type, IS_LONG or IS_STRING. */
sb_status sbi_php_check_item(const char *name, int64_t index, const zval *item, int type);
/* `integers` has room for `most`. */
sb_status sbi_php_integers(const char *name, const HashTable *list, int64_t *integers,
                           int64_t most);
/* `texts` has room for all, which are borrowed. */
sb_status sbi_php_texts(const char *name, const HashTable *list, sb_text *texts);

/* to_php.c: the library's values as PHP's. */

void sbi_php_list(zval *out, const int64_t *integers, int64_t count);
sb_status sbi_php_to_array(sb_context *context, zval *out, const sb_tensor *tensor);
sb_status sbi_php_to_bytes(sb_context *context, zval *out, const sb_tensor *tensor);

/* operations.c: binds the class's operations to the library's list. False if one has no match. */

bool sbi_php_bind_operations(zend_class_entry *class);
void sbi_php_free_operations(void);

/* paths.c */

/* The absolute form of a path, which is not checked. */
sb_status sbi_php_absolute(const char *path, char absolute[MAXPATHLEN]);
/* Fails outside open_basedir. The path is absolute. This allocates PHP's memory. */
sb_status sbi_php_allow(const char *path);

#endif
