/* The one handler behind every method that is an operation of the library's list. */
#include "base/integer.h"
#include "methods.h"
#include "ops/scope.h"
#include "plan.h"

/* By the method's name. */
static HashTable plans;

/* The list's parameters that are enums, with their words in the order of their numbers. */
static const struct {
    const char *param, *words[7];
} enums[] = {
    {"reduction", {"mean", "sum", "none"}},
    {"starts_at", {"ends_at", "starts_at"}},
    {"reduce", {"sum", "mean", "max", "min"}},
    {"mode", {"set", "sum", "prod", "max", "min", "mean"}},
    {"scaling", {"sample_std", "population_std", "unscaled", "leave_one_out"}},
};

static sb_status find_word(const char *const *words, const char *name, const zend_string *word,
                           double *number) {
    char known[80] = "";
    for (int i = 0; words[i]; i++) {
        if (zend_string_equals_cstr(word, words[i], strlen(words[i]))) {
            *number = i;
            return SB_OK;
        }
        strlcat(known, i ? ", " : "", sizeof known);
        strlcat(known, words[i], sizeof known);
    }
    return SBI_FAIL(SB_ERROR_VALUE, "%s is '%.40s', but must be one of %s", name, ZSTR_VAL(word),
                    known);
}

/* A word for any other parameter names a type. */
static sb_status read_word(const char *param, const char *name, const zend_string *word,
                           double *number) {
    for (size_t e = 0; e < SBI_COUNT(enums); e++) {
        if (strcmp(enums[e].param, param) == 0) {
            return find_word(enums[e].words, name, word, number);
        }
    }
    sb_dtype dtype;
    SBI_TRY(sbi_php_dtype(word, &dtype));
    *number = dtype;
    return SB_OK;
}

/* The count, and then the numbers. One int is a list of one, and null has none. */
static sb_status read_list(const char *name, const zval *value, int most, double *numbers) {
    int64_t list[2 * SB_MAX_DIMS] = {Z_TYPE_P(value) == IS_LONG ? Z_LVAL_P(value) : 0};
    int count = Z_TYPE_P(value) == IS_LONG;
    if (Z_TYPE_P(value) == IS_ARRAY) {
        SBI_TRY(sbi_php_integers(name, Z_ARR_P(value), list, most));
        count = (int)zend_hash_num_elements(Z_ARR_P(value));
    }
    numbers[0] = count;
    for (int i = 0; i < count; i++) {
        numbers[1 + i] = (double)list[i];
    }
    return SB_OK;
}

static sb_status read_param(const char *name, const zval *value, sbi_php_part part, double *param) {
    double pair[3] = {0};
    switch (part) {
    case SBI_PHP_WHOLE: *param = zval_get_double((zval *)value); break;
    case SBI_PHP_LIST: return read_list(name, value, 2 * SB_MAX_DIMS, param);
    case SBI_PHP_FIRST:
    case SBI_PHP_SECOND:
        SBI_TRY(read_list(name, value, 2, pair));
        if (Z_TYPE_P(value) == IS_ARRAY && pair[0] != 2) {
            return SBI_FAIL(SB_ERROR_VALUE, "%s must be one int, or a list of two", name);
        }
        *param = pair[part == SBI_PHP_SECOND && pair[0] == 2 ? 2 : 1];
        break;
    case SBI_PHP_LOW: *param = (uint32_t)Z_LVAL_P(value); break;
    case SBI_PHP_HIGH: *param = (uint32_t)((uint64_t)Z_LVAL_P(value) >> 32); break;
    case SBI_PHP_IS_NULL: *param = Z_TYPE_P(value) == IS_NULL; break;
    case SBI_PHP_IS_FALSE: *param = Z_TYPE_P(value) == IS_FALSE; break;
    case SBI_PHP_IS_SET: *param = Z_TYPE_P(value) != IS_NULL; break;
    }
    return SB_OK;
}

/* `where` keeps its operands' type, but two plain floats give float32, as in Python. */
static bool chooses_between_floats(const sbi_php_plan *plan, const zval *const *arguments) {
    return strcmp(plan->op->name, "where") == 0 && Z_TYPE_P(arguments[0]) == IS_DOUBLE &&
           Z_TYPE_P(arguments[1]) == IS_DOUBLE;
}

