/* The extension's entry, and the registration of its classes. */
#include "base/memory.h"
#include "cpu/storage.h"
#include "models.h"

#include <samebits_arginfo.h>

static void register_exceptions(void) {
    zend_class_entry **of = sbi_php.exceptions;
    zend_class_entry *base = of[SB_OK] = register_class_SameBits_Exception(spl_ce_RuntimeException);
    of[SB_ERROR_VALUE] = register_class_SameBits_ValueException(base);
    of[SB_ERROR_TYPE] = register_class_SameBits_TypeException(base);
    of[SB_ERROR_MEMORY] = register_class_SameBits_MemoryException(base);
    of[SB_ERROR_OVERFLOW] = register_class_SameBits_OverflowException(base);
    of[SB_ERROR_IO] = register_class_SameBits_FileException(base);
    of[SB_ERROR_FORMAT] = register_class_SameBits_FormatException(base);
    of[SB_ERROR_UNSUPPORTED] = register_class_SameBits_UnsupportedException(base);
    of[SB_ERROR_DEVICE] = register_class_SameBits_DeviceException(base);
}

static PHP_MINIT_FUNCTION(samebits) {
    sbi_php_start_settings(type, module_number);
    register_exceptions();
    register_class_SameBits_Fixed();
    sbi_php.rl = register_class_SameBits_Rl();
    sbi_php.generation = register_class_SameBits_Generation();
    sbi_php.verdict = register_class_SameBits_Verdict();
    sbi_php_seal(sbi_php.tensor = register_class_SameBits_Tensor(php_json_serializable_ce));
    sbi_php_seal(sbi_php.tokenizer = register_class_SameBits_Tokenizer());
    sbi_php_seal(sbi_php.language_model = register_class_SameBits_LanguageModel());
    sbi_php_seal(sbi_php.stream = register_class_SameBits_TextStream(zend_ce_iterator));
    sbi_php_seal(sbi_php.onnx_model = register_class_SameBits_OnnxModel());
    if (!sbi_php_bind_operations(sbi_php.tensor) || !sbi_php_bind_operations(sbi_php.rl)) {
        zend_error(E_CORE_WARNING, "samebits: %s", sb_last_error());
        return FAILURE;
    }
    sbi_php_preload();
    return SUCCESS;
}

static PHP_MSHUTDOWN_FUNCTION(samebits) {
    sbi_php_forget_models();
    sbi_php_free_operations();
    sbi_php_end_settings();
    UNREGISTER_INI_ENTRIES();
    return SUCCESS;
}

static PHP_RINIT_FUNCTION(samebits) {
#if defined(ZTS)
    ZEND_TSRMLS_CACHE_UPDATE();
#endif
    return SUCCESS;
}

static ZEND_MODULE_POST_ZEND_DEACTIVATE_D(samebits) {
    sbi_php_end_request();
    return SUCCESS;
}

static PHP_MINFO_FUNCTION(samebits) {
    php_info_print_table_start();
    php_info_print_table_row(2, "samebits", sb_version());
    php_info_print_table_end();
    DISPLAY_INI_ENTRIES();
}

static PHP_GINIT_FUNCTION(samebits) {
#if defined(ZTS)
    ZEND_TSRMLS_CACHE_UPDATE();
#endif
    *samebits_globals = (zend_samebits_globals){0};
}

static PHP_GSHUTDOWN_FUNCTION(samebits) {
    sb_context_destroy(samebits_globals->context);
    sbi_scratch_free();
    sbi_storage_trim();
}

static const zend_module_dep dependencies[] = {ZEND_MOD_REQUIRED("spl") ZEND_MOD_REQUIRED("json")
                                                   ZEND_MOD_END};

zend_module_entry samebits_module_entry = {
    STANDARD_MODULE_HEADER_EX,
    NULL,
    dependencies,
    "samebits",
    ext_functions,
    PHP_MINIT(samebits),
    PHP_MSHUTDOWN(samebits),
    PHP_RINIT(samebits),
    NULL,
    PHP_MINFO(samebits),
    SB_VERSION,
    PHP_MODULE_GLOBALS(samebits),
    PHP_GINIT(samebits),
    PHP_GSHUTDOWN(samebits),
    ZEND_MODULE_POST_ZEND_DEACTIVATE_N(samebits),
    STANDARD_MODULE_PROPERTIES_EX,
};

#if defined(ZTS)
ZEND_TSRMLS_CACHE_DEFINE()
#endif
ZEND_DLEXPORT zend_module_entry *get_module(void);
ZEND_GET_MODULE(samebits)
