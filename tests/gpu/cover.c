/* Runs conformance cases on SAMEBITS_TEST_DEVICE, smallest first, until every kernel has run, and
 * prints the key of each that reached a new one. Arguments limit it to the cases with those keys.
 */
#include <stdlib.h>
#include <string.h>

#include "gpu/programs.h"
#include "support/support.h"

static int by_work(const void *a, const void *b) {
    const size_t i = *(const size_t *)a, j = *(const size_t *)b;
    const int64_t x = case_work(sbi_case_at(i)), y = case_work(sbi_case_at(j));
    return x != y ? (x > y) - (x < y) : (i > j) - (i < j);
}

static bool is_named(const char *key, char **names) {
    bool named = !*names;
    for (; *names; names++) {
        named |= strcmp(*names, key) == 0;
    }
    return named;
}

static size_t count_unreached(const sbi_programs *programs) {
    size_t count = 0;
    for (size_t i = 0; i < programs->count; i++) {
        count += !programs->kernels[i].handle;
    }
    return count;
}

int main(int argc, char **argv) {
    (void)argc;
    CHECK(test_device(), "SAMEBITS_TEST_DEVICE is not set");
    sb_context *context = new_context(1);
    const sbi_device *device = context->device;
    const sbi_programs *programs = ((const sbi_gpu *)device)->programs;
    size_t *order = oracle_allocate((int64_t)sb_conformance_count(), sizeof *order), count = 0;
    for (size_t i = 0; sbi_case_at(i); i++) {
        if (is_named(sb_conformance_key(i), argv + 1)) {
            order[count++] = i;
        }
    }
    qsort(order, count, sizeof *order, by_work);
    for (size_t i = 0, left; i < count && (left = count_unreached(programs)) > 0; i++) {
        char digest[SB_DIGEST_SIZE];
        note("%s", sb_conformance_key(order[i]));
        OK(sb_conformance_run(context, order[i], digest));
        CHECK(strcmp(digest, sb_conformance_expected(order[i])) == 0, "the digest is %s", digest);
        if (count_unreached(programs) < left) {
            puts(sb_conformance_key(order[i]));
        }
    }
    for (size_t i = 0; i < programs->count && !argv[1]; i++) {
        CHECK(programs->kernels[i].handle, "no case reaches %s", programs->kernels[i].name);
    }
    free(order);
    sb_context_destroy(context);
    return 0;
}
