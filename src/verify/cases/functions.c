/* Cases for the elementary functions and activations. */
#include "verify/cases.h"

/* Zeros, infinities, NaNs and the extremes; pow's special exponents; and both sides of the limits
 * of exp (88.72 and -103.97) and of the short reduction of sin (2^17). */
static const uint64_t edges[] = {
    0x00000000, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00001, 0xffa00000, 0x00000001, 0x807fffff,
    0x00800000, 0x7f7fffff, 0xff7fffff, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40400000,
    0xc0400000, 0x3f000000, 0xbf000000, 0x3f7fffff, 0xbf7fffff, 0x4b7fffff, 0xcb800001, 0x42b17217,
    0x42b17218, 0xc2cff1b4, 0xc2cff1b5, 0x47ffffff, 0x48000000, 0x40490fdb, 0x6f79be45};
static const uint64_t just_two[] = {0x40000000};

static const sbi_values special = {sbi_fill_list, .period = SBI_COUNT(edges), .list = edges};
/* Its period has no factor in common with the last one's, so side by side they give every pair. */
static const sbi_values fewer = {sbi_fill_list, .period = SBI_COUNT(edges) - 1, .list = edges};
static const sbi_values two = {sbi_fill_list, .period = 1, .list = just_two};
static const sbi_values ordinary = {sbi_fill_floats, .low = -6, .high = 2};
static const sbi_values positive = {sbi_fill_uniform, .low = 0, .high = 3};
static const sbi_values unit = {sbi_fill_uniform, .low = -1, .high = 1};
static const sbi_values tails = {sbi_fill_uniform, .low = -15, .high = 15};
static const sbi_values saturating = {sbi_fill_uniform, .low = -110, .high = 95};
static const sbi_values huge = {sbi_fill_floats, .low = -150, .high = 127};
static const sbi_values halves = {sbi_fill_nans, SB_FLOAT16, 20, -26, 4};
static const sbi_values whole = {sbi_fill_integers, SB_INT32, .low = -9, .high = 9};

#define C(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)

