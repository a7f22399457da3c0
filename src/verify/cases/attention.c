/* Attention and rotary embedding. */
#include "verify/cases.h"

static const sbi_values normal = {sbi_fill_normal, SB_FLOAT32};
static const sbi_values large = {sbi_fill_floats, SB_FLOAT32, 0, -1, 4};
static const sbi_values subnormal = {sbi_fill_floats, SB_FLOAT32, 0, -150, -124};
static const sbi_values halves = {sbi_fill_floats, SB_FLOAT16, 0, -4, 1};
static const sbi_values nans = {sbi_fill_nans, SB_FLOAT32, 150, -4, 1};
static const sbi_values infinities = {sbi_fill_infinities, SB_FLOAT32, 150, -4, 1};
static const sbi_values mostly = {sbi_fill_mask, SB_BOOL, 5};
static const sbi_values seldom = {sbi_fill_flags, SB_BOOL, 8};
static const sbi_values near = {sbi_fill_integers, SB_INT32, 0, 0, 200000};
static const sbi_values far = {sbi_fill_wide_integers, SB_INT64, 0, 1, 63};

/* -inf and -FLT_MAX mask a key, and the next float up does not. */
static const uint64_t bias_list[] = {0x3e800000, 0xff800000, 0xbfc00000, 0xff7fffff,
                                     0x80000000, 0xff7ffffe, 0x3f9d70a4};
static const sbi_values masking = {sbi_fill_list, SB_FLOAT32, SBI_COUNT(bias_list),
                                   .list = bias_list};

#define PLAIN(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)
#define LAID(layout, ...) SBI_INPUT(&normal, layout, __VA_ARGS__)

/* The bits of the inputs whose gradients are digested. */
enum {
    X = 1,
    QKV = 7,
    BIAS = 16
};

/* attention takes q, k, v, mask and bias; causal, top_left, window, has_scale and scale.
 * rotary takes x, positions and inv_freq; offset, rotary_dim, base and interleaved. */
