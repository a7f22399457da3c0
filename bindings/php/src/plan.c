#include "plan.h"

#include "base/integer.h"

enum {
    NAME_SIZE = 64
};

/* The list's inputs and parameters that are not simply an argument of the same name. */
static const struct {
    const char *param, *argument;
    sbi_php_part part;
} derived[] = {
    {"#axes", "axis", SBI_PHP_LIST},
    {"all", "axis", SBI_PHP_IS_NULL},
    {"has_scale", "scale", SBI_PHP_IS_SET},
    {"lambda_", "lambda", SBI_PHP_WHOLE},
    {"low", "min", SBI_PHP_WHOLE},
    {"high", "max", SBI_PHP_WHOLE},
    {"slope", "negative_slope", SBI_PHP_WHOLE},
    {"diagonal", "k", SBI_PHP_WHOLE},
    {"count", "num", SBI_PHP_WHOLE},
    {"starts_at", "boundary", SBI_PHP_WHOLE},
    {"mode", "reduce", SBI_PHP_WHOLE},
    {"exclude_self", "include_self", SBI_PHP_IS_FALSE},
    {"stride_h", "stride", SBI_PHP_FIRST},
    {"stride_w", "stride", SBI_PHP_SECOND},
    {"dilation_h", "dilation", SBI_PHP_FIRST},
    {"dilation_w", "dilation", SBI_PHP_SECOND},
    {"kernel_h", "kernel_size", SBI_PHP_FIRST},
    {"kernel_w", "kernel_size", SBI_PHP_SECOND},
    {"top", "padding", SBI_PHP_FIRST},
    {"bottom", "padding", SBI_PHP_FIRST},
    {"left", "padding", SBI_PHP_SECOND},
    {"right", "padding", SBI_PHP_SECOND},
    {"seed0", "seed", SBI_PHP_LOW},
    {"seed1", "seed", SBI_PHP_HIGH},
    {"stream0", "stream", SBI_PHP_LOW},
    {"stream1", "stream", SBI_PHP_HIGH},
    {"low0", "low", SBI_PHP_LOW},
    {"low1", "low", SBI_PHP_HIGH},
    {"high0", "high", SBI_PHP_LOW},
    {"high1", "high", SBI_PHP_HIGH},
};

static const char *snake_case(const char *camel, char snake[NAME_SIZE]) {
    char *end = snake;
    for (; *camel && end + 2 < snake + NAME_SIZE; camel++) {
        if (*camel >= 'A' && *camel <= 'Z') {
            *end++ = '_';
        }
        *end++ = (char)zend_tolower_ascii(*camel);
    }
    *end = '\0';
    return snake;
}

/* Marks it in `used`. */
static int find_argument(const zend_internal_function *method, const char *name, uint32_t *used) {
    for (uint32_t i = 0; i < method->num_args; i++) {
        if (strcmp(snake_case(method->arg_info[i].name, (char[NAME_SIZE]){0}), name) == 0) {
            *used |= 1u << i;
            return (int)i;
        }
    }
    return SBI_PHP_NOTHING;
}

/* PHP keeps a default as its source text, and would compile that at each call. */
static void read_default(zval *out, const char *text) {
    if (!text || strcmp(text, "null") == 0) {
        ZVAL_NULL(out);
    } else if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        ZVAL_BOOL(out, *text == 't');
    } else if (*text == '"') {
        ZVAL_INTERNED_STR(out, zend_string_init_interned(text + 1, strlen(text) - 2, true));
    } else if (strcmp(text, "PHP_INT_MAX") == 0) {
        ZVAL_LONG(out, ZEND_LONG_MAX);
    } else if (strpbrk(text, ".E")) {
        ZVAL_DOUBLE(out, zend_strtod(text, NULL));
    } else {
        ZVAL_LONG(out, ZEND_STRTOL(text, NULL, 10));
    }
}

/* The argument behind one of the list's names. */
static int find_source(const zend_internal_function *method, const char *name, sbi_php_part *part,
                       uint32_t *used) {
    *part = *name == '#' ? SBI_PHP_LIST : SBI_PHP_WHOLE;
    int argument = find_argument(method, name + (*name == '#'), used);
    for (size_t i = 0; i < SBI_COUNT(derived); i++) {
        if (argument < 0 && strcmp(derived[i].param, name) == 0) {
            argument = find_argument(method, derived[i].argument, used);
            *part = derived[i].part;
        }
    }
    return argument;
}

static const char *name_in_list(const char *name) {
    return strcmp(name, "argwhere") == 0         ? "nonzero"
           : strcmp(name, "scatter_reduce") == 0 ? "put_along_axis"
                                                 : name;
}

bool sbi_php_plan_method(sbi_php_plan *plan, const zend_internal_function *method) {
    char name[NAME_SIZE];
    snake_case(ZSTR_VAL(method->function_name), name);
    plan->op = sbi_op_find(name_in_list(name));
    if (!plan->op || method->num_args > SBI_PHP_MAX_ARGUMENTS) {
        return SBI_FAIL(false, "the library has no operation %s with these arguments", name);
    }
    uint32_t used = 0;
    for (int i = 0; plan->op->inputs[i]; i++) {
        const bool is_this = i == 0 && !(method->fn_flags & ZEND_ACC_STATIC);
        sbi_php_part whole;
        plan->inputs[i] =
            is_this ? SBI_PHP_THIS : find_source(method, plan->op->inputs[i], &whole, &used);
    }
    for (int p = 0; plan->op->params[p]; p++) {
        plan->params[p].argument =
            find_source(method, plan->op->params[p], &plan->params[p].part, &used);
    }
    for (uint32_t i = 0; i < method->num_args; i++) {
        if (!(used >> i & 1)) {
            return SBI_FAIL(false, "the operation %s has no use for $%s", name,
                            method->arg_info[i].name);
        }
        read_default(&plan->defaults[i], method->arg_info[i].default_value);
    }
    return true;
}
