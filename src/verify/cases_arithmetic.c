/* Cases for arithmetic, comparisons, where, clamp and casts. */
#include "verify/cases.h"

/* Both zeros, 1 twice so that there are ties, infinities, NaNs, subnormals and the extremes. */
static const uint64_t edges[] = {0x00000000, 0x80000000, 0x3f800000, 0x3f800000, 0xbf800000, 0x7f800000, 0xff800000, 0x7fc00001, 0xffa00000, 0x00000001, 0x807fffff, 0x7f7fffff, 0x40490fdb};
static const uint64_t integer_edges[] = {0, 1, UINT64_MAX, 7, (uint64_t)-7, 3, INT64_MAX, (uint64_t)INT64_MIN, 0x20000000000001, 0x20000000000000};

static const sbi_values special = {sbi_fill_list, .period = SBI_COUNT(edges), .list = edges};
static const sbi_values integers = {sbi_fill_list, SB_INT64, SBI_COUNT(integer_edges), .list = integer_edges};
static const sbi_values ordinary = {sbi_fill_floats, .low = -4, .high = 1};
static const sbi_values wide = {sbi_fill_nans, .low = -30, .high = 66, .period = 50};
static const sbi_values doubles = {sbi_fill_infinities, SB_FLOAT64, 50, -160, 140};
static const sbi_values halves = {sbi_fill_nans, SB_FLOAT16, 20, -26, 15};
static const sbi_values bytes = {sbi_fill_wide_integers, SB_INT8, .low = 0, .high = 7};
static const sbi_values naturals = {sbi_fill_wide_integers, SB_UINT16, .low = 0, .high = 16};
static const sbi_values flags = {sbi_fill_flags, SB_BOOL, .period = 2};

#define C(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)

/* Every pair of the special floats, or of the special integers. */
#define PAIRS(op, grads, hash) {#op "_13x13_special", #op, 1, {C(special, 13, 1), C(special, 13)}, .digest = (hash), .gradients = (grads)}
#define INTEGERS(op, hash) {#op "_10x10_int64", #op, 1, {C(integers, 10, 1), C(integers, 10)}, .digest = (hash)}
#define RANDOM(op, hash) {#op "_3x37x21_broadcast", #op, 2, {SBI_INPUT(&ordinary, SBI_TRANSPOSED, 3, 37, 21), C(ordinary, 3, 1, 21)}, .digest = (hash), .gradients = 3}
#define UNARY(op, kind, grads, hash) {#op "_67_" #kind, #op, 3, {C(kind, 67)}, .digest = (hash), .gradients = (grads)}
#define CAST(kind, name, dtype, grads, hash) {"cast_600_" #kind "_to_" #name, "cast", 4, {C(kind, 600)}, {dtype}, hash, grads}

static const sbi_case cases[] = {
PAIRS(add, 3, ""),
RANDOM(add, ""),
INTEGERS(add, ""),
PAIRS(subtract, 3, ""),
RANDOM(subtract, ""),
INTEGERS(subtract, ""),
PAIRS(multiply, 3, ""),
RANDOM(multiply, ""),
INTEGERS(multiply, ""),
PAIRS(divide, 3, ""),
RANDOM(divide, ""),
INTEGERS(divide, ""),
PAIRS(maximum, 3, ""),
RANDOM(maximum, ""),
INTEGERS(maximum, ""),
PAIRS(minimum, 3, ""),
RANDOM(minimum, ""),
INTEGERS(minimum, ""),
INTEGERS(floor_divide, ""),
INTEGERS(remainder, ""),
PAIRS(equal, 0, ""),
INTEGERS(equal, ""),
PAIRS(not_equal, 0, ""),
INTEGERS(not_equal, ""),
PAIRS(less, 0, ""),
INTEGERS(less, ""),
PAIRS(less_equal, 0, ""),
INTEGERS(less_equal, ""),
PAIRS(greater, 0, ""),
INTEGERS(greater, ""),
PAIRS(greater_equal, 0, ""),
INTEGERS(greater_equal, ""),
PAIRS(logical_and, 0, ""),
INTEGERS(logical_and, ""),
PAIRS(logical_or, 0, ""),
INTEGERS(logical_or, ""),
PAIRS(logical_xor, 0, ""),
INTEGERS(logical_xor, ""),
UNARY(negative, special, 1, ""),
UNARY(negative, integers, 0, ""),
UNARY(abs, special, 1, ""),
UNARY(abs, integers, 0, ""),
UNARY(relu, special, 1, ""),
UNARY(relu, integers, 0, ""),
UNARY(sqrt, special, 1, ""),
UNARY(sqrt, wide, 1, ""),
UNARY(logical_not, special, 0, ""),
UNARY(logical_not, flags, 0, ""),
{"add_300x500_threads", "add", 5, {C(ordinary, 300, 500), C(ordinary, 500)}, {0}, "", 3},
{"multiply_40x3_bytes", "multiply", 6, {C(bytes, 40, 3), SBI_INPUT(&naturals, SBI_REVERSED, 3)}, {0}, ""},
{"subtract_9x30_storage", "subtract", 7, {SBI_INPUT(&halves, SBI_STRIDED, 9, 30), C(doubles, 9, 1)}, {0}, "", 3},
{"where_13x13_special", "where", 8, {C(flags, 13, 13), C(special, 13, 1), C(special, 13)}, {0}, "", 6},
{"where_5x40_halves", "where", 9, {C(special, 40), C(halves, 5, 40), C(halves, 5, 1)}, {0}, "", 6},
{"clamp_13x13x13_special", "clamp", 10, {C(special, 13, 1, 1), C(special, 13, 1), C(special, 13)}, {0}, "", 7},
{"clamp_7x50_high", "clamp", 11, {C(ordinary, 7, 50), NULL, C(ordinary, 1)}, {0}, "", 5},
CAST(wide, float16, SB_FLOAT16, 1, ""),
CAST(wide, bfloat16, SB_BFLOAT16, 1, ""),
CAST(special, float16, SB_FLOAT16, 1, ""),
CAST(special, bfloat16, SB_BFLOAT16, 1, ""),
CAST(doubles, float16, SB_FLOAT16, 1, ""),
CAST(halves, float32, SB_FLOAT32, 1, ""),
CAST(wide, float64, SB_FLOAT64, 1, ""),
CAST(wide, int64, SB_INT64, 0, ""),
CAST(wide, int32, SB_INT32, 0, ""),
CAST(wide, uint8, SB_UINT8, 0, ""),
CAST(doubles, uint64, SB_UINT64, 0, ""),
CAST(doubles, bool, SB_BOOL, 0, ""),
CAST(integers, int8, SB_INT8, 0, ""),
CAST(integers, float64, SB_FLOAT64, 0, ""),
};

const sbi_family sbi_arithmetic_cases = {cases, SBI_COUNT(cases)};
