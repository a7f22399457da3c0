/* The caller's floating-point mode changes no bit, and is given back with its exception flags.
 * Each mode is set in a new process, before the library has threads or tables. */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/pool.h"
#include "support/support.h"

typedef struct registers {
    uint64_t control, status;
} registers;

#if defined(__x86_64__)
#include <xmmintrin.h>

static registers get_registers(void) {
    return (registers){.control = _mm_getcsr()};
}

static void set_control(uint64_t control) {
    _mm_setcsr((unsigned)control);
}

#define FLUSH_RESULTS 0x8000
#define FLUSH_INPUTS 0x40
#define TRAPS 0x0f80 /* the masks of all but "inexact" */
#elif defined(__aarch64__)

static registers get_registers(void) {
    registers r;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(r.control), "=r"(r.status));
    return r;
}

static void set_control(uint64_t control) {
    __asm__ volatile("msr fpcr, %0" : : "r"(control) : "memory");
}

#define FLUSH_RESULTS 0x1000000 /* one bit does both */
#define FLUSH_INPUTS 0x1000000
#define TRAPS 0x9f00
#else
#error "add this processor's floating-point control register"
#endif

static const struct mode {
    const char *name;
    int rounding;
    uint64_t toggled; /* bits of the control register */
} modes[] = {
    {"upward", FE_UPWARD, 0},
    {"downward", FE_DOWNWARD, 0},
    {"toward zero", FE_TOWARDZERO, 0},
    {"flush to zero", FE_TONEAREST, FLUSH_RESULTS},
    {"denormals are zero", FE_TONEAREST, FLUSH_INPUTS},
    {"upward, flushing, with traps", FE_UPWARD, FLUSH_RESULTS | FLUSH_INPUTS | TRAPS},
};

/* Whether arithmetic differs from the default mode's, so that the test has a point. */
static bool mode_shows(void) {
    static volatile float one = 1, little = 0x1p-30F, subnormal = 0x1p-140F;
    return one + little != 1 || one - little != 1 || bits_of(subnormal * one) == 0;
}

static registers set_mode(const struct mode *mode) {
    fesetenv(FE_DFL_ENV);
    fesetround(mode->rounding);
    set_control(get_registers().control ^ (mode->toggled & ~(uint64_t)TRAPS));
    CHECK(mode_shows(), "the mode '%s' has no effect", mode->name);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_DIVBYZERO);
    set_control(get_registers().control ^ (mode->toggled & TRAPS));
    return get_registers();
}

static void check_given_back(registers before) {
    const registers now = get_registers();
    CHECK(now.control == before.control && now.status == before.status,
          "the mode and flags went from %x, %x to %x, %x", (unsigned)before.control,
          (unsigned)before.status, (unsigned)now.control, (unsigned)now.status);
}

/* Made in the default mode. Large enough for threads; conversions and results are subnormal. */
static struct {
    sb_tensor *a, *b, *counts;
    oracle_array product, decoded;
    sb_tensor *logs, *rewards, *dones;
    oracle_array vtrace[2], normalized;
} fixture;

static void check_rl_calls(sb_context *context) {
    sb_rl_options options = SB_RL_DEFAULTS;
    options.c_bar = 0.7; /* like gamma, it rounds to float32 */
    sb_tensor *out[2] = {NULL};
    OK(sb_rl_vtrace(context, &out[0], &out[1], fixture.logs, fixture.rewards, fixture.rewards,
                    fixture.rewards, fixture.dones, &options));
    check_equal(out[0], &fixture.vtrace[0]);
    check_equal(out[1], &fixture.vtrace[1]);
    OK(sb_rl_normalize(context, &out[0], fixture.rewards, NULL));
    check_equal(out[0], &fixture.normalized);
    sb_tensor_release(out[0]);
    sb_tensor_release(out[1]);
}

/* These call the public functions, since the list of operations has a guard of its own. */
static void check_direct_calls(sb_context *context) {
    check_product(context, fixture.a, fixture.b, &fixture.product);
    sb_tensor *out = NULL;
    sb_packed *packed;
    OK(sb_pack(context, &packed, fixture.b));
    OK(sb_matmul_packed(context, &out, fixture.a, packed));
    check_equal(out, &fixture.product);
    sb_packed_destroy(packed);
    sb_tensor_release(out);
    out = NULL;
    OK(sb_fixed_decode(context, &out, fixture.counts));
    check_equal(out, &fixture.decoded);
    sb_tensor_release(out);
    check_rl_calls(context);
}

