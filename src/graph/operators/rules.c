/* The values that a recipe's rules allow its attributes. */
#include <stdlib.h>
#include <string.h>

#include "graph/operators/recipe.h"

/* What follows "name=" in the rules, or NULL. */
static const char *rule_for(const char *rules, const char *name) {
    const size_t length = strlen(name);
    while (rules && *rules) {
        if (strncmp(rules, name, length) == 0 && rules[length] == '=') {
            return rules + length + 1;
        }
        rules += strcspn(rules, " ");
        rules += *rules == ' ';
    }
    return NULL;
}

/* -1 if the value is not listed. */
static int place_in(const char *rule, const char *value) {
    for (int place = 0;; place++) {
        const size_t length = strcspn(rule, "| ");
        if (strncmp(rule, value, length) == 0 && !value[length]) {
            return place;
        }
        if (rule[length] != '|') {
            return -1;
        }
        rule += length + 1;
    }
}

int sbi_choice_of(const sbi_work *w, const char *name) {
    const char *value = sbi_attribute_string(w->node, name, NULL);
    return value ? place_in(rule_for(sbi_recipe_of(w)->rules, name), value) : 0;
}

static sb_status check_string(const char *name, const char *rule, const char *value) {
    if (place_in(rule, value) < 0) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "%s is '%.60s', but must be one of %.*s", name, value,
                        (int)strcspn(rule, " "), rule);
    }
    return SB_OK;
}

static sb_status check_integer(const char *name, const char *rule, int64_t value) {
    if (*rule == 't') {
        sb_dtype dtype;
        return value == 0 && strcmp(name, "to") != 0 ? SB_OK : sbi_onnx_dtype(value, &dtype);
    }
    char *rest;
    const long low = strtol(rule, &rest, 10);
    const long high = rest[2] && rest[2] != ' ' ? strtol(rest + 2, NULL, 10) : INT32_MAX;
    if (value < low || value > high) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s has the value %" PRId64 ", but must be %ld to %ld",
                        name, value, low, high);
    }
    return SB_OK;
}

static sb_status check_attribute(const sbi_onnx_attribute *attribute, const char *rule) {
    if (attribute->kind == SBI_ONNX_STRING) {
        return check_string(attribute->name, rule, attribute->s);
    }
    if (attribute->kind == SBI_ONNX_INT) {
        return check_integer(attribute->name, rule, attribute->i);
    }
    for (size_t i = 0; attribute->kind == SBI_ONNX_INTS && i < attribute->count; i++) {
        SBI_TRY(check_integer(attribute->name, rule, attribute->ints[i]));
    }
    return SB_OK;
}

sb_status sbi_recipe_check(const sbi_operator *op, const sbi_onnx_node *node) {
    const sbi_recipe *recipe = (const sbi_recipe *)op;
    for (size_t i = 0; i < node->attribute_count; i++) {
        const char *rule = rule_for(recipe->rules, node->attributes[i].name);
        if (rule) {
            SBI_TRY(check_attribute(&node->attributes[i], rule));
        }
    }
    return recipe->check ? recipe->check(node) : SB_OK;
}
