/* Cases for the RL scans and normalisation. A scan's key is OP_SHAPE_KIND_EXTRAS[_LAYOUT]. */
#include <math.h>

#include "samebits/rl.h"
#include "verify/cases.h"

#define FLOATS(type, least, greatest)                                                              \
    { sbi_fill_floats, type, .low = (least), .high = (greatest) }
#define ORDINARY FLOATS(SB_FLOAT32, -4, 1)
#define RARE(fill, one_in)                                                                         \
    { fill, .low = -4, .high = 1, .period = (one_in) }
#define UNIFORM(least, greatest)                                                                   \
    { sbi_fill_uniform, .low = (least), .high = (greatest) }
#define FLAGS(type, one_in)                                                                        \
    {sbi_fill_flags, type, .period = (one_in)}, {                                                  \
        sbi_fill_mask, type, .period = 4                                                           \
    }

/* A kind says what these hold. A weight is a probability or its logarithm. */
enum {
    REAL,
    FLAG,
    MASK,
    WEIGHT
};

static const sbi_values random_values[] = {ORDINARY, FLAGS(SB_FLOAT32, 20), UNIFORM(0.01, 1)};
static const sbi_values bools_values[] = {ORDINARY, FLAGS(SB_BOOL, 7), UNIFORM(0.01, 1)};
/* Episodes that outlast a block of steps. */
static const sbi_values long_values[] = {ORDINARY, FLAGS(SB_UINT8, 900), UNIFORM(0.8, 1)};
static const sbi_values float64_values[] = {FLOATS(SB_FLOAT64, -4, 1), FLAGS(SB_FLOAT64, 9),
                                            FLOATS(SB_FLOAT64, -3, 0)};
static const sbi_values halves_values[] = {FLOATS(SB_BFLOAT16, -4, 1), FLAGS(SB_FLOAT16, 9),
                                           FLOATS(SB_FLOAT16, -3, 0)};
static const sbi_values integers_values[] = {
    {sbi_fill_wide_integers, SB_INT32, .low = 0, .high = 31}, FLAGS(SB_INT64, 9)};
static const sbi_values nans_values[] = {RARE(sbi_fill_nans, 60), FLAGS(SB_BOOL, 4),
                                         RARE(sbi_fill_nans, 200)};
static const sbi_values infinities_values[] = {RARE(sbi_fill_infinities, 40), FLAGS(SB_INT32, 5),
                                               RARE(sbi_fill_infinities, 100)};
static const sbi_values subnormal_values[] = {FLOATS(SB_FLOAT32, -150, -125), FLAGS(SB_BOOL, 9),
                                              UNIFORM(0.01, 1)};
static const sbi_values zeros_values[] = {FLOATS(SB_FLOAT32, -200, -200), FLAGS(SB_INT8, 3),
                                          UNIFORM(0.01, 1)};
/* Their differences pass both ends of exp's range. Short episodes keep most results finite. */
static const sbi_values ratios_values[] = {ORDINARY, FLAGS(SB_BOOL, 2), UNIFORM(-150, 0)};

/* The optional inputs. EDGE is last_value or seed_values; NEXT is next_values or, for Retrace,
 * next_action_probs_target. */
enum {
    MASKED = 1,
    TRUNCATED = 2,
    BOOTSTRAP = 4,
    EDGE = 8,
    NEXT = 16,
    HAS_bare = 0,
    HAS_truncated = TRUNCATED,
    HAS_bootstrap = TRUNCATED | BOOTSTRAP,
    HAS_last = TRUNCATED | EDGE,
    HAS_seed = EDGE,
    HAS_next = TRUNCATED | NEXT,
    HAS_masked = MASKED | TRUNCATED,
    HAS_masked_bootstrap = MASKED | HAS_bootstrap,
    HAS_masked_last = MASKED | HAS_last,
    HAS_masked_seed = MASKED | HAS_seed,
    HAS_masked_next = MASKED | HAS_next
};