static void check_scalars(void) {
    const float one = 1, least = float_of(1);
    float c = 0x1p100F; /* a subnormal beta is not 0 */
    OK(sb_sgemm(SB_ROW_MAJOR, SB_NO_TRANS, SB_NO_TRANS, 1, 1, 1, 0, &one, 1, &one, 1, least, &c,
                1));
    CHECK(bits_of(c) == bits_of(0x1p-49F), "beta * c has bits %x", bits_of(c));
    union {
        double value;
        uint64_t bits;
    } range;
    OK(sb_fixed_safe_range(3, &range.value));
    CHECK(range.bits == 0x40d279a74590331c, "the safe range is %a", range.value);
}

static sb_status do_nothing(const void *argument, int64_t index) {
    (void)argument;
    (void)index;
    return SB_OK;
}

static void check_mode(const struct mode *mode, bool with_cases) {
    const registers before = set_mode(mode);
    OK(sbi_parallel_for(3, 3, do_nothing, NULL)); /* new workers inherit this mode */
    sb_context *context = new_context(3);
    for (int isa = 0; select_isa(context, isa); isa++) {
        note("%s", mode->name);
        if (!is_brief() || !sb_isa_name(isa + 1)) {
            check_direct_calls(context);
            check_given_back(before);
        }
        for (size_t i = 0; with_cases && sbi_case_at(i); i++) {
            if (case_work(sbi_case_at(i)) <= (is_brief() ? 30000 : 300000)) {
                char digest[SB_DIGEST_SIZE];
                note("%s: %s", mode->name, sb_conformance_key(i));
                OK(sb_conformance_run(context, i, digest));
                CHECK(strcmp(digest, sb_conformance_expected(i)) == 0, "the digest is %s", digest);
                check_given_back(before);
            }
        }
    }
    note("%s", mode->name);
    check_scalars();
    check_given_back(before);
    sb_context_destroy(context);
    fesetenv(FE_DFL_ENV);
}

int main(void) {
    const sbi_values tiny = {sbi_fill_floats, SB_FLOAT64, .low = -136, .high = -124};
    const sbi_values fractions = {sbi_fill_floats, SB_FLOAT32, .low = -9, .high = -3};
    const sbi_values wide = {sbi_fill_wide_integers, SB_INT64, .low = 20, .high = 63};
    sbi_random random = sbi_random_seeded(1);
    fixture.a = new_input(&random, &tiny, PLAIN, SHAPE(130, 260));
    fixture.b = new_input(&random, &fractions, PLAIN, SHAPE(260, 130));
    fixture.counts = new_input(&random, &wide, PLAIN, SHAPE(1000));
    fixture.product = expected_product(fixture.a, fixture.b);
    oracle_fixed_decode(&fixture.decoded, (const sb_tensor *[]){fixture.counts}, NULL);
    const sbi_values flags = {sbi_fill_flags, SB_BOOL, .period = 20};
    fixture.logs = new_input(&random, &ordinary, PLAIN, SHAPE(260, 260));
    fixture.rewards = new_input(&random, &tiny, PLAIN, SHAPE(260, 260));
    fixture.dones = new_input(&random, &flags, PLAIN, SHAPE(260, 260));
    const sb_tensor *r = fixture.rewards;
    oracle_vtrace(fixture.vtrace,
                  (const sb_tensor *[10]){NULL, fixture.logs, r, r, r, fixture.dones},
                  (double[]){-1, 0.99, 1, 0.7});
    oracle_normalize(&fixture.normalized, (const sb_tensor *[2]){r},
                     (double[]){1e-8, 0, SB_RL_SAMPLE_STD});
    CHECK(!mode_shows(), "the test did not start in the default mode");

    for (size_t i = 0; i < SBI_COUNT(modes); i++) {
        const pid_t child = fork();
        if (child == 0) {
            check_mode(&modes[i], true);
            _exit(0);
        }
        int status = -1;
        CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0,
              "the process in mode '%s' ended with status %#x", modes[i].name, status);
    }
    /* Now with workers that started in the default mode. */
    sb_context *context = new_context(3);
    check_direct_calls(context);
    sb_context_destroy(context);
    check_mode(&modes[SBI_COUNT(modes) - 1], false);
    return 0;
}
