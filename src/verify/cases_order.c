/* Cases for sort, argsort and topk. A key is OP_SHAPE_KIND. */
#include "verify/cases.h"

static const sbi_values ordinary = {sbi_fill_floats, .low = -4, .high = 1};
static const sbi_values ties = {sbi_fill_floats, .low = -152, .high = -147};
static const sbi_values nans = {sbi_fill_nans, .low = -4, .high = 1, .period = 9};
static const sbi_values infinities = {sbi_fill_infinities, SB_FLOAT16, .high = 1, .period = 9};
static const sbi_values int64s = {sbi_fill_wide_integers, SB_INT64, .low = 0, .high = 63};
static const sbi_values uint64s = {sbi_fill_wide_integers, SB_UINT64, .low = 0, .high = 63};
/* They differ only below float32's precision. */
static const sbi_values nearby = {sbi_fill_integers, SB_INT32, .low = 0x1p30, .high = 0x1p30 + 200};

#define X(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)

static const sbi_case cases[] = {
    {"sort_5x37_nans",
     "sort",
     1,
     {X(nans, 5, 37)},
     {1, false},
     "ebbdd472dbc091bc2199c0b6d894937730084b785ad3c04465215524369d1044",
     .gradients = 1},
    {"sort_129x3_ties",
     "sort",
     2,
     {X(ties, 129, 3)},
     {0, true},
     "91bc3d8fef196782b0331777ee1d09d7e1c0d6d88068b864c3aa41467845e11a",
     .gradients = 1},
    {"sort_2x150_int64",
     "sort",
     3,
     {X(int64s, 2, 150)},
     {-1, false},
     "74efd8b2d3704bbaf2eb98ebbb5a869ae855668bc7a5f753dd3c1f978435560a"},
    {"argsort_3x128_ties",
     "argsort",
     4,
     {X(ties, 3, 128)},
     {1, true},
     "9831b326576b9198ee0d68cec1ec1bb174cf934b18c31fda050e61345147de51"},
    {"argsort_2x300_infinities",
     "argsort",
     5,
     {SBI_INPUT(&infinities, SBI_REVERSED, 2, 300)},
     {1, false},
     "aa1086296eb4987060d50a6ea820ebacb4440d6f9e671426700466df5d9e5e62"},
    {"argsort_40_uint64",
     "argsort",
     6,
     {X(uint64s, 40)},
     {0, true},
     "a26003334e504a4cb329c5dfc9a1d73373598693dbd6c593968817235f9e19d4"},
    {"topk_6x50257_vocabulary",
     "topk",
     7,
     {X(ordinary, 6, 50257)},
     {40, -1, true},
     "c539b87eaa6803438c43b76daa6dbae910cb352fd83e0f98f38f51f5d6f885ef"},
    {"topk_3x700_nans",
     "topk",
     8,
     {X(nans, 3, 700)},
     {5, 1, true},
     "fb0b19d970cd9abf19f5a912337ad12837a93f6aee6bf3b5a87fb6d192feba2e",
     .gradients = 1},
    {"topk_1001x2_ties",
     "topk",
     9,
     {X(ties, 1001, 2)},
     {9, 0, false},
     "f0aaad3c05d9c48ab78c983c25f68be37194958de090499d97bfb59081cdf321",
     .gradients = 1},
    {"topk_9x8_few",
     "topk",
     10,
     {X(ordinary, 9, 8)},
     {2, 1, true},
     "06c007f24c4127491021bc8715960ffdb71ff378838356a6dc101f920ced0bf3",
     .gradients = 1},
    {"topk_2x500_int32",
     "topk",
     11,
     {X(nearby, 2, 500)},
     {7, 1, true},
     "956874caf2bf1c39246c85484160066a55d4a8765faf5ef979220cc2194f259b"},
};

const sbi_family sbi_order_cases = {cases, SBI_COUNT(cases)};
