/* Q16.16 cases beyond those of DIS v1.0, whose values are all small. */
#include "verify/cases/products.h"

#define FLOATS(type, least, greatest)                                                              \
    { sbi_fill_floats, type, .low = (least), .high = (greatest) }
#define WIDE(type, bits)                                                                           \
    { sbi_fill_wide_integers, type, .low = 0, .high = (bits) }

static const sbi_values random_values[] = {FLOATS(SB_FLOAT32, -4, 1), FLOATS(SB_FLOAT32, -4, 1)};
/* Around the least step, where truncating and rounding part. */
static const sbi_values tiny_values[] = {FLOATS(SB_FLOAT32, -19, -13), FLOATS(SB_FLOAT32, 0, 8)};
static const sbi_values large_values[] = {FLOATS(SB_FLOAT32, 4, 11), FLOATS(SB_FLOAT32, 4, 11)};
static const sbi_values lopsided_values[] = {FLOATS(SB_FLOAT64, 20, 36),
                                             FLOATS(SB_FLOAT32, -16, -12)};
static const sbi_values wrapped_values[] = {FLOATS(SB_FLOAT64, 0, 46), FLOATS(SB_FLOAT32, 0, 20)};
/* Narrowing these to float32 would change their encodings. */
static const sbi_values float64_values[] = {FLOATS(SB_FLOAT64, 8, 12), FLOATS(SB_FLOAT64, -2, 2)};
static const sbi_values halves_values[] = {FLOATS(SB_FLOAT16, -18, 4), FLOATS(SB_BFLOAT16, -4, 8)};
static const sbi_values integers_values[] = {WIDE(SB_INT16, 15), WIDE(SB_UINT8, 8)};
static const sbi_values encoded_values[] = {WIDE(SB_INT64, 28), WIDE(SB_INT32, 28)};
static const sbi_values encoded_wrapped_values[] = {WIDE(SB_INT64, 63), WIDE(SB_INT64, 63)};

/* 0.5, -0.5 and 1.5 times a few steps: many sums lie halfway between two results. */
static const uint64_t halves[] = {0x3f000000, 0xbf000000, 0x3fc00000};
static const sbi_values halfway_values[] = {
    {sbi_fill_list, .period = SBI_COUNT(halves), .list = halves}, FLOATS(SB_FLOAT32, -16, -12)};

/* Rounding hides small errors, unless the sum lies at a halfway point or one below. So do these,
 * and they pass 2^53. All elements are `high`, which is -1 modulo 2^16, except in the first row
 * of b. For b, `period` is N and `low` is K. */
static uint64_t brink_columns(const sbi_values *values, sbi_random *random, int64_t index) {
    (void)random;
    const int64_t shortfall = 32768 - (int64_t)values->low - index % 2;
    return (uint64_t)((int64_t)values->high - (index < values->period ? shortfall : 0));
}

#define BRINK(value, k, n)                                                                         \
    {                                                                                              \
        {sbi_fill_integers, SB_INT32, .low = (value), .high = (value)}, {                          \
            brink_columns, SB_INT32, .period = (n), .low = (k), .high = (value)                    \
        }                                                                                          \
    }
static const sbi_values brink23_values[] = BRINK((1 << 23) - 1, 257, 17);
static const sbi_values brink27_values[] = BRINK((1 << 27) - 1, 33, 17);

static const sbi_values any_int64 = WIDE(SB_INT64, 63);

enum {
    WRAP = 1,
    ENCODED = 2
};