static sb_status run(sbi_scope *scope, const sbi_php_plan *plan, zend_execute_data *execute_data,
                     const zval *const *arguments, sb_tensor **outputs) {
    const zend_internal_arg_info *info = EX(func)->internal_function.arg_info;
    const sb_tensor *inputs[SBI_MAX_INPUTS] = {NULL};
    const sb_dtype *dtype =
        chooses_between_floats(plan, arguments) ? &(sb_dtype){SB_FLOAT32} : NULL;
    for (int i = 0; plan->op->inputs[i]; i++) {
        const int from = plan->inputs[i];
        const zval *value = from == SBI_PHP_THIS ? ZEND_THIS : from >= 0 ? arguments[from] : NULL;
        if (value && Z_TYPE_P(value) != IS_NULL) {
            SBI_LET(scope, input, sbi_php_operand, from >= 0 ? info[from].name : "$this", value,
                    dtype);
            inputs[i] = input;
        }
    }
    double params[SBI_MAX_PARAMS] = {0};
    for (int p = 0; plan->op->params[p]; p++) {
        const int from = plan->params[p].argument;
        if (from >= 0 && Z_TYPE_P(arguments[from]) == IS_STRING) {
            SBI_TRY(read_word(plan->op->params[p], info[from].name, Z_STR_P(arguments[from]),
                              &params[p]));
        } else if (from >= 0) {
            SBI_TRY(read_param(info[from].name, arguments[from], plan->params[p].part, &params[p]));
        }
    }
    return sbi_op_call(plan->op, scope->context, outputs, inputs, params);
}

METHOD(Tensor, matmul) {
    const zend_internal_function *method = &EX(func)->internal_function;
    const sbi_php_plan *plan = zend_hash_find_ptr(&plans, method->function_name);
    if (ZEND_NUM_ARGS() < method->required_num_args || ZEND_NUM_ARGS() > method->num_args) {
        zend_wrong_parameters_count_error(method->required_num_args, method->num_args);
        RETURN_THROWS();
    }
    const zval *arguments[SBI_PHP_MAX_ARGUMENTS];
    for (uint32_t i = 0; i < method->num_args; i++) {
        const zval *given = i < ZEND_NUM_ARGS() ? ZEND_CALL_ARG(execute_data, i + 1) : NULL;
        if (given && !sbi_php_coerce(execute_data, i + 1)) {
            RETURN_THROWS();
        }
        arguments[i] = given ? given : &plan->defaults[i];
    }
    sbi_scope scope;
    scope.count = 0;
    SBI_PHP_TRY(sbi_php_context(&scope.context));

    const int count = plan->op->outputs;
    sb_tensor **slots[SBI_MAX_OUTPUTS], *outputs[SBI_MAX_OUTPUTS] = {NULL};
    if (count > 1) {
        array_init(return_value);
    }
    for (int i = 0; i < count; i++) {
        slots[i] = (count > 1 ? sbi_php_append_tensor : sbi_php_new_tensor)(return_value);
    }
    SBI_PHP_TRY(sbi_scope_end(&scope, run(&scope, plan, execute_data, arguments, outputs)));
    for (int i = 0; i < count; i++) {
        *slots[i] = outputs[i];
    }
}

static void free_plan(zval *plan) {
    pefree(Z_PTR_P(plan), true);
}

bool sbi_php_bind_operations(zend_class_entry *class) {
    if (!plans.pDestructor) {
        zend_hash_init(&plans, 256, NULL, free_plan, true);
    }
    const zend_internal_function *method;
    ZEND_HASH_FOREACH_PTR(&class->function_table, method) {
        sbi_php_plan plan;
        if (method->handler != ZEND_MN(SameBits_Tensor_matmul)) {
            continue;
        }
        if (!sbi_php_plan_method(&plan, method)) {
            return false;
        }
        if (!zend_hash_add_mem(&plans, method->function_name, &plan, sizeof plan)) {
            return SBI_FAIL(false, "two classes have the operation %s", plan.op->name);
        }
    }
    ZEND_HASH_FOREACH_END();
    return true;
}

void sbi_php_free_operations(void) {
    zend_hash_destroy(&plans);
    plans.pDestructor = NULL;
}
