/* Cases for matmul and gemm, and for packed, fused and integer products. */
#include "verify/cases/products.h"

#define FLOATS(type, least, greatest)                                                              \
    { sbi_fill_floats, type, .low = (least), .high = (greatest) }
#define ORDINARY FLOATS(SB_FLOAT32, -4, 1)
#define RARE(fill, one_in)                                                                         \
    { fill, .low = -4, .high = 1, .period = (one_in) }
#define WIDE(type, bits)                                                                           \
    { sbi_fill_wide_integers, type, .low = 0, .high = (bits) }

/* What a, b and, for gemm, c hold. */
static const sbi_values random_values[] = {ORDINARY, ORDINARY, ORDINARY};
static const sbi_values subnormal_values[] = {FLOATS(SB_FLOAT32, -150, -125),
                                              FLOATS(SB_FLOAT32, -2, 6)};
/* Normal inputs with subnormal products. */
static const sbi_values tiny_values[] = {FLOATS(SB_FLOAT32, -74, -66), FLOATS(SB_FLOAT32, -74, -66),
                                         FLOATS(SB_FLOAT32, -130, -120)};
/* Half of the chains end as -0, and every total is +0. */
static const sbi_values underflow_values[] = {FLOATS(SB_FLOAT32, -99, -90),
                                              FLOATS(SB_FLOAT32, -99, -90)};
static const sbi_values zeros_values[] = {FLOATS(SB_FLOAT32, -200, -200), ORDINARY};
/* Some chains overflow on their way. */
static const sbi_values huge_values[] = {FLOATS(SB_FLOAT32, 58, 62), FLOATS(SB_FLOAT32, 58, 62)};
static const sbi_values infinities_values[] = {RARE(sbi_fill_infinities, 1000),
                                               RARE(sbi_fill_infinities, 1000)};
static const sbi_values nans_values[] = {RARE(sbi_fill_nans, 2000), RARE(sbi_fill_nans, 2000),
                                         RARE(sbi_fill_nans, 20)};
static const sbi_values nan_addend_values[] = {ORDINARY, ORDINARY, RARE(sbi_fill_nans, 2)};

/* A row (z, x) times a column (1, y) is fma(x, y, z). These lie so near a tie that rounding
 * through float64 gets them wrong. For b, `period` is N. */
static const uint64_t tie_rows[] = {0x00343b1d, 0x1a000040, 0x4033a8a4, 0xba51ce45};

static uint64_t tie_columns(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)random;
    const uint64_t y = index % 2 ? 0x19ffff80 : 0x391c2ebd;
    return index < values->period ? 0x3f800000 : y;
}

static const sbi_values ties_values[] = {
    {sbi_fill_list, .period = SBI_COUNT(tie_rows), .list = tie_rows}, {tie_columns, .period = 67}};

static const sbi_values float64_values[] = {FLOATS(SB_FLOAT64, -4, 1),
                                            FLOATS(SB_FLOAT64, -140, -120)};
static const sbi_values halves_values[] = {FLOATS(SB_FLOAT16, -26, -8), FLOATS(SB_BFLOAT16, -4, 1)};
static const sbi_values int64_values[] = {WIDE(SB_INT64, 56), WIDE(SB_UINT64, 63)};
static const sbi_values int32_values[] = {WIDE(SB_INT32, 31), WIDE(SB_UINT32, 32)};
static const sbi_values int16_values[] = {WIDE(SB_INT16, 15), WIDE(SB_UINT16, 16)};
static const sbi_values bytes_values[] = {WIDE(SB_INT8, 7), WIDE(SB_UINT8, 8)};
static const sbi_values bools_values[] = {{sbi_fill_flags, SB_BOOL, .period = 3}, ORDINARY};

/* Weights that stay 16-bit, with subnormals and special values. */
static const sbi_values float16_values[] = {ORDINARY,
                                            {sbi_fill_infinities, SB_FLOAT16, 3000, -26, 1}};
