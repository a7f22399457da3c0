/* The norms: rows, channels as planes and as columns, and parameters' sums past one chunk. */
#include "verify/cases.h"

static const sbi_values values = {sbi_fill_floats, SB_FLOAT32, 0, -4, 3};
static const sbi_values offset = {sbi_fill_uniform, SB_FLOAT32, 0, 99, 101};
static const sbi_values tiny = {sbi_fill_floats, SB_FLOAT32, 0, -155, -60};
static const sbi_values halves = {sbi_fill_floats, SB_BFLOAT16, 0, -4, 3};
static const sbi_values infinities = {sbi_fill_infinities, SB_FLOAT32, 150, -4, 3};
static const sbi_values nans = {sbi_fill_nans, SB_FLOAT32, 150, -4, 3};

#define X(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)
#define AFFINE(n) X(values, n), X(values, n)
#define RUNNING(n) X(values, n), X(offset, n)

/* clang-format off */
static const sbi_case cases[] = {
    {"layer_norm_1030x65_threads", "layer_norm", 1, {X(values, 1030, 65), AFFINE(65)}, {1e-5},
     "0514987a57703e4fd92f40c7357e7c24ffaa5da17270ef4022bd29606c236171", 7},
    {"layer_norm_3x1100_offset", "layer_norm", 2, {X(offset, 3, 1100), X(values, 1100)}, {1e-5},
     "cbe4ef49f572348b2e2e5b1980bb22680eb07ac69730f62a63651c984e0a631a", 3},
    {"layer_norm_9x5x7_nans", "layer_norm", 3, {SBI_INPUT(&nans, SBI_STRIDED, 9, 5, 7)}, {1e-5, 2},
     "d226b0beaa0ecef74f2cb8c510b14b8f6a66f394d19261702fa5fe4406873a45", 1},
    {"layer_norm_40x3_bias", "layer_norm", 4, {X(halves, 40, 3), NULL, X(values, 3)}, {0.5},
     "ed188787391832c89b11a6223dd472f2dd0396c9365384689f2e5c3404719557", 5},
    {"rms_norm_35x100_transposed", "rms_norm", 5,
     {SBI_INPUT(&values, SBI_TRANSPOSED, 35, 100), X(values, 100)}, {1e-6},
     "a0b580d12142490951ccc7332b41d421a3880d99aba4069a9c9efd2a44168e26", 3},
    {"rms_norm_2x1100_subnormals", "rms_norm", 6, {X(tiny, 2, 1100)}, {0},
     "7b39691f48b6eface72bd15cc9ee590769dd785fb11288d4c60fe7e337566c1d", 1},
    {"rms_norm_12x33_infinities", "rms_norm", 7, {X(infinities, 12, 33), X(values, 33)}, {1e-6},
     "f7c94a9ac09c68171e94259ed69ab4db6a6ed84c7fca2e81740cb4a38b4604d0", 1},
    {"batch_norm_update_23x3x7x7_planes", "batch_norm_update", 8,
     {X(values, 23, 3, 7, 7), AFFINE(3), RUNNING(3)}, {1e-5, 0.1},
     "c8441e51d41eb13118cfc5dc5acdd21ff602e549f52869a741038a4eed795198", 7},
    {"batch_norm_update_70x37_columns", "batch_norm_update", 9,
     {X(offset, 70, 37), AFFINE(37), RUNNING(37)}, {1e-5, 0.1},
     "de9cc9db35ead455399e2efb5db12aab1b3225271c64c51d988b1bb0e983306a", 7},
    {"batch_norm_2x9x20_channels_last", "batch_norm", 10,
     {SBI_INPUT(&nans, SBI_TRANSPOSED, 2, 9, 20)}, {1e-5, 0.1, 1},
     "7b5ada9247872e74a7afb30ac0b4ca0db73b46532f718cb6cc8086fef9ecbae3", 1},
    {"batch_norm_3x4x40_evaluation", "batch_norm", 11,
     {X(values, 3, 4, 40), AFFINE(4), RUNNING(4)}, {1e-3, 0.1, 0},
     "d1944e3ad7acd4d5149886c748ff4193541c990ac0f3b83238b239cd31b51525", 7},
    {"batch_norm_5x35_evaluation", "batch_norm", 12,
     {X(infinities, 5, 35), NULL, X(values, 35), RUNNING(35)}, {1e-3, 0.1, 0},
     "aa8aedc799cedce43ded714dc9bec2e6a7ff7eef003987a3b90e88d990c3aad3", 5},
    {"group_norm_2x6x7", "group_norm", 71, {X(values, 2, 6, 7), AFFINE(6)}, {3, 1e-5},
     "d3df9c0ecea9ee2d97d4c9ca1685d45e26e1d2c34b8f836d9804ba05de62ef09", 7},
};
/* clang-format on */

const sbi_case_family sbi_norm_cases = {cases, SBI_COUNT(cases)};
