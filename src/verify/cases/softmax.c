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
     "0e417792e7432881e256a5d3e36217eb258163fbecafb40b488152d4359eec76", 1},
    {"softmax_37x70_nans", "softmax", 2, {X(nans, 37, 70)}, {1},
     "06aadce68ba0c312d0a465e9e6526d376e9f1c564762c1d10a50c699f1468831", 1},
    {"softmax_300x3_infinities", "softmax", 3, {X(infinities, 300, 3)}, {1},
     "5aaf1f214466aa0f1ab09ca419793b2ccd83311fdb0ec0c814ad3850277aa487", 1},
    {"softmax_2x70x41_columns", "softmax", 4, {X(underflowing, 2, 70, 41)}, {1},
     "1f3fbfb56ec33ac32aa1f11207495de15a68eff23996da1b07f64319f08b47e1", 1},
    {"log_softmax_9x100_transposed", "log_softmax", 5,
     {SBI_INPUT(&halves, SBI_TRANSPOSED, 9, 100)}, {-1},
     "ebf44073c0c5453317874b1e10bd276109490e28a322ba63c9924484d0602796", 1},
    {"log_softmax_70x19_infinities", "log_softmax", 6, {X(infinities, 70, 19)}, {-1},
     "1ce4eaf935a3657b2f102e2977a8ed5d9ff786fdf35173c485e8816818e0949e", 1},
    {"log_softmax_3x1100_long", "log_softmax", 7, {X(logits, 3, 1100)}, {-1},
     "ee276259fddd066065fe67b98038369dcea31a328244c3d12a49e19fc9be0ea6", 1},
    {"logsumexp_5x6x9_strided", "logsumexp", 8,
     {SBI_INPUT(&logits, SBI_STRIDED, 5, 6, 9)}, {1, 0, 2, 0, 2},
     "a597d0cb4863b9ff4751f549b4483d5fe0a4aa5384e1e3a4c5e9575ecf62d3b1", 1},
    {"logsumexp_1030x9_columns", "logsumexp", 9, {X(underflowing, 1030, 9)}, {0, 0, 1, 0},
     "b7cd6461feb40966b4f32fab1e58596d3b5a56a9dc416b3cb9fa11433f6b9455", 1},
    {"logsumexp_60x2_infinities", "logsumexp", 10, {X(infinities, 60, 2)}, {0, 0, 1, 1},
     "5ef303b6b0eb8536f7801603a7ef2967da48606793e990465f5e9992eded8f52", 1},
    {"cross_entropy_4x70x10_ignored", "cross_entropy", 11,
     {X(logits, 4, 70, 10), X(few_classes, 4, 70)}, {0, -1, 0},
     "53d422157a6eff624144ebf32e945b0ebd69575c2213e6ba365211557bd03d44", 1},
    {"cross_entropy_5x1100_smoothed", "cross_entropy", 12,
     {X(logits, 5, 1100), X(many_classes, 5), X(weights, 1100)}, {0, -100, 0.1},
     "d5f03306cfe3027abebf529b3cabfe2cc71781342fe0019206cf127f1436cfe7", 1},
    {"cross_entropy_30x45_unreduced", "cross_entropy", 13,
     {SBI_INPUT(&nans, SBI_REVERSED, 30, 45), X(few_classes, 30)}, {2, -1, 0.25},
     "f80200e197f14ccc440eee531a1d7215e32e7684fbf26858fa64e55c559e19a5", 1},
    {"cross_entropy_20x10_sum", "cross_entropy", 14,
     {X(underflowing, 20, 10), X(few_classes, 20), X(weights, 10)}, {1, -1, 0},
     "2e571adfe684da1e7ae67d67bfb72443ba28c146233add643dc8f1eedcb9ab55", 1},
};
/* clang-format on */

const sbi_case_family sbi_softmax_cases = {cases, SBI_COUNT(cases)};
