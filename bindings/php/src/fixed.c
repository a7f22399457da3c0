/* SameBits\Fixed. */
#include "methods.h"
#include "ops/scope.h"

/* The float32 product into `out`, or else its hash. */
static sb_status multiply(sbi_scope *scope, sb_tensor **out, char hash[SB_DIGEST_SIZE],
                          const zval *left, const zval *right, bool relu) {
    SBI_LET(scope, a, sbi_php_operand, "a", left, NULL);
    SBI_LET(scope, b, sbi_php_operand, "b", right, NULL);
    const sb_fixed_options options = {.size = sizeof options, .relu = relu};
    SBI_LET(scope, product, sb_fixed_matmul, a, b, &options);
    return out ? sb_fixed_decode(scope->context, out, product)
               : sb_digest(scope->context, product, hash);
}

static void run(INTERNAL_FUNCTION_PARAMETERS, bool wants_hash) {
    zval *a, *b;
    bool relu = false;
    PARSE("zz|b", &a, &b, &relu);
    if (!sbi_php_coerce(execute_data, 1) || !sbi_php_coerce(execute_data, 2)) {
        RETURN_THROWS();
    }
    sbi_scope scope = {0};
    char hash[SB_DIGEST_SIZE];
    SBI_PHP_TRY(sbi_php_context(&scope.context));
    sb_tensor **out = wants_hash ? NULL : sbi_php_new_tensor(return_value);
    SBI_PHP_TRY(sbi_scope_end(&scope, multiply(&scope, out, hash, a, b, relu)));
    if (wants_hash) {
        RETURN_STRING(hash);
    }
}

METHOD(Fixed, matmul) {
    run(INTERNAL_FUNCTION_PARAM_PASSTHRU, false);
}

METHOD(Fixed, hash) {
    run(INTERNAL_FUNCTION_PARAM_PASSTHRU, true);
}
