/* Softmax and its relatives: long rows, short ones, columns, and every way to use a target. */
#include "verify/cases.h"

static const sbi_values logits = {sbi_fill_floats, SB_FLOAT32, 0, -4, 3};
static const sbi_values underflowing = {sbi_fill_uniform, SB_FLOAT32, 0, -140, 0};
static const sbi_values halves = {sbi_fill_floats, SB_FLOAT16, 0, -4, 3};
static const sbi_values infinities = {sbi_fill_infinities, SB_FLOAT32, 5, -4, 3};
static const sbi_values nans = {sbi_fill_nans, SB_FLOAT32, 200, -4, 3};
static const sbi_values weights = {sbi_fill_uniform, SB_FLOAT32, 0, 0.25, 4};
static const sbi_values few_classes = {sbi_fill_integers, SB_INT64, 0, -1, 9};
static const sbi_values many_classes = {sbi_fill_integers, SB_INT32, 0, 0, 1099};

#define X(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)

/* clang-format off */
static const sbi_case cases[] = {
    {"softmax_40x1030_threads", "softmax", 1, {X(logits, 40, 1030)}, {-1},
     "", 1},
    {"softmax_37x70_nans", "softmax", 2, {X(nans, 37, 70)}, {1},
     "", 1},
    {"softmax_300x3_infinities", "softmax", 3, {X(infinities, 300, 3)}, {1},
     "", 1},
    {"softmax_2x70x41_columns", "softmax", 4, {X(underflowing, 2, 70, 41)}, {1},
     "", 1},
    {"log_softmax_9x100_transposed", "log_softmax", 5,
     {SBI_INPUT(&halves, SBI_TRANSPOSED, 9, 100)}, {-1},
     "", 1},
    {"log_softmax_70x19_infinities", "log_softmax", 6, {X(infinities, 70, 19)}, {-1},
     "", 1},
    {"log_softmax_3x1100_long", "log_softmax", 7, {X(logits, 3, 1100)}, {-1},
     "", 1},
    {"logsumexp_5x6x9_strided", "logsumexp", 8,
     {SBI_INPUT(&logits, SBI_STRIDED, 5, 6, 9)}, {1, 0, 2, 0, 2},
     "", 1},
    {"logsumexp_1030x9_columns", "logsumexp", 9, {X(underflowing, 1030, 9)}, {0, 0, 1, 0},
     "", 1},
    {"logsumexp_60x2_infinities", "logsumexp", 10, {X(infinities, 60, 2)}, {0, 0, 1, 1},
     "", 1},
    {"cross_entropy_4x70x10_ignored", "cross_entropy", 11,
     {X(logits, 4, 70, 10), X(few_classes, 4, 70)}, {0, -1, 0},
     "", 1},
    {"cross_entropy_5x1100_smoothed", "cross_entropy", 12,
     {X(logits, 5, 1100), X(many_classes, 5), X(weights, 1100)}, {0, -100, 0.1},
     "", 1},
    {"cross_entropy_30x45_unreduced", "cross_entropy", 13,
     {SBI_INPUT(&nans, SBI_REVERSED, 30, 45), X(few_classes, 30)}, {2, -1, 0.25},
     "", 1},
    {"cross_entropy_20x10_sum", "cross_entropy", 14,
     {X(underflowing, 20, 10), X(few_classes, 20), X(weights, 10)}, {1, -1, 0},
     "", 1},
};
/* clang-format on */

const sbi_family sbi_softmax_cases = {cases, SBI_COUNT(cases)};
