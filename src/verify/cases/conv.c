/* Cases for convolution and pooling. Their parameters start with pairs: stride, dilation, padding
 * before and padding after. */
#include "verify/cases.h"

/* Ties, both zeros, infinities, NaNs and a subnormal. */
static const uint64_t edges[] = {0x80000000, 0x00000000, 0x80000000, 0xff800000, 0xff800000,
                                 0xff800000, 0x3f800000, 0x3f800000, 0xbf800000, 0x00000001,
                                 0x7f800000, 0x80000000, 0x7fc00001, 0xffa00000, 0x40490fdb,
                                 0xbf800000, 0x80000000};

static const sbi_values special = {sbi_fill_list, .period = SBI_COUNT(edges), .list = edges};
static const sbi_values ordinary = {sbi_fill_floats, .low = -4, .high = 1};
static const sbi_values tiny = {sbi_fill_floats, .low = -85, .high = -65};
static const sbi_values infinite = {sbi_fill_infinities, .low = -4, .high = 1, .period = 40};
static const sbi_values nans = {sbi_fill_nans, .low = -4, .high = 1, .period = 60};
static const sbi_values halves = {sbi_fill_floats, SB_FLOAT16, .low = -4, .high = 1};

#define C(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)
#define O(...) C(ordinary, __VA_ARGS__)
#define LAID(layout, ...) SBI_INPUT(&ordinary, SBI_##layout, __VA_ARGS__)
#define SLIDE(stride, dilation, padding)                                                           \
    stride, stride, dilation, dilation, padding, padding, padding, padding