/* For each layout: the end of the key, the time axis, and how the numbers and flags are stored. */
#define LAYOUT_plain "", 1, SBI_C_ORDER, SBI_C_ORDER
#define LAYOUT_time_major "_time_major", 0, SBI_C_ORDER, SBI_C_ORDER
#define LAYOUT_mixed "_mixed", 1, SBI_TRANSPOSED, SBI_C_ORDER
#define LAYOUT_strided "_strided", 0, SBI_STRIDED, SBI_REVERSED

/* The inputs of each operation, after the mask. k is the kind, x the extras, t the time axis, a and
 * b the layouts, and (m, n) the shape. */
#define IF(extras, wanted, input) ((extras) & (wanted) ? (input) : NULL)
#define ENVS(t, m, n) ((t) * (m) + (1 - (t)) * (n))
#define REALS(k, x, t, a, b, ...) SBI_INPUT(&(k)[REAL], a, __VA_ARGS__)
#define WEIGHTS(k, x, t, a, b, ...) SBI_INPUT(&(k)[WEIGHT], a, __VA_ARGS__)
#define DONES(k, x, t, a, b, ...) SBI_INPUT(&(k)[FLAG], b, __VA_ARGS__)
#define ENDS(k, x, ...) DONES(k, x, __VA_ARGS__), IF(x, TRUNCATED, DONES(k, x, __VA_ARGS__))
#define MAYBE(wanted, what, k, x, ...) IF(x, wanted, what(k, x, __VA_ARGS__))
#define EDGES(k, x, t, a, b, m, n) SBI_INPUT(&(k)[REAL], a, ENVS(t, m, n))
#define SUCCESSORS(...) MAYBE(BOOTSTRAP, REALS, __VA_ARGS__), MAYBE(EDGE, EDGES, __VA_ARGS__)

#define INPUTS_discounted_returns(...)                                                             \
    REALS(__VA_ARGS__), ENDS(__VA_ARGS__), SUCCESSORS(__VA_ARGS__)
#define INPUTS_lambda_returns(...) REALS(__VA_ARGS__), INPUTS_discounted_returns(__VA_ARGS__)
#define INPUTS_gae(...) INPUTS_lambda_returns(__VA_ARGS__), MAYBE(NEXT, REALS, __VA_ARGS__)
#define INPUTS_vtrace(...) WEIGHTS(__VA_ARGS__), WEIGHTS(__VA_ARGS__), INPUTS_gae(__VA_ARGS__)
#define INPUTS_n_step_returns(...) REALS(__VA_ARGS__), REALS(__VA_ARGS__), ENDS(__VA_ARGS__)
#define INPUTS_eligibility_traces(...)                                                             \
    REALS(__VA_ARGS__), DONES(__VA_ARGS__), MAYBE(EDGE, EDGES, __VA_ARGS__)
#define INPUTS_episodic_prefix_sum INPUTS_eligibility_traces
#define INPUTS_terminateds_from_starts(k, x, t, a, b, m, n)                                        \
    SBI_INPUT(&(k)[FLAG], a, m, n), SBI_INPUT(&(k)[FLAG], b, ENVS(t, m, n))
#define INPUTS_retrace(actions, type, k, x, t, a, b, m, n)                                         \
    SBI_INPUT(&(k)[WEIGHT], a, m, n, actions), SBI_INPUT(&(k)[WEIGHT], a, m, n),                   \
        SBI_INPUT(&(k)[REAL], a, m, n), SBI_INPUT(&(k)[REAL], a, m, n, actions),                   \
        SBI_INPUT((&(const sbi_values){sbi_fill_integers, type, .high = (actions)-1}), b, m, n),   \
        SBI_INPUT(&(k)[REAL], a, m, n), ENDS(k, x, t, a, b, m, n),                                 \
        IF(x, NEXT, SBI_INPUT(&(k)[WEIGHT], a, m, n, actions))