static const sbi_case cases[] = {
    {"attention_3x70x70x32_plain",
     "attention",
     1,
     {PLAIN(normal, 3, 70, 32), PLAIN(normal, 3, 70, 32), PLAIN(normal, 3, 70, 32)},
     {0},
     "4d3f23903fc9e9f06d9a39c59968a96f4802bcb98b60f932c273cd9b028c3d83",
     QKV},
    {"attention_1x330x330x4_causal",
     "attention",
     2,
     {PLAIN(normal, 330, 4), PLAIN(normal, 330, 4), PLAIN(normal, 330, 3)},
     {1},
     "5f9f3c8e1fd08a2a1e5d419b62f950d192dc63563641697192ecc8e61566a337",
     QKV},
    {"attention_1x40x400x3_window",
     "attention",
     3,
     {PLAIN(normal, 40, 3), PLAIN(normal, 400, 3), PLAIN(normal, 400, 5)},
     {1, 0, 300},
     "4db5241293881ffca0c57aacc37f8aea700fa923a3ece5704089ece3b5d580f7",
     QKV},
    {"attention_1x20x350x3_masked",
     "attention",
     4,
     {PLAIN(normal, 20, 3), PLAIN(normal, 350, 3), PLAIN(normal, 350, 2), PLAIN(mostly, 20, 350)},
     {0},
     "6d62be59f592c6300792da94e7bfebc9ef8cc5366681c37c6f9474fe83e3950a",
     QKV},
    {"attention_8x19x23x9_grouped",
     "attention",
     5,
     {LAID(SBI_TRANSPOSED, 2, 4, 19, 9), LAID(SBI_REVERSED, 1, 2, 23, 9),
      LAID(SBI_STRIDED, 2, 2, 23, 17), NULL, PLAIN(masking, 4, 19, 23)},
     {1, 1, 0, 1, -0.3},
     "c895b29b3291fbff852476819e649078ce47d94fcc71f96625b06ea7ce661010",
     QKV | BIAS},
    {"attention_4x21x18x5_key_bias",
     "attention",
     6,
     {PLAIN(large, 2, 2, 21, 5), PLAIN(large, 2, 2, 18, 5), PLAIN(halves, 2, 2, 18, 4), NULL,
      PLAIN(normal, 2, 1, 1, 18)},
     {1},
     "f690c2ca0352c512edc2a58f3230ec35d33ec4842b3291a2e80fabc82e2a6e26",
     QKV | BIAS},
    {"attention_3x20x24x4_special",
     "attention",
     7,
     {PLAIN(infinities, 3, 20, 4), PLAIN(nans, 3, 24, 4), PLAIN(infinities, 3, 24, 6),
      PLAIN(seldom, 3, 20, 24)},
     {0},
     "df44c941ba4f3bdc4395797049b79b4b29cee604382d0d2ed38c84f6e54d206e",
     QKV},
    {"attention_1x17x5x270_subnormal",
     "attention",
     8,
     {PLAIN(normal, 17, 270), PLAIN(normal, 5, 270), PLAIN(subnormal, 5, 260)},
     {0},
     "f9389459222b3e26bdfc287ea230101e9ca0461076e139e5c1ceb03791e3cb4a",
     QKV},
    {"attention_3x1x1100x24_decoding",
     "attention",
     9,
     {PLAIN(normal, 3, 1, 24), PLAIN(normal, 1, 1100, 24), PLAIN(normal, 1, 1100, 20)},
     {1},
     "911b9a81f0f3ff9eae0ff04b571bca21f2e6c64bc4c1cb754a9b4d649627097c"},
    {"attention_4x1x400x5_decoding_masked",
     "attention",
     10,
     {PLAIN(normal, 4, 1, 5), LAID(SBI_TRANSPOSED, 2, 400, 5), PLAIN(normal, 2, 400, 3),
      PLAIN(mostly, 400), PLAIN(normal, 4, 1, 400)},
     {0},
     "9c7d1c1a8b7c39261b4a37de94a988efb7a28d330511597015d484d5bb24641c",
     QKV | BIAS},
    {"attention_1x2x9x3_decoding_window",
     "attention",
     15,
     {PLAIN(normal, 2, 3), PLAIN(normal, 9, 3), PLAIN(normal, 9, 2), PLAIN(mostly, 2, 9)},
     {1, 0, 6},
     "5ae9dcf26d0df488dfd1a7f395f096f9f3e2996f979e0fbbabd8a8b93f770f07"},
    {"rotary_6x37x40_halves",
     "rotary",
     11,
     {PLAIN(normal, 2, 3, 37, 40)},
     {1000},
     "6d43d21528dc9d29ac24b71bb27e9ccdc394ba527d86b2d86a077e3156ee0443",
     X},
    {"rotary_6x5x27_interleaved",
     "rotary",
     12,
     {LAID(SBI_TRANSPOSED, 2, 3, 5, 27), PLAIN(near, 2, 5)},
     {0, 22, 500000, 1},
     "b88388dc6b807b8768e7cc9a35ec7328a2c43ed2016416e751f85c3919baa360",
     X},
    {"rotary_4x9x18_special",
     "rotary",
     13,
     {PLAIN(nans, 4, 9, 18), PLAIN(far, 9), PLAIN(normal, 9)},
     {0},
     "9144b47ce3246c9325ccabdf643e4f76bed9c09ecb8d1ecae92e33822edd7d6d",
     X},
    {"rotary_32x32x128_threads",
     "rotary",
     14,
     {PLAIN(large, 32, 32, 128)},
     {0},
     "92e40c935f6a7cc361b8ee0e23952de3d4f1aa4c13ccc869cdf5b38b221d3bbc"},
};

const sbi_case_family sbi_attention_cases = {cases, SBI_COUNT(cases)};