/* clang-format off */
#define UNARY(op, kind, n, hash)                                                                   \
    {#op "_" #n "_" #kind, #op, 1, {C(kind, n)}, .digest = (hash), .gradients = 1}
#define BINARY(op, key, a, b, hash) {#op "_" key, #op, 2, {a, b}, .digest = (hash), .gradients = 3}
#define PAIRS(op, hash) BINARY(op, "31x30_special", C(special, 31, 30), C(fewer, 31, 30), hash)
/* clang-format on */

static const sbi_case cases[] = {
    UNARY(exp, special, 31, "b24aba8ec8c528c7e0fc439feb094e485776a23e199deec5853e4bb0408b281c"),
    UNARY(exp, saturating, 400, "a721a9de7510e931218c52467965e4603a934c79d2d967ee1cb1405b9c892e41"),
    UNARY(exp, ordinary, 333, "18f08610de8cd7073d79f730c25ffa9e6bdebb2d43c9070099effa970c077ddf"),
    UNARY(expm1, special, 31, "6e042bfc95e959a33b418a17436ff1551a9827d6f016ce1201be13c0a30730ce"),
    UNARY(expm1, saturating, 400,
          "08dd7b2ea08616e15ad988e729f9d21bbe0b1b12a80140af0399358a1a41ef3a"),
    UNARY(expm1, ordinary, 333, "6b1cfcec0ae935f07b21303e5c1e330441aee67573a323fd48d1ac1611b1bf87"),
    UNARY(log, special, 31, "50387abab9b784bb3c6eab21571a80f65a1e9b859faf0b4f390fbdd576b58273"),
    UNARY(log, huge, 400, "33e486d16c2852e0e9bbe806e5589dded6b007bdc2d43c84661e553e456cf23d"),
    UNARY(log, ordinary, 333, "a4729bc20f87ca5810a5e5205158d22a69a8f145f5177584ca6606e73190bf30"),
    UNARY(log1p, special, 31, "2b253d970dc7c62aacb5d0383285ac8486cd1cc5e226496f9da154165c0e2362"),
    UNARY(log1p, huge, 400, "6e94e330f649fe901c09b688f763e38c826a633d17272aa579132489d0383e67"),
    UNARY(log1p, ordinary, 333, "913738844b207dfb96ff89d024c094c553250dfdedbfeaaf9a0da3ccdffb6285"),
    UNARY(sin, special, 31, "9ad88aa567203a28d02c3bab7b4e985a6a6089a0c0dc36d48f88360ae54f77e0"),
    UNARY(sin, huge, 400, "0de6f1bbb1fcc44d0b13c34320981f22dadfd978c109818ad9d456f06039b679"),
    UNARY(sin, ordinary, 333, "bb9a481d975f346b4e6ae554cbe55f88a7d341b56b233e7489a61cda18d6a58a"),
    UNARY(cos, special, 31, "c44fc1a013e315125d9b703f497a1ffe31dea0b6a11de4bcb2bdda359d223c79"),
    UNARY(cos, huge, 400, "0a646f515c76017271b6692c4ac3db629ff4c198292351becca0cb38723117a7"),
    UNARY(cos, ordinary, 333, "43e53189d6db5285397f9947602563b6e3b7fa7cf48633d57338c3595a3260d1"),
    UNARY(tanh, special, 31, "1475988ca6fc2d8c84fd792a06f109c1eaf91ed55549fa420c0ba1ce5fcd872d"),
    UNARY(tanh, tails, 400, "91ae98cf020c8130a1b39405faa22d5fb1b02a6299b0df35970ca6707bbe4c36"),
    UNARY(tanh, ordinary, 333, "195a48cc964261ee1a6231fe4eaaed8b823d6724354c403907042294b191ecd2"),
    UNARY(erf, special, 31, "c8b5771ba191a4e621acb4567bc88748f0481953cd3d10a020279f7e20875e75"),
    UNARY(erf, tails, 400, "449cfede6cbec610f2ae93af98d5611f72faefe76bd7860b71791adb30c10d09"),
    UNARY(erf, ordinary, 333, "c99eccba5cd64fd245885a772f4e875884fde6fe8b79046e39c785693ab73357"),
    UNARY(erfc, special, 31, "32afad56ad7d59d58ecad9f2bf405172e4ef7c8bbe918d5e42a0edff063fa2f6"),
    UNARY(erfc, tails, 400, "e68bf5def609f2a7b4b8e69d93be50778c5d2d034d43d8ff205bd0efdc6a3244"),
    UNARY(erfc, ordinary, 333, "048bdb8eff69f7d16becf80d559b8bf5001bc90f710eb1a9df1e5adc13c3c09b"),
    UNARY(sigmoid, special, 31, "eeb753740b1a0b3c25ccc835f30badb586e63baf3f356ff960cf8d154060a3da"),
    UNARY(sigmoid, saturating, 400,
          "a92cbf56387e0fba1edf8f6a94e86ca23fee1af017b5545b5e66f662e9714cbd"),
    UNARY(sigmoid, ordinary, 333,
          "b6e08521688bd437682305229605320fb2e6dc984fd21810050a634c38528d4e"),
    UNARY(silu, special, 31, "3841a7aabb7314d307c1abd4d8052181d392ba7a55fef12b22164a2dfc249c4f"),
    UNARY(silu, saturating, 400,
          "6ba77e52f84e1534590f010a0175ff3a8ab980ace98c53a1b48d870778076c2a"),
    UNARY(silu, ordinary, 333, "257c3498a8ba5d356e5476029fbdd16868aa20b39c8349168e2458e30f8afde4"),
    UNARY(softplus, special, 31,
          "34fd5001527f5b21c096a9e341f68da8bc02d91cb899707e6088ebd504ff0fcb"),
    UNARY(softplus, saturating, 400,
          "1803f079fdd7104e04546bf4c53e4a7c33dee6b14626263615b5df255465c864"),
    UNARY(softplus, ordinary, 333,
          "f785b1eb2b38727bb10219512cd4666045b59a0cb0b4f6b059cd44fc2837f8c9"),
    UNARY(gelu, special, 31, "4611c8c5feb89afc179fb77eecd781b2d45db0812358472455a484e6658ab3ec"),
    UNARY(gelu, tails, 400, "f3970685be2829a24d110a1f391a00e21581cbef85c605f4776d476838cae070"),
    UNARY(gelu, ordinary, 333, "3bb026639908a9501dbf2eaa3a4f91411efc16517de67876521f2c4a8018dfec"),
    UNARY(gelu_tanh, special, 31,
          "809518291cb2b9ed83846fbe5b4bacc9c553ffc54318a0abe42c393e6d5a55c1"),
    UNARY(gelu_tanh, tails, 400,
          "a514761e9cb38bedf59f293e5d0b4c694171340cd79d0d097336e5c75f3f1427"),
    UNARY(gelu_tanh, ordinary, 333,
          "e31cd0c2bbc265bc55e398b8ec0054fd5389de2bd828addaa337e303d373ecf3"),
    PAIRS(pow, "eb86fe3643b3efc88766e9ee79a92da7d6849506633cf24402888d53e5abde45"),
    BINARY(pow, "3x67_broadcast", SBI_INPUT(&positive, SBI_TRANSPOSED, 3, 67), C(ordinary, 67),
           "ca8d261d3bd496696093cb3438380ab21edba196a3bb8a6c9753ef6bcd86ab0c"),
    BINARY(pow, "400_large", C(positive, 400), C(saturating, 400),
           "21479768f264ad5add03a3e086beef349a6ed17cccbbfd37e50e6e75f04bd829"),
    {"pow_400_whole",
     "pow",
     7,
     {C(tails, 400), C(whole, 400)},
     .digest = "d3cd2b711c7e9a8359e844991b401280c65d65da9fc0e276ad0109f7df6dfadb",
     .gradients = 1},
    BINARY(pow, "400_huge", C(huge, 400), C(positive, 400),
           "7cba9ff01c3cfad0bf11a4128d78d3c4d3959722c6dae34baf2ad932e0ba3b22"),
    BINARY(pow, "67_square", C(ordinary, 67), C(two, 1),
           "7cf938c3feea67bc31c202db064fb8b0ffc48655d2cd7d568d1670a03c42f174"),
    PAIRS(leaky_relu, "a2e11c388b3f8a553faec249ce485ec2729915f4d876466b47d39dabb2bd4f31"),
    BINARY(leaky_relu, "5x67_strided", SBI_INPUT(&ordinary, SBI_STRIDED, 5, 67), C(positive, 5, 1),
           "fecb9012b7e0f641997aaa6ce774f97e59511cac1f95aadf2c575946630f2b0c"),
    PAIRS(elu, "81ee01162fa5dc8b0c1750e796101dad0ab67a26a81e71ec3ef73e371f9dc839"),
    BINARY(elu, "5x67_strided", SBI_INPUT(&ordinary, SBI_STRIDED, 5, 67), C(positive, 5, 1),
           "025cd6e40288167b645eaab460454c0ba3a86440e573ef083e19d1b46f9e0f25"),
    {"tanh_9x35_float16",
     "tanh",
     4,
     {SBI_INPUT(&halves, SBI_REVERSED, 9, 35)},
     .digest = "d9bc89c990c5409f6f082b008a997ac734bf5ddd6c2a20e292e54c7471794ac4",
     .gradients = 1},
    {"exp_130x131_threads",
     "exp",
     5,
     {C(ordinary, 130, 131)},
     .digest = "f5efc37859f0a4d1e04dc377962aa143f62e0eefa6df3cc540b154532e7051da",
     .gradients = 1},
    {"gelu_130x131_threads",
     "gelu",
     6,
     {C(ordinary, 130, 131)},
     .digest = "005b8b8114a6abf7d9de5564cff978e70ff13826820aeb8ae24c05935032a14f",
     .gradients = 1},

    /* clang-format off */
    UNARY(exp2, special, 31, "e9b88e6babd88993d7e7a06599a043aaaedf06859cf049f358c03a82ccda3d1f"),
    UNARY(exp2, saturating, 150,
          "8d1b422000d65c53596f42a06b5cc1d3685489dbe7fe60ccfc917653f7795b7d"),
    UNARY(log2, special, 31, "9c1aa6ca1c2e5bc0908a03da7276fd887e7576fb0201c0a1c343440ba7b5e02f"),
    UNARY(log2, huge, 150, "adab42cd5b25bb4be958a38087f3765446eebc27776da63fd37e8f7f680393ef"),
    UNARY(log10, special, 31, "08ebf7fc83c18b55a2382162bc25299e7906e7cda4255a16f3f744e591bb1d56"),
    UNARY(log10, huge, 150, "da8318347b00e3eda6c468e74529dbcbd04475b9ec0956289553770eea97a296"),
    UNARY(tan, special, 31, "5540448bb619de47bddfa4d636bc9960731b1242690660db1646f92f00a40322"),
    UNARY(tan, huge, 150, "17d40ab309a366b4b466ac61ef356856847ebcae40e3d411aae0030e9dd713f5"),
    UNARY(asin, special, 31, "8dff85ea4aca60d66303bdc1187bd14535639b06e8b742bee0129f7aea2ea43b"),
    UNARY(asin, unit, 150, "63877190fb83cf21dfb64a3801073ea35f07f5a2290e1c748eb6baa30ac43840"),
    UNARY(acos, special, 31, "353471af52b119238da4cec8a1b20ab87f4a2d930189ed434e626967c468239e"),
    UNARY(acos, unit, 150, "887a5a5e4a98dc5f67139e133844bcf9d3d1c591c05edce88a09e83db1b6caa1"),
    UNARY(atan, special, 31, "d27911b0f3a21f1b2811874ec0ad3815a3169b6801cc56e04f40662e3ed67e0f"),
    UNARY(atan, ordinary, 150, "c9efca031811391ea3cec2003eaedf17afd7da31c06c3c0dcbaa91193ab5e7b5"),
    UNARY(sinh, special, 31, "19c73d78cc35284f9336cee945b372c0404db6791f65df517d89758371d6f9d9"),
    UNARY(sinh, ordinary, 150, "e34c16b6b77b2288f45d9c9f489a28ae1eeb99c82cdc43697f76efe8c0cc611b"),
    UNARY(cosh, special, 31, "ac530006e666055fa24ba6351c43ce9e50da70e6e129cbf3e266b11391dc2c78"),
    UNARY(cosh, saturating, 150,
          "feb4ff6cfae6a6f7ce1684e5d2052a3cbab925b8d7a3322aa241a6372ecb9da7"),
    UNARY(asinh, special, 31, "c1788ded0f6a0dc24ca1f98456f975a8221405b7909a0c492651e3ad7ef01c48"),
    UNARY(asinh, huge, 150, "3b2a1860d32bbaef8ecaf5b2fbc44850b3d67ac019e7ee3d10ad866518e73c36"),
    UNARY(acosh, special, 31, "de2c8a8f5f50390a298cf2a29bdc46f476ce8c539b5523728b0af70ccb07cc62"),
    UNARY(acosh, tails, 150, "e56b23f4082e8ca7204d4fc72cac78a7537b15b8f33f224e4aa42fce28cfd40c"),
    UNARY(atanh, special, 31, "0978e2b331914cb33350378d3c1edc343fb416ac6206f1058cac1c65099edb0b"),
    UNARY(atanh, unit, 150, "b1146f89b5be6b52d5ec7a0edee5c100cec16233ab2c15c32a4d7cd4dfac6a7e"),
    UNARY(logit, special, 31, "73e3c001b5e9200de4604f751c81c0a5a6b9e6a95d2543cdab7f98f1d85ae2d0"),
    UNARY(logit, unit, 150, "6651a574fcbe56bd25776869b99d8389a9e78c335cfffdeaf05a6559f4044444"),
    UNARY(log_sigmoid, special, 31,
          "692e4cc40e22cb7dc707deb302dfa81b7649ab0128554dbc3622d93ba29c8f23"),
    UNARY(log_sigmoid, tails, 150,
          "04e6f795aea64544d6c5f9d7b620db15ec6eddeee212316cf0a83923673a03d6"),
    UNARY(mish, special, 31, "a3ac219e5adb726ceb468acf5e671e2b94f5e42bfa8b30e6a347629986e606e4"),
    UNARY(mish, tails, 150, "2bdb8154ae59d47e8ac211cc8502cd94c902220bf68c969ef6deedb029ee5ff1"),
    UNARY(lgamma, special, 31, "cd52122a64bd7acb61bf223451c1abfcd33f290f8373217735a0a3943b1ad0ce"),
    UNARY(lgamma, tails, 150, "f121f0cb77c449a296f944d4b6b20a14eb6e983a0b99d5f9aabbc79617d17723"),
    UNARY(digamma, special, 31, "9c226618e45ecb080900a64101e76cba159844a8b23af0be89b5c2d270682632"),
    UNARY(digamma, tails, 150, "704463d2236e5fed07fe1980816c54e15f08111a660a5b151c1dd523a9932c91"),
    UNARY(erfinv, special, 31, "22810781dc5c1547e3eae08faacd9a9c8df33183d6bd52407e386591bcce5bc0"),
    UNARY(erfinv, unit, 150, "a4959e5504fb26e7db69ae326c5ad9ea8d525cfd09982287dfe554c722129b31"),
    PAIRS(atan2, "4a473bee5c4af0afe7b7520969ff9424df6b0405e893f698984000ebb85ebaa6"),
    {"atan2_67_ordinary", "atan2", 41, {C(ordinary, 67), C(tails, 67)}, {0},
     "e1254ea65982c0c844c6cb5b3bb5d6eff5f99f2be19707a14b564d9a89eaa71b", 3},
    PAIRS(logaddexp, "31ad78e6b5c9d5b3dbcb71c005c9ffb3cb4883f45bf27e5544e4459134c28831"),
    {"logaddexp_67_ordinary", "logaddexp", 42, {C(ordinary, 67), C(tails, 67)}, {0},
     "70611acb2109d24031780b9e751877a6cff774ce085743243da5ce2955ec24ac", 3},
    PAIRS(xlogy, "fe3e9c87e836424cdb53cba90dd2ffa5467b636a6a57cce33fb49845dc0156fc"),
    {"xlogy_67_ordinary", "xlogy", 43, {C(ordinary, 67), C(tails, 67)}, {0},
     "9aeb21e9324f68aed9576cbc10ba2b4180acdc7345baeab3fe004be49efbb361", 3},
    {"trigamma_150_tails", "trigamma", 44, {C(tails, 150)}, {0},
     "b8406843cd76ff8a377f03194a7eeb01680c32be47ade799c1e17d2b5900e2bc"},
    /* clang-format on */
};

const sbi_case_family sbi_functions_cases = {cases, SBI_COUNT(cases)};
