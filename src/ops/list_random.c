/* The list's entries for draws, dropout and initialisers. A double holds 53 bits, so each 64-bit
 * parameter is passed as its lower and upper 32. */
#include "base/error.h"
#include "ops/entry.h"
#include "samebits/random.h"

static uint64_t join(const double *halves) {
    return (uint32_t)sbi_param_int64(halves[0]) | (uint64_t)sbi_param_int64(halves[1]) << 32;
}

#define GENERATOR_NAMES "seed0", "seed1", "stream0", "stream1"
#define GENERATOR (&(sb_generator){join(params), join(params + 2)})
#define SHAPE_AT(index) sbi_param_int(params[index]), sbi_param_list(params + (index)).sizes

SBI_CALL(uniform, sb_random_uniform(context, out, GENERATOR, SHAPE_AT(6), params[4], params[5]))
SBI_CALL(normal, sb_random_normal(context, out, GENERATOR, SHAPE_AT(6), params[4], params[5]))
SBI_CALL(integers, sb_random_integers(context, out, GENERATOR, SHAPE_AT(8),
                                      (int64_t)join(params + 4), (int64_t)join(params + 6)))
SBI_CALL(permutation, sb_random_permutation(context, out, GENERATOR, sbi_param_int64(params[4])))
SBI_CALL(categorical, sb_random_categorical(context, out, GENERATOR, in[0]))
SBI_CALL(dropout, sb_dropout(context, out, GENERATOR, in[0], params[4]))

/* Defines an initialiser's entry, which fills *out, or a new tensor in the shape at `index`. */
#define INITIALISER(name, index, ...)                                                              \
    static sb_status call_init_##name(sb_context *context, sb_tensor **out, sbi_tensors in,        \
                                      const double *params) {                                      \
        (void)in;                                                                                  \
        sb_tensor *tensor = *out;                                                                  \
        if (!tensor) {                                                                             \
            SBI_TRY(sb_tensor_create(context, &tensor, SB_FLOAT32, SHAPE_AT(index), NULL));        \
        }                                                                                          \
        return deliver(out, tensor, sb_init_##name(context, tensor, __VA_ARGS__));                 \
    }

static sb_status deliver(sb_tensor **out, sb_tensor *tensor, sb_status status) {
    if (status == SB_OK) {
        *out = tensor;
    } else if (!*out) {
        sb_tensor_release(tensor);
    }
    return status;
}

INITIALISER(constant, 1, params[0])
INITIALISER(uniform, 6, GENERATOR, params[4], params[5])
INITIALISER(normal, 6, GENERATOR, params[4], params[5])
INITIALISER(xavier_uniform, 5, GENERATOR, params[4])
INITIALISER(xavier_normal, 5, GENERATOR, params[4])
INITIALISER(kaiming_uniform, 6, GENERATOR, params[4], (sb_fan)sbi_param_int(params[5]))
INITIALISER(kaiming_normal, 6, GENERATOR, params[4], (sb_fan)sbi_param_int(params[5]))
INITIALISER(orthogonal, 5, GENERATOR, params[4])

#define FROM_NOTHING(name, ...)                                                                    \
    { #name, 1, {NULL }, {GENERATOR_NAMES, __VA_ARGS__ }, call_##name }

static const sbi_op operations[] = {
    FROM_NOTHING(uniform, "low", "high", "#shape"),
    FROM_NOTHING(normal, "mean", "std", "#shape"),
    FROM_NOTHING(integers, "low0", "low1", "high0", "high1", "#shape"),
    FROM_NOTHING(permutation, "n"),
    {"categorical", 1, {"logits"}, {GENERATOR_NAMES}, call_categorical},
    {"dropout", 1, {"x"}, {GENERATOR_NAMES, "p"}, call_dropout},
    {"init_constant", 1, {NULL}, {"value", "#shape"}, call_init_constant},
    FROM_NOTHING(init_uniform, "low", "high", "#shape"),
    FROM_NOTHING(init_normal, "mean", "std", "#shape"),
    FROM_NOTHING(init_xavier_uniform, "gain", "#shape"),
    FROM_NOTHING(init_xavier_normal, "gain", "#shape"),
    FROM_NOTHING(init_kaiming_uniform, "gain", "fan", "#shape"),
    FROM_NOTHING(init_kaiming_normal, "gain", "fan", "#shape"),
    FROM_NOTHING(init_orthogonal, "gain", "#shape"),
};

const sbi_op_family sbi_random_ops = {operations, SBI_COUNT(operations)};
