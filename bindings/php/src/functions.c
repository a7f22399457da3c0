/* The functions of the namespace. */
#include "base/pool.h"
#include "methods.h"
#include "models.h"
#include "tensor/context.h"

FUNCTION(info) {
    PARSE("");
    sb_context *context;
    sb_context_info info = {.size = sizeof info};
    SBI_PHP_TRY(sbi_php_context(&context));
    SBI_PHP_TRY(sb_context_get_info(context, &info));
    zval models;
    array_init(return_value);
    add_assoc_string(return_value, "version", sb_version());
    add_assoc_long(return_value, "contract", SB_CONTRACT_VERSION);
    add_assoc_string(return_value, "device", info.device);
    add_assoc_string(return_value, "hardware", info.hardware);
    add_assoc_bool(return_value, "software", context->device->is_software);
    add_assoc_string(return_value, "isa", info.isa);
    add_assoc_long(return_value, "threads", info.threads);
    add_assoc_long(return_value, "memoryLimit", (zend_long)info.memory_limit);
    add_assoc_long(return_value, "memoryUsed", (zend_long)info.memory_used);
    sbi_php_list_models(&models);
    add_assoc_zval(return_value, "models", &models);
}

FUNCTION(devices) {
    PARSE("");
    array_init(return_value);
    for (int i = 0; sb_device_name(i); i++) {
        add_next_index_string(return_value, sb_device_name(i));
    }
}

/* As ini_set does, so that the request's end undoes it. */
static sb_status change_setting(const char *name, const char *value) {
    zend_string *key = zend_string_init(name, strlen(name), false);
    const zend_result result = zend_alter_ini_entry_chars(key, value, strlen(value), ZEND_INI_USER,
                                                          ZEND_INI_STAGE_RUNTIME);
    zend_string_release(key);
    return result == SUCCESS
               ? SB_OK
               : SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s is fixed by the server's configuration", name);
}

FUNCTION(setDevice) {
    zend_string *name;
    PARSE("P", &name);
    char before[80];
    sb_context *context;
    strlcpy(before, SBI_PHP(device), sizeof before);
    SBI_PHP_TRY(change_setting("samebits.device", ZSTR_VAL(name)));
    const sb_status status = sbi_php_context(&context);
    if (status != SB_OK) {
        change_setting("samebits.device", before);
    }
    SBI_PHP_TRY(status);
}

FUNCTION(setThreads) {
    zend_long threads;
    PARSE("l", &threads);
    char number[24];
    snprintf(number, sizeof number, ZEND_LONG_FMT, threads);
    if (threads < 0 || threads > SBI_MAX_THREADS) {
        SBI_PHP_TRY(SBI_FAIL(SB_ERROR_VALUE, "threads is %s, but must be from 0 to %d", number,
                             SBI_MAX_THREADS));
    }
    SBI_PHP_TRY(change_setting("samebits.threads", number));
}

FUNCTION(verify) {
    PARSE("");
    sb_context *context;
    SBI_PHP_TRY(sbi_php_context(&context));
    array_init(return_value);
    for (size_t i = 0; i < sb_conformance_count(); i++) {
        char digest[SB_DIGEST_SIZE];
        SBI_PHP_TRY(sb_conformance_run(context, i, digest));
        if (strcmp(digest, sb_conformance_expected(i)) != 0) {
            add_next_index_string(return_value, sb_conformance_key(i));
        }
    }
}
