/* php.ini's entries, and the context that follows them. */
#include <stdlib.h>

#include "base/pool.h"
#include "cpu/cpu.h"
#include "extension.h"
#include "tensor/context.h"

ZEND_DECLARE_MODULE_GLOBALS(samebits)

/* ini_set's caller gets false, but for php.ini PHP would take the default without a word. */
static int refuse(const zend_ini_entry *entry, const zend_string *value, int stage) {
    if (stage != ZEND_INI_STAGE_RUNTIME) {
        sbi_set_error("%s can't be '%.64s', which is ignored", ZSTR_VAL(entry->name),
                      ZSTR_VAL(value));
        php_log_err(sb_last_error());
    }
    return FAILURE;
}

static ZEND_INI_MH(change_number) {
    zend_string *complaint = NULL;
    const zend_long number = zend_ini_parse_quantity(new_value, &complaint);
    const bool is_threads = zend_string_equals_literal(entry->name, "samebits.threads");
    if (complaint) {
        zend_string_release(complaint);
        return refuse(entry, new_value, stage);
    }
    if (is_threads && (number < 0 || number > SBI_MAX_THREADS)) {
        return refuse(entry, new_value, stage);
    }
    SBI_PHP(is_current) = false;
    return OnUpdateLong(entry, new_value, mh_arg1, mh_arg2, mh_arg3, stage);
}

static ZEND_INI_MH(change_text) {
    if (strlen(ZSTR_VAL(new_value)) != ZSTR_LEN(new_value)) {
        return FAILURE;
    }
    SBI_PHP(is_current) = false;
    return OnUpdateString(entry, new_value, mh_arg1, mh_arg2, mh_arg3, stage);
}

#define ENTRY(field, fallback, where, change)                                                      \
    STD_PHP_INI_ENTRY("samebits." #field, fallback, where, change, field, zend_samebits_globals,   \
                      samebits_globals)

/* clang-format off */
PHP_INI_BEGIN()
    ENTRY(device, "", PHP_INI_ALL, change_text)
    ENTRY(threads, "1", PHP_INI_ALL, change_number)
    ENTRY(memory_limit, "1G", PHP_INI_ALL, change_number)
    ENTRY(cache_size, "4", PHP_INI_SYSTEM, change_number)
    ENTRY(preload, "", PHP_INI_SYSTEM, change_text)
PHP_INI_END()
/* clang-format on */

static void (*next_on_timeout)(int seconds);

/* Runs in a signal handler. A call that went on would have PHP end the whole worker. */
static void on_timeout(int seconds) {
    if (SBI_PHP(context)) {
        SBI_PHP(context)->cancelled = true;
        SBI_PHP(is_current) = false;
    }
    if (SBI_PHP(loading)) {
        SBI_PHP(loading)->cancelled = true;
    }
    if (next_on_timeout) {
        next_on_timeout(seconds);
    }
}

void sbi_php_start_settings(int type, int module_number) {
    REGISTER_INI_ENTRIES();
    next_on_timeout = zend_on_timeout;
    zend_on_timeout = on_timeout;
}

void sbi_php_end_settings(void) {
    zend_on_timeout = next_on_timeout;
}

const char *sbi_php_device_name(void) {
    const char *name = *SBI_PHP(device) ? SBI_PHP(device) : getenv("SAMEBITS_DEVICE");
    return name && *name ? name : "cpu";
}

sb_status sbi_php_follow_settings(void) {
    if (!SBI_PHP(context)) {
        SBI_TRY(sbi_context_for(&SBI_PHP(context), sbi_cpu_device()));
    }
    sb_context *context = SBI_PHP(context);
    SBI_TRY(sb_context_set_cancelled(context, zend_atomic_bool_load_ex(&EG(timed_out))));
    SBI_TRY(sb_context_set_grad_enabled(context, false));
    SBI_TRY(sb_context_set_threads(context, (int)SBI_PHP(threads)));
    SBI_TRY(sb_context_set_memory_limit(context, (uint64_t)MAX(0, SBI_PHP(memory_limit))));
    SBI_TRY(sb_context_set_device(context, sbi_php_device_name()));
    SBI_PHP(is_current) = !context->cancelled;
    return SB_OK;
}

sb_text *sbi_php_text(void) {
    sb_text_free(&SBI_PHP(text));
    return &SBI_PHP(text);
}

sb_tokens *sbi_php_tokens(void) {
    sb_tokens_free(&SBI_PHP(tokens));
    return &SBI_PHP(tokens);
}

void sbi_php_take_text(zval *out) {
    ZVAL_STRINGL_FAST(out, SBI_PHP(text).data, SBI_PHP(text).size);
    sbi_php_text();
}

void sbi_php_end_request(void) {
    sbi_php_text();
    sbi_php_tokens();
}
