/* The library gives every committed digest on every path. */
#include <string.h>

#include "support/support.h"
#include "verify/conformance.h"
#include "verify/decoders.h"

static void check_instruction_sets(void) {
    bool neon = false;
    for (int i = 0; sb_isa_name(i); i++) {
        printf("instruction set: %s\n", sb_isa_name(i));
        neon |= strcmp(sb_isa_name(i), "neon") == 0;
    }
    CHECK(strcmp(sb_isa_name(0), "portable") == 0, "the portable path is not first");
#if defined(__aarch64__)
    CHECK(neon, "neon is not among the instruction sets");
#elif defined(__x86_64__)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    CHECK(!neon && sb_isa_name(avx2 + avx512) && !sb_isa_name(avx2 + avx512 + 1),
          "the instruction sets are not those that the compiler's run time finds");
#endif
}

static void check_listing(void) {
    const size_t count = sb_conformance_count();
    size_t dis = 0;
    for (size_t i = 0; i < count; i++) {
        CHECK(sb_conformance_key(i) == (sbi_case_at(i) ? sbi_case_at(i)->key
                                        : sbi_replay_at(i)
                                            ? sbi_replay_at(i)->key
                                            : sbi_decoders[i + SBI_DECODERS - count].key),
              "case %zu has the wrong key", i);
        dis += sb_conformance_is_dis(i);
    }
    CHECK(dis == 31, "there are %zu DIS cases", dis);
    CHECK(!sb_conformance_key(count) && !sb_conformance_expected(count) &&
              !sb_conformance_is_dis(count) && !sb_conformance_key(SIZE_MAX),
          "there is a case past the last");
    char digest[SB_DIGEST_SIZE];
    FAILS(sb_conformance_run(NULL, count, digest), SB_ERROR_VALUE, "index is");
    FAILS(sb_conformance_run(NULL, 0, NULL), SB_ERROR_VALUE, "digest must not be NULL");
}

/* The inputs are made once, which the public call can't do. */
static void check_case(sb_context *context, size_t index) {
    const sbi_case *spec = sbi_case_at(index);
    note("%s", spec->key);
    char digest[SB_DIGEST_SIZE];
    sb_tensor *inputs[SBI_MAX_INPUTS];
    OK(sbi_case_inputs(context, spec, inputs));
    for (int path = 0; select_path(context, path); path++) {
        if (!is_brief() || is_affordable(context, case_work(spec), 5000000)) {
            OK(sbi_case_digest(context, spec, inputs, digest));
            CHECK(strcmp(digest, spec->digest) == 0, "the digest is %s", digest);
        }
    }
    sbi_case_release(inputs);
    if (!is_brief() || case_work(spec) < 1000000) {
        OK(sb_conformance_run(context, index, digest));
        CHECK(strcmp(digest, sb_conformance_expected(index)) == 0, "the digest is %s", digest);
    }
}

/* A brief run takes one path, the last. */
static void check_replay(sb_context *context, size_t index) {
    const sbi_replay *replay = sbi_replay_at(index);
    note("%s", replay->key);
    char digest[SB_DIGEST_SIZE];
    for (int isa = 0; select_isa(context, isa) && !is_brief(); isa++) {
        int first_wrong;
        OK(sb_context_set_threads(context, 1 + isa));
        OK(sbi_replay_run(context, replay, digest, &first_wrong));
        CHECK(first_wrong == 0, "step %d is the first that differs", first_wrong);
        CHECK(strcmp(digest, replay->digest) == 0, "the digest is %s", digest);
    }
    for (int isa = 0; select_isa(context, isa); isa++) {
    }
    OK(sb_conformance_run(context, index, digest));
    CHECK(strcmp(digest, sb_conformance_expected(index)) == 0, "the digest is %s", digest);
}

static void check_decoder(sb_context *context, size_t index) {
    note("%s", sb_conformance_key(index));
    char digest[SB_DIGEST_SIZE];
    for (int path = 0; select_path(context, path); path++) {
        OK(sb_conformance_run(context, index, digest));
        CHECK(strcmp(digest, sb_conformance_expected(index)) == 0, "the digest is %s", digest);
    }
}

/* An argument picks the cases whose keys contain it. */
int main(int argc, char **argv) {
    check_instruction_sets();
    check_listing();
    sb_context *context = new_context(1);
    for (size_t i = 0; i < sb_conformance_count(); i++) {
        if (!case_is_left_out(i) && (argc < 2 || strstr(sb_conformance_key(i), argv[1]))) {
            (sbi_case_at(i)     ? check_case
             : sbi_replay_at(i) ? check_replay
                                : check_decoder)(context, i);
        }
    }
    CHECK(info_of(context).memory_used == 0, "a tensor was not released");
    sb_context_destroy(context);
    return 0;
}
