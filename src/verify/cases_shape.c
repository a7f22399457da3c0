/* Cases for views, copies, concat and pad, and for the products that have gradients. */
#include <math.h>

#include "verify/cases.h"

static const sbi_values ordinary = {sbi_fill_floats, .low = -4, .high = 1};
static const sbi_values nans = {sbi_fill_nans, .low = -140, .high = 1, .period = 5};
static const sbi_values halves = {sbi_fill_nans, SB_BFLOAT16, 9, -4, 1};
static const sbi_values bytes = {sbi_fill_wide_integers, SB_INT8, .low = 0, .high = 7};
static const sbi_values naturals = {sbi_fill_wide_integers, SB_UINT32, .low = 0, .high = 32};

#define C(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)
#define T(values, ...) SBI_INPUT(&(values), SBI_TRANSPOSED, __VA_ARGS__)
#define S(values, ...) SBI_INPUT(&(values), SBI_STRIDED, __VA_ARGS__)

static const sbi_case cases[] = {
    {"reshape_4x6x5_view", "reshape", 1, {C(nans, 4, 6, 5)}, {3, 2, -1, 10}, "", 1},
    {"reshape_4x6x5_copy", "reshape", 2, {T(nans, 4, 6, 5)}, {2, 8, 15}, "", 1},
    {"permute_3x4x5x6_nans", "permute", 3, {S(nans, 3, 4, 5, 6)}, {4, 2, 0, -1, 1}, "", 1},
    {"transpose_70x130_halves", "transpose", 4, {C(halves, 70, 130)}, {0, -1}, "", 1},
    {"broadcast_to_5x1x7_ordinary", "broadcast_to", 5, {C(ordinary, 5, 1, 7)}, {4, 3, 5, 40, 7}, "", 1},
    {"slice_9x20_forwards", "slice", 6, {C(nans, 9, 20)}, {1, 3, -2, 4}, "", 1},
    {"slice_9x20_backwards", "slice", 7, {T(nans, 9, 20)}, {0, INFINITY, -INFINITY, -2}, "", 1},
    {"select_4x6x5_nans", "select", 8, {C(nans, 4, 6, 5)}, {1, -2}, "", 1},
    {"copy_70x130_transposed", "copy", 9, {T(nans, 70, 130)}, {0}, "", 1},
    {"concat_3x17_nans", "concat", 10, {C(nans, 3, 5), T(nans, 3, 1), S(nans, 3, 11)}, {-1}, "", 7},
    {"concat_5x9_integers", "concat", 11, {C(bytes, 2, 9), C(naturals, 3, 9)}, {0}, ""},
    {"pad_2x5x6_zeros", "pad", 12, {C(nans, 2, 5, 6)}, {6, 0, 1, 2, 0, 3, 4}, "", 1},
    {"pad_5x6_bytes", "pad", 13, {T(bytes, 5, 6), C(naturals, 1)}, {4, 1, 1, 0, 2}, ""},

    {"matmul_3x100x19x21_gradients", "matmul", 14, {C(ordinary, 3, 100, 19), T(ordinary, 19, 21)}, {0}, "", 3},
    {"matmul_2x3x9x7x5_gradients", "matmul", 15, {C(ordinary, 2, 1, 9, 7), C(ordinary, 3, 7, 5)}, {0}, "", 3},
    {"matmul_1x300x1_gradients", "matmul", 16, {C(ordinary, 300), C(ordinary, 300)}, {0}, "", 3},
    {"linear_2x150x33x70_bias", "linear", 17, {C(ordinary, 2, 150, 33), C(ordinary, 70, 33), C(ordinary, 70)}, {0}, "", 7},
    {"linear_40x300x2_narrow", "linear", 18, {C(ordinary, 40, 300), C(halves, 2, 300), S(ordinary, 2)}, {0}, "", 7},
    {"linear_1x9x5_plain", "linear", 19, {C(ordinary, 9), T(ordinary, 5, 9)}, {0}, "", 3},
};

const sbi_family sbi_shape_cases = {cases, SBI_COUNT(cases)};
