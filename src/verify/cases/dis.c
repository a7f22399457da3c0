/* The 31 cases of DIS v1.0, with the keys and hashes that detmatmul (Stan Antonov, Apache-2.0)
 * publishes. */
#include "verify/cases.h"

static const sbi_values normal = {.fill = sbi_fill_normal};
static const sbi_values odd_rect = {.fill = sbi_fill_normal};
static const sbi_values zeros = {sbi_fill_uniform, .low = 0, .high = 0};
static const sbi_values ones = {sbi_fill_uniform, .low = 1, .high = 1};
static const sbi_values tiny = {sbi_fill_uniform, .low = -1e-3, .high = 1e-3};
static const sbi_values large = {sbi_fill_uniform, .low = -10, .high = 10};
static const sbi_values neg_heavy = {sbi_fill_uniform, .low = -5, .high = 1};

enum {
    norelu,
    relu
};

#define CASE(m, k, n, kind, number, activation, hash)                                              \
    {                                                                                              \
        .key = #m "x" #k "x" #n "_" #kind "_seed" #number "_" #activation, .op = "fixed_matmul",   \
        .seed = (number),                                                                          \
        .inputs = {SBI_INPUT(&(kind), SBI_C_ORDER, m, k), SBI_INPUT(&(kind), SBI_C_ORDER, k, n)},  \
        .params = {activation}, .digest = (hash)                                                   \
    }

static const sbi_case cases[] = {
    CASE(64, 64, 64, normal, 42, relu,
         "bc071e9c97c9bc2d3d480da4cbb687d2da83ecd92f1205d609b19276e4894b83"),
    CASE(256, 256, 256, normal, 42, relu,
         "0a957271d84451bed064a258a4ee9e933f8ed05752319d7dc4f55f0a4c53fe50"),
    CASE(512, 128, 512, normal, 42, relu,
         "c119f75f9a981019ceb7a13658c68cc4a01202076421319b5cd832d9f99ce330"),
    CASE(128, 512, 128, normal, 42, relu,
         "56983316d2fa28d2d3b8622cb75491bf940dcd0ef8fa496cf4e79f2393171b88"),
    CASE(511, 255, 767, normal, 42, relu,
         "571bae0b212da5d3aa89cd968e4af28eeac5293a58a0ffdf86fb9c1337c87f84"),
    CASE(64, 64, 64, normal, 137, relu,
         "b9121ae478ff6a5dc0bb9ed876648551c7a15f2a967e5dfb4da96267c6e0e062"),
    CASE(256, 256, 256, normal, 137, relu,
         "84562ca74ac08d554312b5a3d191a123ecc585c626fa3a93737a8c9ac3142c61"),
    CASE(512, 128, 512, normal, 137, relu,
         "14701766f4f6af06544c96f35f21ccab2e16af4317535eecd2ac32c000d2a3a1"),
    CASE(128, 512, 128, normal, 137, relu,
         "8275ca6cc8669a40613560b8a434b1db0fdd85166661e5c7ae956eefa59dc102"),
    CASE(511, 255, 767, normal, 137, relu,
         "0a16789d350648dc30f1d062fd2c558468f4870df47fab0a59a045ee44502b70"),
    CASE(64, 64, 64, normal, 999, relu,
         "8c7c74f93d00496b8e835bf3ffb191770d3e8a24bada9ebbe95e8b72b1e3b3ce"),
    CASE(256, 256, 256, normal, 999, relu,
         "3214d33775a85f0a55c2317b3d2ce844eb4b62497c4c4e39d456333782e14753"),
    CASE(512, 128, 512, normal, 999, relu,
         "c67433c10da617da908fd049affa831117729add9ce59d3af5439c8f6ea71dc5"),
    CASE(128, 512, 128, normal, 999, relu,
         "216e59ce3b7d8e638dd6e65956e2af5baeab83bd2c1685e59d57565c874cbd56"),
    CASE(511, 255, 767, normal, 999, relu,
         "a12a3dc5c1d33fb69a5758396f319b10ba8b6483b21329ba668d0b77cb11f573"),
    CASE(64, 64, 64, normal, 31415, relu,
         "f374929d88b84ff16d3bf571596dc9678f04aa9502c70752ff9e85e8ee6c9b2b"),
    CASE(256, 256, 256, normal, 31415, relu,
         "5359e2622864558f701cc38c478e6e8db6300c0e1aabb8e76999825737c42b2e"),
    CASE(512, 128, 512, normal, 31415, relu,
         "4be6897990208cb6cbb7edff67d46ca48a809b036a3dde4bb9950c4ff09a0c8a"),
    CASE(128, 512, 128, normal, 31415, relu,
         "2517eafe0e08f7a08c80cc158935eda4770babb346877170e994a350121a6891"),
    CASE(511, 255, 767, normal, 31415, relu,
         "f98913a860b0d3cc72d8fde53028b38d419a4a0430f357e48d90803ec0b4503f"),
    CASE(64, 64, 64, normal, 271828, relu,
         "bf5c38d0127dd537918bd285bc50613b811998a85a71891c5e6ac734681b5c6a"),
    CASE(256, 256, 256, normal, 271828, relu,
         "7cdc934859930ecd60e350896ac1d3c0b61540dba7bb623e4b9f73c672ee9976"),
    CASE(512, 128, 512, normal, 271828, relu,
         "0cf7cce377bb5f6d277e4a7a7b75029d11befe0265cc4264cb4b1c96b010d741"),
    CASE(128, 512, 128, normal, 271828, relu,
         "84ad7fecfe522b7fc6debddbdb0df783e783bf3b1089f1a1b35b25096fe60846"),
    CASE(511, 255, 767, normal, 271828, relu,
         "49b2d17ba146720e802320090b22df040fe886cc08b6c06f69abf68c845eaaae"),
    CASE(64, 64, 64, zeros, 0, relu,
         "c35020473aed1b4642cd726cad727b63fff2824ad68cedd7ffb73c7cbd890479"),
    CASE(64, 64, 64, ones, 0, norelu,
         "7db145825e9345155a5c3eadcbef97f09cf7104405de8b09c3d6097e8c54e833"),
    CASE(64, 64, 64, tiny, 7, norelu,
         "916ef4f04d04b0ed0e9b1ded3eaf1a03f12732907329e2d16f8af942e58d5e6e"),
    CASE(64, 32, 64, large, 7, norelu,
         "4d814c3a66e7c276f9234dc6408c86343abe664c964d69dc9ec29959a4a19829"),
    CASE(128, 64, 128, neg_heavy, 55, relu,
         "1ff9a581b83dce2cfffd0290baa2cc3fc3e76a26bb07a625388d1488fed7993a"),
    CASE(300, 150, 200, odd_rect, 42, norelu,
         "91de0835d225a715f1a38d2c3d38fbd264bc18e8f30696428846ce00d7b2f679"),
};

const sbi_case_family sbi_dis_cases = {cases, SBI_COUNT(cases)};