static const sbi_values bfloat16_values[] = {ORDINARY, {sbi_fill_nans, SB_BFLOAT16, 3000, -9, 1}};
static const sbi_values signed_values[] = {WIDE(SB_INT64, 56), WIDE(SB_INT32, 31)};
static const sbi_values picks = {sbi_fill_integers, SB_INT64, .high = 66};
/* Bytes as far from their zero points as can be, whose sums pass 2^24. */
static const sbi_values far_values[] = {{sbi_fill_integers, SB_UINT8, .low = 254, .high = 255},
                                        {sbi_fill_integers, SB_INT8, .low = -128, .high = -127},
                                        {sbi_fill_integers, SB_UINT8, .high = 1},
                                        {sbi_fill_integers, SB_INT8, .low = 126, .high = 127}};

#define MATMUL(m, k, n, kind, layout, hash)                                                        \
    { SBI_PRODUCT(matmul, m, k, n, kind, #kind, layout), .digest = (hash) }
#define PACKED(m, k, n, kind, layout, hash)                                                        \
    { SBI_PRODUCT(matmul_packed, m, k, n, kind, #kind, layout), .digest = (hash) }
#define GEMM(m, k, n, kind, layout, alpha, beta, hash)                                             \
    {                                                                                              \
        SBI_PRODUCT(gemm, m, k, n, kind, #kind, layout),                                           \
            .inputs[2] = SBI_INPUT(&kind##_values[2], SBI_C_ORDER, m, n), .params = {alpha, beta}, \
            .digest = (hash)                                                                       \
    }
/* With a bias, and the operands of one of the chains in ops/list_fused.c. */
#define FUSED(m, k, n, kind, chain, hash, ...)                                                     \
    {                                                                                              \
        SBI_PRODUCT(matmul_fused, m, k, n, kind, #kind "_chain" #chain, plain),                    \
            .inputs[2] = RANDOM(C_ORDER, n), __VA_ARGS__, .params = {chain}, .digest = (hash)      \
    }
#define INTEGER(m, k, n, kind, label, packed, hash, ...)                                           \
    {                                                                                              \
        SBI_PRODUCT(matmul_integer, m, k, n, kind, label, plain), __VA_ARGS__, .params = {packed}, \
                                                                               .digest = (hash)    \
    }
#define ZERO(kind, i, ...) SBI_INPUT(&kind##_values[i], SBI_C_ORDER, __VA_ARGS__)
/* Operands that are not two matrices. */
#define SHAPED(name, rest, a, b, hash)                                                             \
    { .key = #name "_" rest, .op = #name, .seed = 1, .inputs = {a, b}, .digest = (hash) }
#define RANDOM(layout, ...) SBI_INPUT(random_values, SBI_##layout, __VA_ARGS__)

static const sbi_case cases[] = {
    /* Each side of every tile and block edge. */
    MATMUL(1, 1, 1, random, plain,
           "8d82545120025f963c49dadebb27d92d697a1010870a4b13dcf0a1adf10cedfa"),
    MATMUL(1, 15, 3, random, plain,
           "a69d4e45283de7c976a477148e3212c3b252eb593d211747ff56dc89b7e7a954"),
    MATMUL(2, 16, 4, random, plain,
           "c99cbcef69d00b68b4a79f310d314b9fa228fc31ced4702fac7aef6bd6c8def7"),
    MATMUL(3, 17, 5, random, plain,
           "43b68cf81755df55d0093db947f667e0d7fd741dc851bd7e3510f28f999a49fe"),
    MATMUL(4, 255, 7, random, plain,
           "137b31d10fd7b912060950c060a515f8509649f133334c9e0ab6ea4b605c7bfa"),
    MATMUL(5, 256, 8, random, plain,
           "4bced668ef89ae1f1f2bf8b767065d75ce53d8ada6369087a52f50b9d3fc2154"),
    MATMUL(6, 257, 9, random, plain,
           "7c6b8976710e76473443f8648bec1e3feacacaf20d222c14d6c51451f3a74653"),
    MATMUL(7, 511, 15, random, plain,
           "e65a1c8bd355db195e17305dd45db630622baf687ed1ad687ede13cdf804354b"),
    MATMUL(8, 512, 16, random, plain,
           "f41250293b248817865c5fdb9e1d4d4f471fd4834a4bdb0cec9157aca91e064c"),
    MATMUL(9, 513, 17, random, plain,
           "87b338d670a96501057e9ad0e9204544e25701d1db8a4382b58affb8ef6519e1"),
    MATMUL(10, 31, 31, random, plain,
           "3ab6f040161f5fd492cf87857d05f7faf7d0944a41d2e0ae85278a8838fd6e29"),
    MATMUL(11, 32, 32, random, plain,
           "7deeb21871ff1a825f90701bed2013ddd74242e90c6b1aa78d10398e7c4ada64"),
    MATMUL(12, 33, 33, random, plain,
           "2bba581934ce77041ebfed727b037d3e33cc220000d4496ed1b122d60b584ab2"),
    MATMUL(13, 1, 47, random, plain,
           "b1a1b97fa7cf58a601f780e8d0f727426a761ad658f22ed46c3cc35280219932"),
    MATMUL(15, 2, 48, random, plain,
           "1b15d0f64a160d183d6ffa02f2012c6bb402f4ad50536fdfdab597101eb1a8b6"),
    MATMUL(16, 3, 49, random, plain,
           "b80b7f624cb86f158784cbe4c1716b424c6325652826dd55456e8864d410a398"),
    MATMUL(17, 257, 63, random, plain,
           "ce357d12bf5923e583d7cb971082f254ccfa8222b61f52ec5d27f5740c2c1f5e"),
    MATMUL(143, 17, 64, random, plain,
           "4e96a4b072366f8ccaa4e9328a5c319962f13cc1be29cd2b3f43731b3ec19bb2"),
    MATMUL(144, 16, 65, random, plain,
           "4b0eed4cee336059844646d6ab54b5f9714dd14795c449adabe9ea03e557a7a6"),
    MATMUL(145, 257, 49, random, plain,
           "ef384444ed62940a9d89590506ecc0bc4c9e55ab7cc466e3c3a48aeb7568dfb6"),
    MATMUL(7, 33, 511, random, plain,
           "8c6c929f3de78d68851cfba692d81f9530b46d4e3dd222f736a44f605860c76a"),
    MATMUL(14, 257, 512, random, plain,
           "dc5895e651697703299808124ae9cd7e7ac94150af44ebb4792848b56077403f"),
    MATMUL(25, 15, 513, random, plain,
           "7c6e20f4cd23d9b0161f8dd2cdb1cb82c880cdbb6e40a2ceb350dc88ab1c7e7e"),
    /* One row, a few rows, one column, one element, and depth alone. */
    MATMUL(1, 769, 515, random, plain,
           "e15e73345cf1b5d86cb45c44c9de3b65c8bb38b457357c081ad3f4b88a1646b5"),
    MATMUL(1, 769, 131, random, bt,
           "a89a2c05ed4e89c6c08512e0b785f28bc1532f88005fb672e5e616357bbe8f82"),
    MATMUL(2, 513, 65, random, bt,
           "612e7980db997a9b1878f95feb8eeaf77d6814bbbd008d1c59ddbb4d1191a43a"),
    MATMUL(3, 255, 33, random, bt,
           "0596ac1790de34886278b24daabe1eab7cbb7e672e3f4e322122ff66d8945db4"),
    MATMUL(4, 1025, 1031, random, plain,
           "02e704645777c8de3df0c709a153dbe68a59409fd51658da1137d9a77f3506db"),
    MATMUL(5, 1025, 833, random, bt,
           "68ee200a448d182321a71feff50f82e80dffb1c9ec03dfa92bc758bcb28887a0"),
    MATMUL(515, 769, 1, random, plain,
           "ddbec39926a0a919c45fe12b1e51934c3650897f5dbe226f889f353f911400be"),
    MATMUL(131, 513, 1, random, at,
           "c08c3a0a0635231b1ef2cada0a08eecb5e23fb52d535053b4ec6ba84f7eb438d"),
    MATMUL(67, 300, 3, random, plain,
           "5c5c9406072b8767e31f75460d9a36b03671b1e188b3a5fcc2261f2d352ea929"),
    MATMUL(1, 100003, 1, random, plain,
           "6f42879eb64e7d0ed6551a2f056be8fb36feda6c50aef03eb153ba6f828f8a88"),
    MATMUL(2, 262401, 1, random, plain,
           "a89ad21d42d5ef3247649323d432432b2ce91f86871f8c812395eb1958481524"),
    MATMUL(13, 20001, 17, random, plain,
           "caea016c416d4942f94f4869627073bfefb56111bb558a6c963ef2e927fd3272"),
    MATMUL(17, 12545, 21, random, bt,
           "475ffa6ee703df2b38d7e1548146793c8413b5806c3046c4b864e07c5f6a1036"),
    /* Large enough for threads. */
    MATMUL(145, 513, 131, random, plain,
           "9ac222a74f6afede2f417f215fd423d72dde2c88cd6dfc7c9abff71820fadf35"),
    MATMUL(289, 257, 65, random, at,
           "a3530b75d0a643c6ee86f30eaf6118d73bcd45ebee7ca514eb9b673787878f3b"),
    MATMUL(67, 300, 530, random, bt,
           "a3034957be1070897b40aa14d9910ddf7a3d7bfe894aa22e917f7f33612b8306"),
    /* Whole tiles that a GPU reads in aligned runs of four, in each layout. */
    MATMUL(132, 36, 136, random, plain,
           "bccbcd499a3f0aee830bbeaf8e88410620b095e6a5c69a8e2bcbfa743acdbe1e"),
    MATMUL(132, 36, 136, random, abt,
           "bccbcd499a3f0aee830bbeaf8e88410620b095e6a5c69a8e2bcbfa743acdbe1e"),
    MATMUL(3, 260, 36, random, bt,
           "f8b9e2eafb00f0a8754fe81a63761bcc306e92b6e4df476faf0a39be06624974"),
    /* Other layouts. */
    MATMUL(13, 257, 65, random, abt,
           "40d403c02baf2ad00e9638f47fc992b65d68d36859ed27b566a0288e4ef76149"),
    MATMUL(13, 257, 65, random, strided,
           "40d403c02baf2ad00e9638f47fc992b65d68d36859ed27b566a0288e4ef76149"),
    MATMUL(13, 257, 65, random, reversed,
           "40d403c02baf2ad00e9638f47fc992b65d68d36859ed27b566a0288e4ef76149"),
    MATMUL(1, 513, 33, random, strided,
           "a2137738ef672c94d9bf1d116108f88ef5aad6cc0c530af26a84d558b8649e59"),
    /* Empty dimensions. */
    MATMUL(0, 5, 3, random, plain,
           "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
    MATMUL(3, 0, 5, random, plain,
           "5dcc1b5872dd9ff1c234501f1fefda01f664164e1583c3e1bb3dbea47588ab31"),
    MATMUL(5, 3, 0, random, plain,
           "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
    /* The edges of float32. */
    MATMUL(13, 33, 67, subnormal, plain,
           "cc1e4b05840ccb966fbf2e47dfdbf6a98076e90a286ed1303da8332e0026d596"),
    MATMUL(13, 257, 35, tiny, plain,
           "78025d65c51dee7e5ece61f902e50a043ab732b73dad57795934723ba9c40918"),
    MATMUL(1, 257, 35, tiny, bt,
           "38340368ed9df2c1d940526840b7535c88fc4c22e7756903f30a78c9b866d0c8"),
    MATMUL(13, 16, 67, underflow, plain,
           "4d20c1764bc8a7638f12d55cbea38458745ede24134bc58306786df829cf8e55"),
    MATMUL(1, 256, 67, underflow, plain,
           "38bba6186c2e0320d30f77c0985a842e25c44c67341a2d6b5a522a4bcd067a1d"),
    MATMUL(2, 256, 35, underflow, bt,
           "1f6c9de2e555d5d589e1149fed58f9cbcc101739df97d4a4d694a13f1242c5b9"),
    MATMUL(7, 17, 35, zeros, plain,
           "b4614bfba5e527b16eec1814c756e08eff7338cfc0e1ac7fba72a9685c2c96e2"),
    MATMUL(13, 257, 67, huge, plain,
           "2b0856a32fa56ef1fb12e9ac2685b21cd74d106b12a591d3bf1ab571f113a1cd"),
    MATMUL(29, 257, 67, infinities, plain,
           "229a4d6550b4cfcf26261796bcc82f17dd2acfbe23a995c7f6bd4802e251a16d"),
    MATMUL(29, 257, 67, nans, plain,
           "f75520b88f2b7b3a603b44bb26bb5ec941f64ac81e134ef0fc2f8305b0c50a29"),
    MATMUL(1, 513, 131, nans, bt,
           "ad6ed64913c31467c49745c7192eb70a422991ce95e93d3cb2086785dbebf9e3"),
    MATMUL(131, 513, 1, nans, plain,
           "2d5b2001a079dd19d872fd60892cdbbd2f3d2430c26fc0792ec86a55db13d344"),
    MATMUL(13, 2, 67, ties, plain,
           "8572ee453026e185df0e38bcedc51e0c230060e2069003877df0a5add965f139"),
    MATMUL(1, 2, 67, ties, bt, "798b6d95b1b662143ec6a92d98ddcba59365b99c47bc5267d6a176a1ce6e44a6"),
    /* Inputs that are rounded to float32 first. */
    MATMUL(7, 33, 19, float64, plain,
           "70a2ac54711eabf09177775ad09989179e3862f418eed2aac62982003d0cdd9e"),
    MATMUL(7, 33, 19, halves, bt,
           "addc178fdc498614bb802e61d5a139df2dd450855db97d3211e028eba23b67a3"),
    MATMUL(7, 33, 19, int64, plain,
           "577c34c2d304e963062b2f9b7a9fce0d201ec8837793c2e4ae2de00c78a2a680"),
    MATMUL(7, 33, 19, int32, strided,
           "4717342376369f4f3b968d2f526acf7400eb3c838edcf917d58921532709128c"),
    MATMUL(7, 33, 19, int16, plain,
           "02a74612265fe1ff40eb26f5771bc62ae23e22791ab49d81de81a7c6b034857c"),
    MATMUL(7, 33, 19, bytes, at,
           "d6ca0200f8be81b1e15771ba7cd626229bf3499b823403b746a92eddefcfdc91"),
    MATMUL(7, 33, 19, bools, plain,
           "2f4896a7f36c6503a7a464b0ce40577f6a8ebc13f4ea475796aaa42430a02b19"),
    /* Vectors, batches and broadcasting. */
    SHAPED(matmul, "1x513x1_random_vectors", RANDOM(C_ORDER, 513), RANDOM(REVERSED, 513),
           "79cb290eec9f307b26815b5093f21bb7a11b35a488486545a568003ec556924c"),
    SHAPED(matmul, "1x257x33_random_vector_batch", RANDOM(C_ORDER, 257),
           RANDOM(C_ORDER, 3, 257, 33),
           "32400ed8ae958639a2aafe065804a5d1de10f44c20af7309e61c5e03b82c93f0"),
    SHAPED(matmul, "9x257x1_random_batch_vector", RANDOM(STRIDED, 3, 9, 257), RANDOM(C_ORDER, 257),
           "0cf67bfce78e584e302c52118caf1163c2cf08d2306e213a599fef06e20371d6"),
    SHAPED(matmul, "33x65x97_random_batch", RANDOM(C_ORDER, 24, 33, 65),
           RANDOM(TRANSPOSED, 24, 65, 97),
           "d3f62e6e79512daf1bb63e04a81bca8f917478ae7a3d260f2d47731e8d18c187"),
    SHAPED(matmul, "5x257x17_random_broadcast", RANDOM(C_ORDER, 3, 1, 5, 257),
           RANDOM(C_ORDER, 4, 257, 17),
           "7eca7b47b1470a5ee6e6e302b738c80ad21172b6a37258622abfdfa171df43ca"),
    SHAPED(matmul, "7x257x65_random_shared_b", RANDOM(C_ORDER, 2, 3, 7, 257),
           RANDOM(C_ORDER, 257, 65),
           "2d7dea381bbbec4c81ef947d68e214d660b32356153ab9500dc7ae02e843035a"),

    PACKED(1, 769, 515, random, plain,
           "e15e73345cf1b5d86cb45c44c9de3b65c8bb38b457357c081ad3f4b88a1646b5"),
    PACKED(1, 257, 63, random, bt,
           "ff6986406c30908337c38c51816a33d803a8034a3ae717f2e80ce5e058cc6234"),
    PACKED(7, 513, 65, random, strided,
           "f5db2b09ee696f4e2fbd8421b163b0292e64561f9e023925b6dabe346c47fd78"),
    PACKED(145, 257, 129, random, bt,
           "994711de36cee1ca947b52da550793fd416aaf068d6c3890706778f6a6689971"),
    PACKED(3, 0, 5, random, plain,
           "5dcc1b5872dd9ff1c234501f1fefda01f664164e1583c3e1bb3dbea47588ab31"),
    PACKED(13, 257, 67, nans, plain,
           "fce69fcfa7affdcb1aa4deb08fb38a66c30364b6bc79228ef266df54a30638b3"),
    PACKED(13, 16, 67, underflow, plain,
           "4d20c1764bc8a7638f12d55cbea38458745ede24134bc58306786df829cf8e55"),
    SHAPED(matmul_packed, "5x257x33_random_batch", RANDOM(STRIDED, 3, 5, 257),
           RANDOM(C_ORDER, 257, 33),
           "10cf6b37bfaac4609cc9f0fca72d2935b89706fc399bf0331eda78e1f357987b"),
    PACKED(1, 300, 259, float16, bt,
           "ce2387cac0c29437eccbedd1c79b9a9782befcbc0c6fac3936b25e16f0ac382d"),
    PACKED(1, 300, 259, bfloat16, plain,
           "905e30f3ccee91574e9711b393ad72aec72ea52ccd542fca3666c4c83422f5b4"),
    PACKED(8, 257, 67, float16, plain,
           "5283ef2c6aa6218ec457391d8660b90f77f6a78d37e2b02e0c919115e6540eeb"),
    PACKED(11, 130, 67, bfloat16, bt,
           "e053e6a7b52cd070ae7a989769b9dff5c5ce63c308e4da45e9b9d949e67050ca"),
    PACKED(37, 257, 35, float16, plain,
           "c9f704e94643009c83304272ac95a756592234539436a20a2b05e8290062fea2"),
    PACKED(37, 33, 35, bfloat16, plain,
           "b2114174845e5bd859cade6e6eb395fa37aa751b95371ce311094c870e3a6336"),
    PACKED(61, 3300, 9, random, plain,
           "d70ad138fb730393b419f69e36d0a6ac41e23f6cdfcd9ab8693fafcd05773296"),
    SHAPED(packed_columns, "33x67_float16", SBI_INPUT(&float16_values[1], SBI_C_ORDER, 33, 67),
           SBI_INPUT(&picks, SBI_C_ORDER, 9),
           "a77f22ebaa65262e81f0b6fda0702cc889b4bdbd002c8e871fefc2ade252168f"),
    SHAPED(packed_columns, "33x67_bfloat16", SBI_INPUT(&bfloat16_values[1], SBI_TRANSPOSED, 33, 67),
           SBI_INPUT(&picks, SBI_C_ORDER, 9),
           "1b40c8aadaf7b8a6ace6af0f1eacdf58248204ac92473645270f7b0fe7e183fe"),

    FUSED(13, 257, 67, nans, 1, "d4e3b8ed27e0c4bfdae26e517d9bb115b896955b9d9b6fd80d5f29109e61304a",
          RANDOM(C_ORDER, 13, 67)),
    FUSED(1, 33, 531, bfloat16, 2,
          "a3cec1cebd41535e526335f5cf55a190fd262d27c41d7ed8974f00869935b83c", RANDOM(C_ORDER, 531)),
    FUSED(37, 17, 67, random, 3, "f3ebc6bf8722e1bf0f0c425cd6355b2d0e3d395baf93a85a828764918348e2cd",
          RANDOM(C_ORDER, 37, 1), RANDOM(C_ORDER, 1)),
    FUSED(5, 17, 19, random, 3, "400d1cc52165abc10baf422b7e79e1dd0715ec6b8ad475b9813d2e92f2537247",
          RANDOM(STRIDED, 5, 19), RANDOM(C_ORDER, 19)),

    INTEGER(7, 515, 35, far, "far_packed", 1,
            "64e9bf95ad1f4c5b43bbb65b3acfcf7cc19570d4718321f0e1f2ce055fe7e20a", ZERO(far, 2, 1),
            ZERO(far, 3, 35)),
    INTEGER(19, 33, 21, bytes, "bytes_packed", 1,
            "2821729fdd85e32fcd87aa55efcc4b66079a934797339db685598836515b9e83",
            ZERO(bytes, 0, 19, 1), ZERO(bytes, 1, 1)),
    INTEGER(5, 515, 7, far, "far", 0,
            "d4a81c3d4e625a9b69d596b551e119b9d38145b4d474a7edc27e919510c3687d", ZERO(far, 2, 1),
            ZERO(far, 3, 7)),
    INTEGER(5, 33, 7, signed, "wide", 0,
            "b35e49ae853ccb2bd938edfea3065ee6be09de05eab2bca106e1c0c16a2e1fff", NULL),

    GEMM(13, 257, 67, random, plain, 0.7, -1.3,
         "8be2c27da62c389c1d20d328448e20f395ca9daa553f177cf5f148b609900cc9"),
    GEMM(1, 513, 67, random, bt, -2.5, 1,
         "a07821c58496527c55880d026468de072d1480f307e46ce38f8089a9bb8d8a7b"),
    GEMM(67, 513, 1, random, plain, 1, 0.1,
         "ca21beba5cc1272ce0e679c46de73f4bc46d31ea1e3ad443707a9dfffd8f5c99"),
    GEMM(65, 513, 131, random, at, 1.1, 0.9,
         "fa6b28a658fbf8b6ba2124b646035628962d539152f6c02da0c36ee9387f85d8"),
    GEMM(5, 0, 7, random, plain, -1, 3,
         "6cb83655398c7b7a14bd35c04c327f5cd9f218209d973b1136ba767de55bb8d6"),
    GEMM(13, 257, 35, tiny, plain, 0.3, 0.001,
         "043d36cf774ec3eaca4f619e2d9de9707f0fe65a72faafdd7be4fca19f406a02"),
    GEMM(13, 257, 35, nans, plain, 0, 1,
         "1622357902d257be5b55ad00d3f777ea22985cc23cac856e8b7b559c180e793e"),
    GEMM(13, 257, 35, nan_addend, plain, 1.5, 0,
         "78418f871abec3f53804bb99ca52854f0227f5574887c6a17a518bd95806b24f"),
    {SBI_PRODUCT(gemm, 13, 16, 35, underflow, "underflow", plain), .params = {-1},
     .digest = "be23b5406733d8558998644f342ef5a64a1039341d33beaea300c0bd1f1e8239"},
};

const sbi_case_family sbi_matmul_cases = {cases, SBI_COUNT(cases)};