// clang-format off
static const sbi_case cases[] = {
    {"conv2d_2x30x5x7_blocks", "conv2d", 1, {O(2, 30, 5, 7), O(29, 30, 3, 3), O(29)},
     {SLIDE(1, 1, 1), 1},
     "9ac8c7918e33ced49cb601149f813531da7187d71dfcf3c6382dada5b9dc2f45", 7},
    {"conv2d_3x4x21x23_threads", "conv2d", 2, {O(3, 4, 21, 23), O(17, 4, 3, 3)},
     {SLIDE(1, 1, 1), 1},
     "eff4f699dd47faf57da4e37d25bf355333a01999e9aa39414934ea64fcd7277e", 3},
    {"conv2d_1x3x9x10_stride", "conv2d", 3, {O(1, 3, 9, 10), O(70, 3, 3, 3), O(70)},
     {SLIDE(2, 1, 1), 1},
     "e41821b498052f24eda9d17e7d47ce4d703abc72aa03dd5e9efef957d586c047", 7},
    {"conv2d_2x6x9x11_uneven", "conv2d", 4,
     {LAID(TRANSPOSED, 2, 6, 9, 11), LAID(REVERSED, 18, 3, 2, 4), LAID(STRIDED, 18)},
     {3, 2, 2, 2, 0, 3, 2, 1, 2},
     "1629b8fa196c0bd516c6eb447f74ffaf6d779e219f052d723664f2e52c93d9d6", 7},
    {"conv2d_3x17x9x11_pointwise", "conv2d", 5, {O(3, 17, 9, 11), O(19, 17, 1, 1), O(19)},
     {SLIDE(1, 1, 0), 1},
     "108607772c87cba0f53b767a477331eb2d418bb9f934adedafba3790362aa068", 7},
    {"conv2d_2x9x7x7_shortcut", "conv2d", 6, {O(2, 9, 7, 7), O(10, 9, 1, 1)},
     {SLIDE(2, 1, 0), 1},
     "d7f6255916c334cfff1a3668f793264e85939f130d6382c6f2ec57daa2fbd7e0", 3},
    {"conv2d_2x19x12x12_depthwise", "conv2d", 7, {O(2, 19, 12, 12), O(38, 1, 3, 3), O(38)},
     {SLIDE(1, 1, 1), 19},
     "8283ca1ffa0b7514e58dbd5e8e92f9abd9e378b603dfeca9f202ce3833a1c002", 7},
    {"conv2d_3x6x6_special", "conv2d", 8, {C(nans, 3, 6, 6), C(infinite, 9, 3, 2, 2)},
     {SLIDE(1, 1, 1), 1},
     "91e2dbd3e5b72c12708099797320a382788a0d18b901557d2422fb692ebb4c8c", 3},
    {"conv2d_1x2x5x5_underflow", "conv2d", 9, {C(tiny, 1, 2, 5, 5), C(tiny, 3, 2, 2, 1)},
     {SLIDE(1, 1, 0), 1},
     "dda698d81080b8d5dea02ac6eba923200872a592ac40b30c62e0ca5192b78dd5", 3},
    {"conv1d_1x260x97_pointwise", "conv1d", 10, {O(1, 260, 97), O(7, 260, 1)},
     {SLIDE(1, 1, 0), 1},
     "a59afacdf637e1e46c07034ca7de365bebf84c4980201853591fa31a5a320262", 3},
    {"conv1d_2x3x40_causal", "conv1d", 11, {C(halves, 2, 3, 40), O(5, 3, 2), O(5)},
     {1, 1, 64, 1, 64, 0, 0, 0, 1},
     "33937ae89d81639a19586898ac8cd18eab22e75ec644dbcfa84b4dae70f9c5de", 6},

    /* These have their channels last. The last parameter is a chain of ops/list_fused.c. */
    {"conv2d_fused_2x5x7x30_residual", "conv2d_fused", 21,
     {O(2, 5, 7, 30), O(29, 30, 3, 3), O(29), C(nans, 2, 5, 7, 29)}, {SLIDE(1, 1, 1), 1, 1},
     "d9817f41091359540d0ca4f868e49bac27263467f27aca5b2789fb9518b244eb"},
    {"conv2d_fused_1x37x35x3_stem", "conv2d_fused", 22,
     {LAID(TRANSPOSED, 1, 37, 35, 3), O(18, 3, 5, 5), O(18)}, {SLIDE(2, 1, 2), 1, 0},
     "3a01d0ac0a4147f3cc27e5be7c94d95fa1671e0fd7edd20a006c6abbdf3697de"},
    {"conv2d_fused_2x4x5x17_pointwise", "conv2d_fused", 23,
     {O(2, 4, 5, 17), C(halves, 19, 17, 1, 1), NULL, O(1, 1, 1, 19)}, {SLIDE(1, 1, 0), 1, 2},
     "fc59cf680bf6b13a0c8132860cc3bc9ef36ba2c33870939debe011930fe4c6f4"},
    {"conv2d_fused_1x6x6x9_depthwise", "conv2d_fused", 24,
     {O(1, 6, 6, 9), O(9, 1, 3, 3), O(9), O(1), O(1)}, {SLIDE(1, 1, 1), 9, 3},
     "17edacc9f3b853f6e070c8e095583eb5a2a66d98a783696e62c6889791456688"},
    {"conv2d_fused_1x7x7x2_infinities", "conv2d_fused", 27,
     {O(1, 7, 7, 2), C(infinite, 17, 2, 3, 3)}, {SLIDE(1, 1, 1), 1, 0},
     "02797d68c36a4f7831ad1ebca86a4715473fcb91fd8b84aa0f40296eb836ab7c"},
    {"conv2d_fused_1x7x7x1_underflow", "conv2d_fused", 28,
     {C(tiny, 1, 7, 7, 1), C(tiny, 17, 1, 2, 2)}, {SLIDE(1, 1, 1), 1, 0},
     "cc3d2cd325a3ae33b85c4e89c447cdaa13cf3b3d08cd0ecca85fd79615d1ad6e"},
    {"pool2d_channels_last_2x7x8x67_max", "pool2d_channels_last", 25, {C(special, 2, 7, 8, 67)},
     {SLIDE(2, 1, 1), 3, 2, 0, 0, 1},
     "9a8177e168914872d9f1da76ee45fee89709465808121bcb18212a938e0d58e1"},
    {"pool2d_channels_last_1x7x8x67_average", "pool2d_channels_last", 26, {C(nans, 1, 7, 8, 67)},
     {SLIDE(2, 1, 1), 3, 3, 1, 0, 0},
     "3d6f70632c2fa3d677fb28615f1e80f74d2234275833364eb496443fafa26657"},

    {"max_pool2d_2x9x61x59_threads", "max_pool2d", 12, {O(2, 9, 61, 59)},
     {SLIDE(2, 1, 1), 3, 3},
     "c831ca251928c8e55a93897ec485623a76e51ff6094781502b7937d127c7f853", 1},
    {"max_pool2d_3x7x8_special", "max_pool2d", 13, {C(special, 3, 7, 8)},
     {1, 2, 2, 1, 2, 0, 1, 1, 2, 2, 1},
     "b073959ec68471175af435cd7a73246f61928b5994ea8ad5dac224c3b904a62b", 1},
    {"max_pool1d_2x3x20_special", "max_pool1d", 14, {C(special, 2, 3, 20)},
     {SLIDE(1, 1, 1), 3, 3},
     "96b0ff1d68e2b28b9348601d5c9c444614ae29faf033d3691e8b358d3e6e21a9", 1},
    {"avg_pool2d_2x5x10x8_ceil", "avg_pool2d", 15, {LAID(STRIDED, 2, 5, 10, 8)},
     {SLIDE(2, 1, 1), 3, 3, 1, 1},
     "b5694ace45460e9a16f8a9d7735e9c157369f89d8f0d26d1b3c8c318dda86f16", 1},
    {"avg_pool2d_3x7x8_special", "avg_pool2d", 16, {C(special, 3, 7, 8)},
     {SLIDE(1, 1, 1), 2, 2, 0, 0},
     "328518191c7bc83636c49fded4e2142272eb1adbe08b05ebe9a1dfebb52ca3be", 1},
    {"avg_pool1d_2x2500_bands", "avg_pool1d", 17, {O(2, 2500)},
     {SLIDE(3, 2, 2), 5, 5, 0, 0},
     "475c4664a4e67b95358de4cde227fa80c7c4d56b6e79930feed2a37842d8c9e5", 1},
    {"adaptive_avg_pool2d_2x3x10x4_uneven", "adaptive_avg_pool2d", 18,
     {LAID(TRANSPOSED, 2, 3, 10, 4)}, {3, 7},
     "61477f07167847fd8bfaa01cd912313f3a3d3684f39a7316f72bd5365e7f3e9b", 1},
    {"adaptive_avg_pool2d_2x5x7x7_global", "adaptive_avg_pool2d", 19, {O(2, 5, 7, 7)},
     {1, 1},
     "55c62b0d77ef0e894d15426123d1c7dfe2567c6558328d967e838cd6c955d369", 1},
    {"adaptive_avg_pool1d_3x50_uneven", "adaptive_avg_pool1d", 20, {C(nans, 3, 50)},
     {7},
     "d8703aa3b716dce2e2a41d7cb878641ad6563c199b2ffad6c462b4ad61ad25ed", 1},
};
// clang-format on

const sbi_case_family sbi_conv_cases = {cases, SBI_COUNT(cases)};
