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
     "", 7},
    {"layer_norm_3x1100_offset", "layer_norm", 2, {X(offset, 3, 1100), X(values, 1100)}, {1e-5},
     "", 3},
    {"layer_norm_9x5x7_nans", "layer_norm", 3, {SBI_INPUT(&nans, SBI_STRIDED, 9, 5, 7)}, {1e-5, 2},
     "", 1},
    {"layer_norm_40x3_bias", "layer_norm", 4, {X(halves, 40, 3), NULL, X(values, 3)}, {0.5},
     "", 5},
    {"rms_norm_35x100_transposed", "rms_norm", 5,
     {SBI_INPUT(&values, SBI_TRANSPOSED, 35, 100), X(values, 100)}, {1e-6},
     "", 3},
    {"rms_norm_2x1100_subnormals", "rms_norm", 6, {X(tiny, 2, 1100)}, {0},
     "", 1},
    {"rms_norm_12x33_infinities", "rms_norm", 7, {X(infinities, 12, 33), X(values, 33)}, {1e-6},
     "", 1},
    {"batch_norm_23x3x7x7_planes", "batch_norm_update", 8,
     {X(values, 23, 3, 7, 7), AFFINE(3), RUNNING(3)}, {1e-5, 0.1},
     "", 7},
    {"batch_norm_70x37_columns", "batch_norm_update", 9,
     {X(offset, 70, 37), AFFINE(37), RUNNING(37)}, {1e-5, 0.1},
     "", 7},
    {"batch_norm_2x9x20_channels_last", "batch_norm", 10,
     {SBI_INPUT(&nans, SBI_TRANSPOSED, 2, 9, 20)}, {1e-5, 0.1, 1},
     "", 1},
    {"batch_norm_3x4x40_evaluation", "batch_norm", 11,
     {X(values, 3, 4, 40), AFFINE(4), RUNNING(4)}, {1e-3, 0.1, 0},
     "", 7},
    {"batch_norm_5x35_evaluation", "batch_norm", 12,
     {X(infinities, 5, 35), NULL, X(values, 35), RUNNING(35)}, {1e-3, 0.1, 0},
     "", 5},
};
/* clang-format on */

const sbi_family sbi_norm_cases = {cases, SBI_COUNT(cases)};
