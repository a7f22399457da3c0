/* An operator's entry: what the executor needs, the types and attribute values that it takes, and
 * the body that composes its first output. Each file here lists its own. */
#ifndef SBI_GRAPH_OPERATORS_RECIPE_H
#define SBI_GRAPH_OPERATORS_RECIPE_H

#include "graph/operators/work.h"
#include "samebits/reduce.h"

/* Sets of types. No set has float64, so that only operators without one take it. */
enum {
    FLOATS = 1 << SB_FLOAT32 | 1 << SB_FLOAT16 | 1 << SB_BFLOAT16,
    BYTES = 1 << SB_INT8 | 1 << SB_UINT8,
    INTEGERS = BYTES | 1 << SB_INT16 | 1 << SB_UINT16 | 1 << SB_INT32 | 1 << SB_UINT32 |
               1 << SB_INT64 | 1 << SB_UINT64,
    NUMBERS = FLOATS | INTEGERS,
    BOOLS = 1 << SB_BOOL
};

typedef struct sbi_recipe {
    sbi_operator op;
    sbi_ref (*body)(sbi_work *w); /* runs in our floating-point mode */
    /* Checked at load: "mode=a|b" lists a string's values, its default first; "group=1.." and
     * "p=1..2" bound an integer or each of a list, by 2^31 - 1 if no end is given; and "to=type"
     * asks for an element type. */
    const char *rules;
    sb_status (*check)(const sbi_onnx_node *node); /* NULL, or what rules can't say */
    /* For bodies that serve several operators. */
    sb_unary *unary;
    sb_binary *binary;
    sb_reducer *reducer;
    int variant;
    uint32_t apart; /* the data inputs that need not have input 0's type */
    /* The types of input 0; or 0 for any, in an operator that only moves data. With a set, the
     * first output is cast to input 0's type, unless `own_type` is set. */
    uint32_t takes;
    bool own_type;
} sbi_recipe;

sb_status sbi_recipe_run(const sbi_node_run *run);
sb_status sbi_recipe_check(const sbi_operator *op, const sbi_onnx_node *node);

/* The name, the first opset, the least and most inputs, the most outputs, and then the body and
 * any other fields. */
#define OPERATOR(name_, since_, least, most, outputs, ...)                                         \
    {                                                                                              \
        .op.name = (name_), .op.since = (since_), .op.least_inputs = (least),                      \
        .op.most_inputs = (most), .op.most_outputs = (outputs), .op.run = sbi_recipe_run,          \
        .op.check = sbi_recipe_check, .body = __VA_ARGS__                                          \
    }
#define ATTRIBUTES(text) .op.attributes = (text)
#define READS(inputs) .op.read_inputs = (inputs)
/* For `read_inputs` and `apart`: an input and all after it. */
#define FROM(index) (~0u << (index))

static inline const sbi_recipe *sbi_recipe_of(const sbi_work *w) {
    return (const sbi_recipe *)w->run->op;
}

/* The place of a string attribute's value among those that the rules list. */
int sbi_choice_of(const sbi_work *w, const char *name);

/* An integer attribute, 0 by default, as a bool. */
static inline bool sbi_flag(const sbi_work *w, const char *name) {
    return sbi_attribute_int(w->node, name, 0) != 0;
}

/* The type that an attribute names. *dtype stays as it is if there is none, or it is 0. */
sb_status sbi_type_setting(const sbi_work *w, const char *name, sb_dtype *dtype);

/* Fails unless the input is left out or has one of the types. */
sb_status sbi_input_takes(const sbi_work *w, size_t input, uint32_t types);

/* The failure for arithmetic on an input of float64. */
sb_status sbi_refuse_double(size_t input);

typedef struct sbi_operator_family {
    const sbi_recipe *recipes;
    size_t count;
} sbi_operator_family;

#define FAMILY(name, recipes)                                                                      \
    const sbi_operator_family sbi_##name##_operators = {recipes, SBI_COUNT(recipes)}

#endif
