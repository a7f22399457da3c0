/* Elementwise operations, described as data: a function of the map primitive, a rule for the
 * result's type, and one more function for each input's gradient. */
#ifndef SBI_OPS_ELEMENTWISE_H
#define SBI_OPS_ELEMENTWISE_H

#include "base/args/map.h"

typedef enum sbi_typing {
    SBI_FLOATS,   /* always float32 */
    SBI_NUMBERS,  /* the inputs' common integer type, or float32 */
    SBI_INTEGERS, /* the same, but floats are refused */
    SBI_TESTS,    /* compared as for SBI_NUMBERS; the result is bool */
    SBI_CHOICE    /* a bool picks one of two inputs of one type, whose bits are kept */
} sbi_typing;

/* `operands` spells op's inputs: g for the result's gradient, y for the result, and a to d for
 * the operation's inputs. With "", the gradient is g itself. */
typedef struct sbi_derivative {
    sbi_map_op op;
    const char *operands;
} sbi_derivative;

#define SBI_UNCHANGED                                                                              \
    { .operands = "" }
#define SBI_NO_GRADIENT                                                                            \
    { 0 }
#define SBI_FLAT                                                                                   \
    { SBI_MAP_if_greater, "ggg" } /* +0, since g is never above itself */

typedef struct sbi_elementwise {
    const char *name;
    const char *inputs[SBI_MAP_INPUTS + 1]; /* up to the first NULL */
    sbi_map_op op;
    sbi_typing typing;
    sbi_derivative derivatives[SBI_MAP_INPUTS]; /* with none at all, nothing is recorded */
} sbi_elementwise;

/* Checks, broadcasts, records and runs. `spec` must outlive the call's record. */
sb_status sbi_elementwise_run(sb_context *context, sb_tensor **out, const sbi_elementwise *spec,
                              const sb_tensor *const *inputs);

/* Defines sb_NAME. The last arguments are the derivatives. */
#define SBI_DEFINE_UNARY(name, typing, ...)                                                        \
    sb_status sb_##name(sb_context *context, sb_tensor **out, const sb_tensor *x) {                \
        static const sbi_elementwise spec = {#name, {"x"}, SBI_MAP_##name, typing, {__VA_ARGS__}}; \
        return sbi_elementwise_run(context, out, &spec, &x);                                       \
    }

#define SBI_DEFINE_BINARY(name, typing, ...)                                                       \
    sb_status sb_##name(sb_context *context, sb_tensor **out, const sb_tensor *a,                  \
                        const sb_tensor *b) {                                                      \
        static const sbi_elementwise spec = {                                                      \
            #name, {"a", "b"}, SBI_MAP_##name, typing, {__VA_ARGS__}};                             \
        return sbi_elementwise_run(context, out, &spec, (const sb_tensor *const[]){a, b});         \
    }

/* The type that holds the tensors' values: theirs if they agree, else the common integer type, or
 * float32 if one is a float. */
sb_dtype sbi_common_type(const sb_tensor *const *tensors, size_t count);

#endif