#define APPLY(macro, ...) macro(__VA_ARGS__)
#define MASK_OF(k, x, t, a, b, m, n) IF(x, MASKED, SBI_INPUT(&(k)[MASK], b, m, n))
#define SCAN_FIELDS(name, label, suffix, t, a, b, k, x, m, n, ...)                                 \
    .key = #name "_" label suffix, .op = #name, .seed = (m) + (n), .params = {t, __VA_ARGS__},     \
    .inputs = {MASK_OF(k, x, t, a, b, m, n), INPUTS_##name(k, x, t, a, b, m, n)}
#define RETRACE_FIELDS(label, suffix, t, a, b, k, x, m, n, actions, type)                          \
    .key = "retrace_" label suffix, .op = "retrace", .seed = (m) + (n),                            \
    .params = {t, 0.99, 0.9, 1.1, 1.7},                                                            \
    .inputs = {MASK_OF(k, x, t, a, b, m, n), INPUTS_retrace(actions, type, k, x, t, a, b, m, n)}

/* The parameters that follow the time axis come last. */
#define SCAN(name, m, n, kind, extras, layout, hash, ...)                                          \
    {                                                                                              \
        APPLY(SCAN_FIELDS, name, #m "x" #n "_" #kind "_" #extras, LAYOUT_##layout, kind##_values,  \
              HAS_##extras, m, n, __VA_ARGS__),                                                    \
            .digest = (hash)                                                                       \
    }
#define RETRACE(m, n, actions, type, kind, extras, layout, hash)                                   \
    {                                                                                              \
        APPLY(RETRACE_FIELDS, #m "x" #n "x" #actions "_" #kind "_" #extras, LAYOUT_##layout,       \
              kind##_values, HAS_##extras, m, n, actions, type),                                   \
            .digest = (hash)                                                                       \
    }
#define NORMALIZE(name, m, n, kind, label, layout, masked, hash, ...)                              \
    {                                                                                              \
        .key = #name "_" #m "x" #n "_" #kind "_" label, .op = #name, .seed = (m) + (n),            \
        .inputs = {SBI_INPUT(&kind##_values[REAL], layout, m, n),                                  \
                   IF(masked, MASKED, SBI_INPUT(&kind##_values[MASK], SBI_C_ORDER, m, n))},        \
        .params = {__VA_ARGS__}, .digest = (hash)                                                  \
    }

static const sbi_case cases[] = {
    SCAN(gae, 1, 1, random, last, plain,
         "3da41bb29cc0960e64e3b5cb3107525ad865a8c64fb44bd439ea50ff006d27ab", 0.99, 0.95),
    SCAN(gae, 17, 33, random, bootstrap, plain,
         "cd0ed01bd3a620872f03d0a7fd4146d541f78eebea91ddb0985e3c9367246eca", 0.99, 0.95),
    SCAN(gae, 33, 17, bools, last, time_major,
         "929db7aa0e676c3ec8f5f3935e6734fa96b6b3e1f582a4393ef07422ae5a0e4d", 0.99, 0.95),
    SCAN(gae, 65, 1025, long, bootstrap, plain,
         "87afeb049126ee5580eda24fea8a110d61cbd1b709a3bc897fd228e84f7155cf", 0.99, 0.95),
    SCAN(gae, 257, 263, bools, masked_bootstrap, time_major,
         "fedf51788fd2112855c0ad35924478342b213cd9796d1104b278ab8eff4b431f", 0.99, 0.95),
    SCAN(gae, 15, 257, random, masked_last, plain,
         "8312a375c6433eabd86b21b76e661b6c0cb172d3211084c8dcbc2bc9986cfed7", 0.99, 0.95),
    SCAN(gae, 9, 31, nans, bootstrap, plain,
         "df6ae797072bb7b1927bf86d0cb36be3246cc16ceb15ecca9a871e6c55e60263", 0.99, 0.95),
    SCAN(gae, 16, 16, infinities, masked_next, mixed,
         "1e61c42461b8a630697ba63cb49f18e188ffd5c60bb38847016e6157937c3f7c", 0.99, 0.95),
    SCAN(gae, 23, 7, subnormal, next, strided,
         "de9edf62f8d69640bc37c0727d7f05bf1de6e982a6bc7aa92c64b47eb3937679", 0.99, 0.95),
    SCAN(gae, 8, 15, zeros, bare, plain,
         "fefcc1cd10f6825452c5c2437112446124c993fd2128796873b497bf50b6d3b0", 1, 1),
    SCAN(gae, 5, 9, float64, truncated, plain,
         "c3cfbd30162f4f3217ad7fb4f5445de76535ca631893ee638ffdd4d275aab873", 0.99, 0.95),
    SCAN(gae, 0, 5, random, last, plain,
         "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", 0.99, 0.95),

    SCAN(vtrace, 17, 65, random, bootstrap, plain,
         "5db8a5cb944ac3fb793f43acaac3f6e833ed0494e301655eb798b652658d7a78", 0.99, 1.3, 0.9),
    SCAN(vtrace, 63, 1041, bools, last, time_major,
         "aac08073481f40102a186f0264554e1e8b4ffcd949ec1c19afc90819924aee13", 0.99, 1.3, 0.9),
    SCAN(vtrace, 33, 255, ratios, next, plain,
         "14c3e1949719d111b4615a049f772358ce042e37d0feca222abc0e6cb34ee000", 0.5, INFINITY, 1),
    SCAN(vtrace, 31, 9, nans, masked_bootstrap, time_major,
         "6f218ee4af63a78308578207e2ceb6174afa80d1c506fd7448126a4a93060a55", 0.99, 1.3, 0.9),
    SCAN(vtrace, 7, 17, halves, masked_next, mixed,
         "1a03d31e11580e17c53a4c5f6ed7996790761ff69729ba5c863f5440828d0a8f", 0.99, 1.3, 0.9),
    SCAN(vtrace, 16, 24, infinities, bare, strided,
         "d4f7e99103c23f904427ebbfc296499965c3b2be9bbcac45ede5ee0c16af013b", 0.99, 1.3, 0.9),

    RETRACE(5, 17, 1, SB_INT32, random, truncated, plain,
            "5cca80412ebeba7443036f3d8b47a1834b60d1cd90ee154783992bd1c6f76b6b"),
    RETRACE(17, 9, 2, SB_UINT8, nans, next, time_major,
            "e8f28af3d4f91d3ac862ea8db893da3617102514051637ba37d7e9577315fbd0"),
    RETRACE(9, 33, 3, SB_INT64, bools, masked_next, plain,
            "d7e827965a81eee948b49f6a50e5447c6b878f302491c476fb65d1ec241426c7"),
    RETRACE(257, 256, 4, SB_INT64, random, next, plain,
            "abe98c20321b01641a4d45aa8ce7189d33b33b8419a03b244737f06b060028b6"),
    RETRACE(33, 16, 4, SB_INT64, subnormal, masked, time_major,
            "4eeb81ede1c77718b96a6a04dd730af4e45c444930a6a370197df800b706bc76"),
    RETRACE(15, 31, 8, SB_INT16, infinities, bare, strided,
            "f5a96b6d164c907c68a9aa92ddbc8c703348b8a31fea750360b1bb3de1a36d66"),
    RETRACE(19, 21, 18, SB_INT64, float64, next, mixed,
            "7bc1f56d8c68b7ebe79278bf0e7680b606063b524b76a78bd1a00ec25970abf6"),
    RETRACE(4, 19, 300, SB_INT32, bools, next, plain,
            "a20943daf94b28477ec328cfd83a126c527d263991739fcb60e34ad258a67892"),

    SCAN(lambda_returns, 31, 256, random, bootstrap, plain,
         "8b44db83e1302544e4cc11d1158707334c4beac6721f28b7eeb52868acbbfb26", 0.99, 0.95),
    SCAN(lambda_returns, 1023, 65, bools, masked_last, time_major,
         "a0acb17b3fd781d035ac10ccaecf9e700c7f88a7304ddbe45f785c58d2a8ac2c", 0.99, 0.95),
    SCAN(lambda_returns, 16, 17, nans, bootstrap, mixed,
         "ec8a707f7b9f172bbed1e7f2dc9779973fb17073c292a3c649fa96d91327608c", 0.99, 0.95),
    SCAN(lambda_returns, 9, 8, zeros, bare, time_major,
         "170c2e7c7a919d9691d2d71f1511067581bb0a49292c4d5ef81211aa8125c304", 0.9, 1),

    SCAN(discounted_returns, 1, 4099, long, last, plain,
         "18c718571ac2fe7d398550ddf2fa325d621db2180229fb0717a4841fa626d0f9", 1),
    SCAN(discounted_returns, 1025, 64, integers, bootstrap, plain,
         "076af0276f76dfe8ba0210a2707c0ccfe3b0c05d847d946a5141c59c5573a713", 0.99),
    SCAN(discounted_returns, 47, 33, nans, masked_bootstrap, time_major,
         "1ee9917cd1e68c2567d081795f68a794768831b784c5c124cce0f16eecf361c5", 0.99),
    SCAN(discounted_returns, 4, 32, subnormal, bare, plain,
         "dd2b7abb088a7fc245f6601a367b816f40de301d726ba51aa0d0c22e7ad0d1ef", 0.99),

    SCAN(n_step_returns, 17, 33, nans, truncated, plain,
         "4cdd213fa46a6f508e6f302cb8513219ca03ddf8a428536f7d1313b5eb96d7fd", 0.99, 3),
    SCAN(n_step_returns, 260, 257, bools, masked, time_major,
         "c23c49a9b8a269ae4044bce756e68469ac254d007df91ff8cdb0a53e41e0af13", 0.99, 5),
    SCAN(n_step_returns, 3, 1024, long, bare, plain,
         "69b64cea565dc877201e17b208d13b11c93ceb2645f6ed3bc3f51fbd039b8866", 0.999, 300),
    SCAN(n_step_returns, 8, 7, random, truncated, strided,
         "8cf539adf9a66eb4b0b4aabcc30ec9011364a712a23e955b5e300b0c588932ff", 0.9, 1000000),

    SCAN(eligibility_traces, 64, 1027, long, seed, plain,
         "f8d34e4c3fbae148d417d5e5a8dfd6b5eeb124d9ef4b7e6e3fbc311348913223", 0.99, 0.95),
    /* Longer than a CPU's block, so that each kind of carry crosses from one to the next. */
    SCAN(gae, 17, 2049, long, bootstrap, plain,
         "640bf059fffaa150d6fae2ceed28b22046f31f9c8ed5313e845e5a3e812d3f24", 0.99, 0.95),
    SCAN(eligibility_traces, 17, 2051, long, seed, plain,
         "df951037421c4fbc1847ae0b7079951d523cf2309c06f9998f6ce2b094f5bbe3", 0.99, 0.95),
    RETRACE(17, 2065, 4, SB_INT64, long, truncated, plain,
            "d5df04460a8aa2a7505d80506e0ed15e188a7ebc7455f44a2429f5119d32b0d3"),
    /* Large enough for results that bypass the caches. */
    SCAN(eligibility_traces, 1040, 1360, random, bare, plain,
         "e2e8d3a2071952d3fa80054ad3bc3444ade0e16dc388ae88af0f6d3213eed908", 0.99, 0.95),
    SCAN(eligibility_traces, 1360, 1040, random, bare, time_major,
         "d1abbd8858b2e995fec5084ff3e67e58ab48602c35f3e09b2ac217118c9c2a26", 0.99, 0.95),
    SCAN(eligibility_traces, 17, 15, infinities, masked_seed, time_major,
         "7c8da30bd27e1483aedd0bf06e7e305359ae66ea6b47e3464a9e7be45038f687", 0.99, 0.95),
    SCAN(eligibility_traces, 7, 16, zeros, bare, mixed,
         "5c55c8f4db4010ba9203d83536d0609856af8c847ac039e37e7dde8fbd574b61", 0.99, 0.95),

    SCAN(episodic_prefix_sum, 33, 257, random, seed, plain,
         "15762f6cf115d392a3f33a73bd4f103ad9d9abe55f08d55edcd300277fd9caf6", 0),
    SCAN(episodic_prefix_sum, 255, 272, bools, masked_seed, time_major,
         "641828bb2728a39f19a88a7b911dc491de1d2e69df9c87c79b694306c69eec0b", 1),
    SCAN(episodic_prefix_sum, 9, 17, zeros, seed, plain,
         "fea95ee6654315a11e31ce972ff371fc74f2ad8dc02dd7439dafe6ceff383e9a", 1),
    SCAN(episodic_prefix_sum, 16, 5, nans, bare, strided,
         "77663117ca0d61fbc2edf8f9e709d0d0f6bd63f7e8502c948f0aaa00e974c3fb", 0),

    SCAN(terminateds_from_starts, 33, 17, bools, bare, time_major,
         "430bbefc9a561623ec26472c0a085377d56578862324eef450157d90c80220dc", 0),
    SCAN(terminateds_from_starts, 15, 259, halves, masked, plain,
         "9e66aeec66918c4a09f6e6ff799008f8a8d1888d6e859193aacd1f13d5e3d51d", 0),

    NORMALIZE(normalize, 1, 1, random, "whole", SBI_C_ORDER, 0,
              "df3f619804a92fdb4057192dc43dd748ea778adc52bc498ce80524c014b81119", 0, 0,
              SB_RL_SAMPLE_STD),
    NORMALIZE(normalize, 25, 41, random, "whole", SBI_C_ORDER, 0,
              "aa05949d5a271374710279366d9faa4fc155f59b700afd14ef529c96f051a3e6", 1e-8, 0,
              SB_RL_SAMPLE_STD),
    NORMALIZE(normalize, 1025, 1025, random, "whole", SBI_C_ORDER, 0,
              "4b8377da0d328487f0b119462ce0767e2017b9321767079296590489c1622399", 1e-8, 0,
              SB_RL_SAMPLE_STD),
    NORMALIZE(normalize, 257, 300, bools, "masked_population", SBI_TRANSPOSED, MASKED,
              "91e6c11c2a83eef055286675d01f51dd4ad586aa99725ecbef4fefeed0f7a22f", 1e-8, 0,
              SB_RL_POPULATION_STD),
    NORMALIZE(group_advantages, 1031, 64, nans, "groups", SBI_C_ORDER, 0,
              "a96764b01a87a306e342029b38d794a9d3c4088e15d1ae34574e4d298e7f0a42", 1e-6, 8,
              SB_RL_SAMPLE_STD),
    NORMALIZE(group_advantages, 3, 1024, subnormal, "unscaled", SBI_STRIDED, 0,
              "3f1d36ae9e42816003da4f0168546fe080931889ec29c40dc1024db361db2a3a", 0, -1,
              SB_RL_UNSCALED),
    NORMALIZE(group_advantages, 17, 33, float64, "masked_leave_one_out", SBI_REVERSED, MASKED,
              "c9287ef445d846a183fdf08526a352a84c80aad1d80996cace2a92e6e970a253", 0, 3,
              SB_RL_LEAVE_ONE_OUT),
    NORMALIZE(group_advantages, 9, 4, zeros, "groups", SBI_C_ORDER, 0,
              "0e5678fd1b64dd5e90d2b75f4bbbff769022a430e987cce93f32990e7d9a59cf", 1e-6, 2,
              SB_RL_SAMPLE_STD),
};

const sbi_case_family sbi_rl_cases = {cases, SBI_COUNT(cases)};
