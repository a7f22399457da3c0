/* Cases for arithmetic, comparisons, where, clamp and casts. */
#include "verify/cases.h"

/* Both zeros, 1 twice so that there are ties, infinities, NaNs, subnormals and the extremes. */
static const uint64_t edges[] = {0x00000000, 0x80000000, 0x3f800000, 0x3f800000, 0xbf800000,
                                 0x7f800000, 0xff800000, 0x7fc00001, 0xffa00000, 0x00000001,
                                 0x807fffff, 0x7f7fffff, 0x40490fdb};
static const uint64_t integer_edges[] = {0,
                                         1,
                                         UINT64_MAX,
                                         7,
                                         (uint64_t)-7,
                                         3,
                                         INT64_MAX,
                                         (uint64_t)INT64_MIN,
                                         0x20000000000001,
                                         0x20000000000000};
/* Ties in rounding, both sides of 2^23 and of 3, and some edges. */
static const uint64_t turning_points[] = {
    0x00000000, 0x80000000, 0x3f000000, 0xbf000000, 0x3effffff, 0x3fc00000, 0xc0200000,
    0xbf333333, 0x4affffff, 0xcb000001, 0x40400000, 0xc0400000, 0x403fffff, 0xc03fffff,
    0x80000001, 0x7f7fffff, 0xff800000, 0x7fc00001, 0x3dcccccd};

static const sbi_values mixed = {sbi_fill_list, .period = SBI_COUNT(turning_points),
                                 .list = turning_points};
static const sbi_values special = {sbi_fill_list, .period = SBI_COUNT(edges), .list = edges};
static const sbi_values integers = {sbi_fill_list, SB_INT64, SBI_COUNT(integer_edges),
                                    .list = integer_edges};
static const sbi_values ordinary = {sbi_fill_floats, .low = -4, .high = 1};
static const sbi_values wide = {sbi_fill_nans, .low = -30, .high = 66, .period = 50};
static const sbi_values doubles = {sbi_fill_infinities, SB_FLOAT64, 50, -160, 140};
static const sbi_values halves = {sbi_fill_nans, SB_FLOAT16, 20, -26, 15};
static const sbi_values bytes = {sbi_fill_wide_integers, SB_INT8, .low = 0, .high = 7};
static const sbi_values naturals = {sbi_fill_wide_integers, SB_UINT16, .low = 0, .high = 16};
static const sbi_values flags = {sbi_fill_flags, SB_BOOL, .period = 2};

#define C(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)

/* Every pair of the special floats, or of the special integers. */
#define PAIRS(op, grads, hash)                                                                     \
    {                                                                                              \
#op "_13x13_special", #op, 1,                                                              \
            {C(special, 13, 1), C(special, 13) }, .digest = (hash), .gradients = (grads)           \
    }
