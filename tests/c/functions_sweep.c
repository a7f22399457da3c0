/* The elementary functions, the activations and their gradients against the oracle. */
#include "support/support.h"

#include <string.h>

static const struct {
    const char *name;
    int inputs;
} functions[] = {
    {"exp", 1},         {"expm1", 1},     {"log", 1},    {"log1p", 1},       {"sin", 1},
    {"cos", 1},         {"tanh", 1},      {"erf", 1},    {"erfc", 1},        {"sigmoid", 1},
    {"silu", 1},        {"softplus", 1},  {"gelu", 1},   {"gelu_tanh", 1},   {"pow", 2},
    {"leaky_relu", 2},  {"elu", 2},       {"exp2", 1},   {"log2", 1},        {"log10", 1},
    {"tan", 1},         {"asin", 1},      {"acos", 1},   {"atan", 1},        {"atan2", 2},
    {"sinh", 1},        {"cosh", 1},      {"asinh", 1},  {"acosh", 1},       {"atanh", 1},
    {"logit", 1},       {"logaddexp", 2}, {"xlogy", 2},  {"log_sigmoid", 1}, {"mish", 1},
    {"hardsigmoid", 1}, {"hardswish", 1}, {"lgamma", 1}, {"digamma", 1},     {"trigamma", 1},
    {"erfinv", 1}};

enum {
    COMMON = 17, /* the first functions, which get more rounds */
    WORK = 16    /* multiply-adds in a typical element */
};

/* Zeros, infinities, NaNs, the extremes, and pow's special exponents with their neighbours. */
static const uint64_t edges[] = {0x00000000, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00001,
                                 0xffa00000, 0x00000001, 0x807fffff, 0x7f7fffff, 0xff7fffff,
                                 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40400000,
                                 0xc0400000, 0x3f000000, 0xbf000000, 0x3fc00000, 0x40800000,
                                 0x3f7fffff, 0xbf800001, 0x4b7fffff, 0xcb800001, 0x4affffff};
static const sbi_values special = {sbi_fill_list, .period = SBI_COUNT(edges), .list = edges};

static const sbi_values kinds[] = {
    {sbi_fill_floats, .low = -6, .high = 3},
    {sbi_fill_uniform, .low = -16, .high = 16},
    {sbi_fill_uniform, .low = -190, .high = 100},
    {sbi_fill_nans, .low = -150, .high = 127, .period = 20},
    {sbi_fill_infinities, .low = -27, .high = 27, .period = 20},
    {sbi_fill_floats, SB_FLOAT64, .low = -4, .high = 4},
    {sbi_fill_nans, SB_FLOAT16, 20, -26, 15},
    {sbi_fill_integers, SB_INT32, .low = -3, .high = 6},
};

/* Releases the inputs. */
static void check(sbi_random *random, size_t f, sb_tensor *x, sb_tensor *b, arrangement how,
                  int64_t count) {
    sb_tensor *inputs[SBI_MAX_INPUTS] = {x, functions[f].inputs == 2 ? b : NULL};
    unsigned wanted = 0;
    for (int i = 0; i < functions[f].inputs; i++) {
        wanted |= (unsigned)oracle_is_float(sb_tensor_dtype(inputs[i])) << i;
    }
    CHECK(check_op(random, functions[f].name, inputs, NULL, how, count * WORK), "refused");
    if (wanted && oracle_find_rule(functions[f].name)) {
        check_gradients(random, functions[f].name, inputs, NULL, wanted, how, count * WORK);
    }
    sb_tensor_release(x);
    sb_tensor_release(b);
}

static void sweep(sbi_random *random, size_t f) {
    const int64_t side = SBI_COUNT(edges);
    check(random, f, new_input(random, &special, PLAIN, SHAPE(side, 1)),
          new_input(random, &special, PLAIN, SHAPE(side)), PLAIN, side * side);
    for (int round = 0; round < rounds(f < COMMON ? 24 : 6); round++) {
        const int64_t shape[] = {1 + random_below(random, 3), random_below(random, 9),
                                 1 + random_below(random, 70)};
        const int ndim = round % 7 == 6 ? (int)random_below(random, 3) : 3,
                  shared = (int)random_below(random, ndim + 1);
        const arrangement how = (arrangement)random_below(random, 3);
        sb_tensor *x =
            new_input(random, &kinds[(size_t)round % SBI_COUNT(kinds)], how, ndim, shape);
        sb_tensor *b = new_input(random, &kinds[random_below(random, SBI_COUNT(kinds))], how,
                                 shared, shape + ndim - shared);
        check(random, f, x, b, how, shape[0] * shape[1] * shape[2]);
    }
}

/* Every function runs through the same loop, so `make test` takes a few at this size. */
static void large(sbi_random *random, size_t f) {
    check(random, f, new_input(random, &kinds[0], PLAIN, SHAPE(1024, 1024)),
          new_input(random, &ordinary, PLAIN, SHAPE(1024)), PLAIN, 1 << 20);
}

static void refusals(sbi_random *random) {
    sb_tensor *x = new_input(random, &ordinary, PLAIN, SHAPE(2, 3));
    sb_tensor *b = new_input(random, &ordinary, PLAIN, SHAPE(4)), *y = NULL;
    FAILS(sb_pow(NULL, &y, x, b), SB_ERROR_VALUE, "pow: b has shape");
    FAILS(sb_leaky_relu(NULL, &y, x, b), SB_ERROR_VALUE, "leaky_relu: slope has shape");
    FAILS(sb_elu(NULL, &y, x, NULL), SB_ERROR_VALUE, "alpha");
    FAILS(sb_gelu(NULL, &y, NULL), SB_ERROR_VALUE, "x");
    CHECK(!y, "a failed call gave a result");
    output out = new_output(random, SB_FLOAT32, PLAIN, SHAPE(3, 2));
    FAILS(sb_tanh(NULL, &out.tensor, x), SB_ERROR_VALUE, "shape");
    check_untouched(out);
    sb_tensor_release(out.tensor);
    sb_tensor_release(x);
    sb_tensor_release(b);
}

int main(void) {
    sbi_random random = sbi_random_seeded(1);
    for (size_t f = 0; f < SBI_COUNT(functions); f++) {
        sweep(&random, f);
        const char *name = functions[f].name;
        if (!is_brief() &&
            (rounds(1) > 1 || strcmp(name, "tanh") == 0 || strcmp(name, "gelu") == 0)) {
            large(&random, f);
        }
    }
    refusals(&random);
    return 0;
}