#define FIXED(m, k, n, kind, layout, flags, hash)                                                  \
    {                                                                                              \
        SBI_PRODUCT(fixed_matmul, m, k, n, kind, #kind, layout),                                   \
            .params = {0, WRAP & (flags), ENCODED & (flags)}, .digest = (hash)                     \
    }
#define RELU(m, k, n, kind, layout, flags, hash)                                                   \
    {                                                                                              \
        SBI_PRODUCT(fixed_matmul, m, k, n, kind, #kind "_relu", layout),                           \
            .params = {1, WRAP & (flags), ENCODED & (flags)}, .digest = (hash)                     \
    }
#define DECODE(rest, layout, m, n, hash)                                                           \
    {                                                                                              \
        .key = "fixed_decode_" #m "x" #n "_" rest, .op = "fixed_decode", .seed = 1,                \
        .inputs = {SBI_INPUT(&any_int64, layout, m, n)}, .digest = (hash)                          \
    }

static const sbi_case cases[] = {
    /* Sums that float64 holds exactly. */
    FIXED(1, 1, 1, random, plain, 0,
          "485d6cb547c2ee347c7445a722c28fac6b92c649e91e7060d59ad3a069564d70"),
    FIXED(7, 257, 9, random, plain, 0,
          "cf5d77d8f6054dc3820ff38fd8de41b6b3e1524a93c49518d47c8e40f57ddd75"),
    RELU(13, 513, 33, random, abt, 0,
         "d31ac96473e95e39e5560daf315072a6989880366a8aa06bb4af756228d0e328"),
    FIXED(1, 769, 131, random, bt, 0,
          "654043047676d5cd871d70aca45a6c3286be297bbdbcad6eb5b9563dee920eed"),
    FIXED(131, 257, 1, random, plain, 0,
          "e7b6114d7adf35f5936d616b6b4b491a6d73a125c72e74222f5c655ee49d3743"),
    FIXED(5, 20001, 7, random, plain, 0,
          "d182290afe980772114d240188cb1577fd97c6497a15e73c668a43a7a04d2ffc"),
    FIXED(145, 257, 129, random, strided, 0,
          "d9c195ef8b9ae12edc01a8563a069941cef82ddf511fd1f2b43aa23ac6447162"),
    FIXED(3, 0, 5, random, plain, 0,
          "6edd9f6f9cc92cded36e6c4a580933f9c9f1b90562b46903b806f21902a1a54f"),
    FIXED(0, 3, 5, random, plain, 0,
          "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
    FIXED(13, 33, 17, tiny, reversed, 0,
          "24f7e98e1a84207a209441598e8129cfadce9ce89a2ee939416ac2296ec38806"),
    FIXED(13, 2, 17, halfway, plain, 0,
          "14be4df32e50a6a3288dee89d666f53bb18ce6579a92b2b47952657a392be425"),
    /* Sums beyond 2^53, then beyond int64. */
    FIXED(13, 257, 35, large, plain, 0,
          "297dd9854df15742c3f49522102671dd4e94b8ea3f4158608185d0f8bf3238f4"),
    RELU(67, 513, 131, large, bt, 0,
         "66a49a8e64cd557272693d1d1dd9129a4b4d4a3bac69b5ed07b6147cbb15a881"),
    FIXED(7, 33, 19, lopsided, plain, 0,
          "bf3d38d8749dd74e2c1d8fcc28428760db1d742ce8ac5ac5c621bb39fda5bd42"),
    FIXED(7, 257, 17, brink23, plain, ENCODED,
          "b55a843f48c77a35b9fe110f481298fcc7b8b0bdea9b8b8018f0951738cf53c2"),
    FIXED(7, 33, 17, brink27, plain, ENCODED,
          "6cc645794262ea2da8287cd1a050cdfcd34dfd517a684ede82739f06312cdc2d"),
    FIXED(13, 257, 35, wrapped, plain, WRAP,
          "497937bed0dbed7544e9e7652851aae8d2276d1f38dcac164fc31e4028a3209c"),
    /* Other input types. */
    FIXED(13, 33, 17, float64, plain, 0,
          "4a477820c0e6a5238aa7bf1b49be88f61ff78e1ba37957251ba8b6d92a86e2fe"),
    FIXED(7, 33, 19, halves, at, 0,
          "b149547fc5bccd3dade1580ccd45ef6e234a4f314c386f79170451b9fdf09b9f"),
    FIXED(7, 33, 19, integers, plain, 0,
          "def7b55d790bd8081d8d8fa35546b50cdec148f98c070daf9a30327cd1ed49ef"),
    FIXED(13, 257, 35, encoded, plain, ENCODED,
          "f23ad44cb22202b22d8df489013238bd10afb80a2f67745832de577feb9a4238"),
    RELU(13, 33, 17, encoded_wrapped, bt, ENCODED | WRAP,
         "3da5b338118438ca26cd9bb3b871d4870323486f806a5357a62c5f3260856fc0"),

    DECODE("wide", SBI_C_ORDER, 33, 67,
           "72e279e760c7237ba59b69fd26d0eb83cab453c6cace6594e6c474ddcf8792d5"),
    DECODE("wide_strided", SBI_STRIDED, 5, 17,
           "35f2c15e82d35b4be1b4b98572aaaacaf196dd25fd86bdb8d89e7d6003cbd2a5"),
};

const sbi_case_family sbi_fixed_cases = {cases, SBI_COUNT(cases)};