#define INTEGERS(op, hash)                                                                         \
    { #op "_10x10_int64", #op, 1, {C(integers, 10, 1), C(integers, 10) }, .digest = (hash) }
#define RANDOM(op, hash)                                                                           \
    {                                                                                              \
#op "_3x37x21_broadcast", #op, 2,                                                          \
            {SBI_INPUT(&ordinary, SBI_TRANSPOSED, 3, 37, 21), C(ordinary, 3, 1, 21) },             \
             .digest = (hash), .gradients = 3                                                      \
    }
#define UNARY(op, kind, grads, hash)                                                               \
    { #op "_67_" #kind, #op, 3, {C(kind, 67) }, .digest = (hash), .gradients = (grads) }
#define CAST(kind, name, dtype, grads, hash)                                                       \
    { "cast_600_" #kind "_to_" #name, "cast", 4, {C(kind, 600)}, {dtype}, hash, grads }

static const sbi_case cases[] = {
    PAIRS(add, 3, "783e11696d94438f117c01cd2b8fe16e6350104a6900b30209c855b804c6a562"),
    RANDOM(add, "201da67a69f0b7c3c216e1c6fb0054c424f12b3d26049761cd3c18c96c65ece8"),
    INTEGERS(add, "a80a5c38389d70f55ef7b29b1fc150e734dfbc03d00e59dbd287be8bea9fa9eb"),
    PAIRS(subtract, 3, "de9714e1ce13090e1491087e7e4c651fd376e8db1429d80ade26d27c10a2f7b4"),
    RANDOM(subtract, "62e85c03605698cc53dd625bc4e5ccb5c80d9ac1327f239dc4465cb9d8a9f7ca"),
    INTEGERS(subtract, "6163e8e9f88685f530eb1ec5de197753247506a3df2a729e857a1b185e6100d1"),
    PAIRS(multiply, 3, "c69aca8b77b30d0e446f9a3696e0f77a48a375e34bf61251ef9cf0e514ef4d50"),
    RANDOM(multiply, "e3209ecde1e65cdbee6d3ad0409099ca53f0612368b8da46e9f6cb472cae53e8"),
    INTEGERS(multiply, "5ca5596b4e2251f05aa2e5909be29b88e75a85f9f7b47c9d23203403ca17aed3"),
    PAIRS(divide, 3, "67298fe086714eaa7483ae8bb9321c8f37fad52fcf796bed72c8ea2e47157529"),
    RANDOM(divide, "4a47e73ef5cd8da70747fed4aab8f80ba4b643db8beb36ffc894b6730792717d"),
    INTEGERS(divide, "e40b44f6c8a0576a2bac59d7b3719e0d521c5405ca5da0536cb204c6c2149fa5"),
    PAIRS(maximum, 3, "a8976afe3fe48ccbf7cc7ad2a94fcb2dbad275690f748f540db9f804dd88c215"),
    RANDOM(maximum, "42292b0609dbcc28fffc216eca4fe8a821b18cdb9b03be97fbc9299425c3dd13"),
    INTEGERS(maximum, "e5e943d2c4dbea5e7127194dc65b89505b1d8c1796bbe05e3f601a4000712209"),
    PAIRS(minimum, 3, "43e6863bb6cf7b4544c04f34382fc2dbd9e33c944b1addc7fdbe294a4bd6af53"),
    RANDOM(minimum, "73fdbea6ebf9ad6f5a630c979cb67e8d2a6cb8ae348bf755b6011da2c32c733a"),
    INTEGERS(minimum, "99607323dcebf83fa5a9d4e804642d76c1c04cb1de848c3ef49e9b1edfe5a0c7"),
    INTEGERS(floor_divide, "a22caa904f26091137d382aca4e773e9becc678f170d45bdda93f09904639fa7"),
    INTEGERS(remainder, "b57ab7a917f0d3c1b2221ac3c7c19cc5180de189187dbadea05c746c56688cec"),
    PAIRS(equal, 0, "fc26de274ba579562aeef73146388c22e1612baae8c854c04afc83b28aa17672"),
    INTEGERS(equal, "e6f1e0016bd69e5208d7779bafd908447f0ffbf5bd505201465dc3d9494ee864"),
    PAIRS(not_equal, 0, "1f938255ae677a52f6d6b757cc18953e2622626ef275d8f448d8db685794522e"),
    INTEGERS(not_equal, "24a63d677804827227564fafc20cd440bd130540ba773a9fa9c8b089999e6755"),
    PAIRS(less, 0, "627b5f4cce1b00968ff810bb8ede6976528f95c011e8ff44c095dd19c40b1a65"),
    INTEGERS(less, "f63ed5f3e25bd24384ca85a8d3d125c733ebd6fcff729a93eeff8b419a8dcf44"),
    PAIRS(less_equal, 0, "5d964e7fd965a4ab8e23cd9ec4b1c508e78f5aa691d38321a9116f6e6c44469b"),
    INTEGERS(less_equal, "50672c14cd46f78a48ff71073ac7e1dc9ba8354b11a6e183365a494273dc9f39"),
    PAIRS(greater, 0, "e33ef6b15c898910a597cabb1c0d9aa48c77c8e97d9db67bb1fe1d09c45e5959"),
    INTEGERS(greater, "eb71cb8eafab370b776e40d2f39258676fdd13836595624cde4e915a9e9019d0"),
    PAIRS(greater_equal, 0, "7be41c1731419489a93d77f5b96af08630c32274c673d4f7d6a5743e1f65eb21"),
    INTEGERS(greater_equal, "fdefde3efe060b176041790b9b09b024e59b14db5b7600dc2cdd2de07a94e8cd"),
    PAIRS(logical_and, 0, "b8107a5c61205ae877ee27a1dade0897f411a1dd5c8820f08f4c8c9d5b6007db"),
    INTEGERS(logical_and, "f3a5eeffe626fc1c1e4de887f85842f66cb96b8a0bccfbd5390ef6fb999ece6f"),
    PAIRS(logical_or, 0, "d77a741684d15df4b6569e5c2a05593a9a6c7c6238c20a084bead9b286ebad89"),
    INTEGERS(logical_or, "178978edd487cd30614cd50062fc35d2ab9e6881c31e3617198c6924dd5d7fb8"),
    PAIRS(logical_xor, 0, "f5711850bc000928918e4a282edddce0bdab85dab699c1b10dfaa0aedcd4f9ff"),
    INTEGERS(logical_xor, "a1f8060d4b91f43a8557493606ca4d878ac8387df636371a71b92779eef127fe"),
    UNARY(negative, special, 1, "62a650cefa78fa24151c0dc0332c6ca2fb81a49dc53672ea484b1d237e7c967f"),
    UNARY(negative, integers, 0,
          "eecbb555775b1dadf15b570de02ed9de4f493c157e3bb197519f3770ce32fa81"),
    UNARY(abs, special, 1, "a772945275c243516c13c12b048a34fc1eff3fb13ac2023c8e13b1f6868b7d48"),
    UNARY(abs, integers, 0, "9e72a706a8d438e8bed65cb78c46f7abbb4a00720b497ac6a52ed758b8ff2b40"),
    UNARY(relu, special, 1, "74605648786a9566da18ff3a339c35a79e1cc1cf2e1f25e453345055e943f569"),
    UNARY(relu, integers, 0, "1e47176d1e91b5d4178c8b6215c30bd0de14572b83faf49dcd6128759505ba03"),
    UNARY(sqrt, special, 1, "81a4646e349dd3b653c27ef1e7d2b17821b8c7047739e419604372a7552cf36a"),
    UNARY(sqrt, wide, 1, "259f8289fafbe3bac4f583916383c37ce76306ac7f726f2dc57689e143ac0641"),
    UNARY(logical_not, special, 0,
          "59e6e5e693f9e07c67145b2892e7d0e9c01a931bbb72f4a51a634a51c65e85d7"),
    UNARY(logical_not, flags, 0,
          "36b14185f802ee180656493e72f3e26045dcb2dd1a99665fd5a954b7cad0b4bd"),
    {"add_300x500_threads",
     "add",
     5,
     {C(ordinary, 300, 500), C(ordinary, 500)},
     {0},
     "ee94ef483509668644bbb32430bd77f9ba84f3faa5bf4a7d1b60116408d22ada",
     3},
    {"multiply_40x3_bytes",
     "multiply",
     6,
     {C(bytes, 40, 3), SBI_INPUT(&naturals, SBI_REVERSED, 3)},
     {0},
     "20fe4125b0e59d9b8950d415f494eed10c95a49806043a8b74f7991b446677b2"},
    {"subtract_9x30_storage",
     "subtract",
     7,
     {SBI_INPUT(&halves, SBI_STRIDED, 9, 30), C(doubles, 9, 1)},
     {0},
     "ea4e0ceed7c4b1069ec84cd8db881ac1abaf647dcf928fdcca90cafeba26a150",
     3},
    {"where_13x13_special",
     "where",
     8,
     {C(flags, 13, 13), C(special, 13, 1), C(special, 13)},
     {0},
     "b1c785e962d8f45261c42c619f894162c91444353cd79508f3d402f2575a479a",
     6},
    {"where_5x40_halves",
     "where",
     9,
     {C(special, 40), C(halves, 5, 40), C(halves, 5, 1)},
     {0},
     "02c9f5c907ac8f0b8be2a3ba9df08d989ae7b60d99110750c412976533eee0f1",
     6},
    {"clamp_13x13x13_special",
     "clamp",
     10,
     {C(special, 13, 1, 1), C(special, 13, 1), C(special, 13)},
     {0},
     "8cae8ab5c1ec8e3f57b496655d9228ba9e6892e86b1f3c3d43966f221ca0ac91",
     7},
    {"clamp_7x50_high",
     "clamp",
     11,
     {C(ordinary, 7, 50), NULL, C(ordinary, 1)},
     {0},
     "eb36fa8e40ff201be653766b593f2d9171acc4440fe6dc6ed9307312b8105161",
     5},
    CAST(wide, float16, SB_FLOAT16, 1,
         "733fa5eb46c518150d8349b6e4fb2d608e0d8039bbe4fc3c3ff5c22366b91bea"),
    CAST(wide, bfloat16, SB_BFLOAT16, 1,
         "6c12a15a90be33d4617fc799ab7099330a57c30012bfd4cda243a94080da4aec"),
    CAST(special, float16, SB_FLOAT16, 1,
         "dc3f671b2173d9b4826b8068a7b12acdeb283332983f7943e60a7802b4e94cc7"),
    CAST(special, bfloat16, SB_BFLOAT16, 1,
         "1a60d48e57364063ed2cf890298e827a02ed642635ff79fd784107510163d115"),
    CAST(doubles, float16, SB_FLOAT16, 1,
         "3fa1b5b529642d2cf46f963da8583754a2f199c02f5ada93b84043eddec09360"),
    CAST(halves, float32, SB_FLOAT32, 1,
         "012fe873d571e4a840de3b9dc4763bbbdd39d0c8e3ddb2659d5828cbff183343"),
    CAST(wide, float64, SB_FLOAT64, 1,
         "9841b849bb566e6f3b0b027c8b13e0f6a6f4976c7453b802cdc7ef948072ef4b"),
    CAST(wide, int64, SB_INT64, 0,
         "13fe9b29084838c37fc1891edfafadc91eb66e363c50bde379e5fc2eebff59cb"),
    CAST(wide, int32, SB_INT32, 0,
         "ba9fcbf75b677c7243a5b51e78df8c8af3cf73315224c831e21c24c1fbd07b39"),
    CAST(wide, uint8, SB_UINT8, 0,
         "5ca23f6b1a872d25e02c4577b260058f0cc244c0d0cec7c038c86d2a952934c3"),
    CAST(doubles, uint64, SB_UINT64, 0,
         "61db86b49c5c91d12342973730ecbcdfcf2dbcae494a64386817186dcf574b35"),
    CAST(doubles, bool, SB_BOOL, 0,
         "14cd7fd4d8cd6e881bf19625926391688f1ebc0e56ec32dfaa292e9413fc523f"),
    CAST(integers, int8, SB_INT8, 0,
         "19625c4345b9a0089e2de505afa93ec9ea5808421a830ab5655182a77cfc2cef"),
    CAST(integers, float64, SB_FLOAT64, 0,
         "56602a68e7b09ab465bab1b8b350e2dcb9baa59031ee84eceace9fbc5833bded"),

    /* clang-format off */
    PAIRS(floor_divide, 3, "eee718890be0138904840378eb6360829134c4187a65da47d6d8cb3f122241e6"),
    {"floor_divide_67_far_apart", "floor_divide", 31, {C(wide, 67), C(ordinary, 67)}, {0},
     "c6a5924ca76b56fa47ab2048b253390ed97b5a0e5e71556c2738eeb1ef6a0a5e", 3},
    PAIRS(remainder, 3, "0216fc1539716c12417c23fbf260a86eea2f4ae57c1aeca0eb390d0fb84d7f86"),
    {"remainder_67_far_apart", "remainder", 32, {C(wide, 67), C(ordinary, 67)}, {0},
     "74cfb36878f6c27fcc927ab5d373befaa357cba6bb17f9253b1edc1e24218dba", 3},
    PAIRS(trunc_divide, 3, "0a4ebfc1099a40b77c6fd5f4b9f318961e35f3a95f142b66cb552bb2a31f75c4"),
    {"trunc_divide_67_far_apart", "trunc_divide", 33, {C(wide, 67), C(ordinary, 67)}, {0},
     "8285fb367409b550644b94aecdce4140ab8cf489db2ee750b33167f2b0081904", 3},
    PAIRS(fmod, 3, "e12df5e84a0fc025ad240711d77a09e44c9c894b07b4c066add4dd57760072fa"),
    {"fmod_67_far_apart", "fmod", 34, {C(wide, 67), C(ordinary, 67)}, {0},
     "cd37a738c6122e2c370cf6006c1d60c1cfc4fbfb84c232a6a4c6507e8d8d386a", 3},
    INTEGERS(trunc_divide, "70368903bcef92354d99b5c94a727b48c4b502f5345f71dbbf43a862ad1159e2"),
    INTEGERS(fmod, "1832af22a56dd95215dfdd71e06bae816570612226446ae79183a2a86cc3a5e5"),
    INTEGERS(integer_pow, "0781cb8705ff37e3bd8c21324734189962fd12ab1ba29cbf69056639f8f0f2fd"),
    INTEGERS(bitwise_and, "ba3abadcfaf4196d10529239563933d60c9f58dce68fb05700dc3cc865433784"),
    INTEGERS(bitwise_or, "cb38e95d11502f7605a421e654527229224af7d2a56452f4e15afda352f590f5"),
    INTEGERS(bitwise_xor, "5663e7645bdd13865cc8a79024fee7f13331a5bbee09a665d80b106629e0312c"),
    INTEGERS(left_shift, "ea74505e21d5b5a2eb7fd9b5dd03a2af78be94d74ce9f8e80528771066041e4d"),
    INTEGERS(right_shift, "8e3f60ecd77b18c51aba1d8678e375749f4294df09010a4a80bc68d81b340997"),
    UNARY(square, mixed, 1, "8c0cc6ed13c3dff66c3e53f96c632c75b359317484df5f6b954737c3d499b9aa"),
    UNARY(rsqrt, mixed, 1, "4bef57b4fcd7572b466e8d61662a5be6826a9ab19d659bc3c6e6c44fbee74239"),
    UNARY(reciprocal, mixed, 1, "bfb1e87022ba165963f6d2443f91c5efe6267da95b2107a3149e29e32937aeea"),
    UNARY(sign, mixed, 1, "cf3e91c25978ad6ad45889f3905cf5169427d3bf337537b97959e5ffcc828dad"),
    UNARY(hardsigmoid, mixed, 1,
          "17dcffbc4565135aea59de3be82a50b3c0f2fd2f771a574c2a773fdfb5f1842e"),
    UNARY(hardswish, mixed, 1, "3a59c4d7e101b6ef20d5a3ff9b0ef1fb2c4a0705ceab38e06ca953df1dbf1371"),
    UNARY(floor, mixed, 1, "947398f6ee8a9025029aacaf224d908dfdd833839c9df2f6f3b08c25b81b2a87"),
    UNARY(ceil, mixed, 1, "2f1bf30c1d1907576e44458d75a03a819570dd0a154c0bd45093a5eafde2543d"),
    UNARY(round, mixed, 1, "b59cd071ced516b40bec5912d93d1feb2ccdf71ffdfb963aeb90695872617715"),
    UNARY(trunc, mixed, 1, "c2be524caf8d58079d7bc7824545813d586d7b834af2b483a00c5f3c35ec3c17"),
    UNARY(isnan, special, 0, "e56f40f2fbbb442a682517e441de66c800499838b6f19a8ffe4f31996b417672"),
    UNARY(isinf, special, 0, "dfaeb1c4dd487c54075c8e6103f38889b445c7c7caaec3d6a94862ed72c83a3d"),
    UNARY(isfinite, special, 0, "fba8ee6835404f6f25a95201d4af72e9013fa13f2b8bbff82aed8d3ede7fd27f"),
    UNARY(sign, bytes, 0, "5715b8ecd69d3c0c87d30261d1a35b1e5c8ca4b50580304f48a83a89700a527c"),
    UNARY(bitwise_not, bytes, 0,
          "cc0c992097ad448af405668a571bf0a2548f3f53c24e556f24a976eb90d8fa71"),
    {"nan_to_num_13_special", "nan_to_num", 35, {C(special, 13)}, {-1, 2, -3},
     "035da4da943c87fc1296a0ecdf7b1dd49ca7aefe57bfcedc9805ef0e685830b5", 1},
    {"lerp_3x37", "lerp", 36, {C(ordinary, 3, 37), C(mixed, 3, 37), C(ordinary, 37)}, {0},
     "2ad4d725a2413575ba37f693a2350d0d3990c530893ee6595722214af2682023", 7},
    {"add_scaled_3x37", "add_scaled", 37,
     {C(mixed, 3, 37), C(ordinary, 3, 37), C(ordinary, 1)}, {0},
     "578f7831bf6dd9158097ea025ca5faca969c46d6fe88d5961e73d392a45164e3", 7},
    {"add_scaled_10_int64", "add_scaled", 38,
     {C(integers, 10), C(bytes, 10), C(integers, 10, 1)}, {0},
     "0b9a16cd24b8c417db2e2621e413057efe874e5c6132bdd4eb2e00be1182e5d3"},
    {"addcmul_67", "addcmul", 39,
     {C(ordinary, 67), C(ordinary, 67), C(mixed, 67), C(ordinary, 67)}, {0},
     "f207057487f0dcb0a1cce55426bef19d35d420796a54d8a8f05215e3240f9f4d", 15},
    {"addcdiv_67", "addcdiv", 40,
     {C(ordinary, 67), C(ordinary, 67), C(mixed, 67), C(ordinary, 67)}, {0},
     "435c27797c81ef9bbe30bdf0f8303d65c73306f07eed0f1c917c644e4cddaf17", 15},
    /* clang-format on */
};

const sbi_case_family sbi_arithmetic_cases = {cases, SBI_COUNT(cases)};
