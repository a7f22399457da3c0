/* same_bits [--quick] runs the conformance set on whatever it was built for, and reads and writes
 * files there. It needs only standard C. --quick leaves out the large cases and the replays. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "samebits/samebits.h"
#include "verify/cases.h"
#include "verify/conformance.h"

static int failures;

static void check(bool holds, const char *what) {
    if (!holds) {
        printf("FAILED: %s (%s)\n", what, sb_last_error());
        failures++;
    }
}

static bool is_quick(size_t index) {
    const sbi_case *spec = sbi_case_at(index);
    for (int i = 0; spec && i < SBI_MAX_INPUTS; i++) {
        int64_t count = 1;
        for (int axis = 0; spec->inputs[i] && axis < spec->inputs[i]->ndim; axis++) {
            count *= spec->inputs[i]->shape[axis];
        }
        if (count > 20000) {
            return false;
        }
    }
    return !sbi_replay_at(index);
}

/* The elements hold bytes that a text mode would change, and differ in the two byte orders. */
static void check_files(void) {
    static const uint8_t bytes[] = {0x0a, 0x1a, 0x0d, 0x3f, 0x01, 0x00, 0x00, 0x80};
    const uint32_t bits[] = {0x3f0d1a0a, 0x80000001};
    sb_tensor *x = NULL;
    check(sb_tensor_create(NULL, &x, SB_FLOAT32, 2, (int64_t[]){1, 2}, bits) == SB_OK, "creating");
    for (int round = 0; round < 4; round++) { /* the later ones replace a file */
        const char *path = round % 2 ? "same_bits.csv" : "same_bits.npy";
        sb_tensor *read = NULL, *single = NULL;
        uint32_t back[2] = {0};
        check(sb_save(NULL, x, path) == SB_OK && sb_load(NULL, &read, path) == SB_OK &&
                  sb_cast(NULL, &single, read, SB_FLOAT32) == SB_OK &&
                  sb_tensor_read(NULL, single, back, sizeof back) == SB_OK &&
                  memcmp(back, bits, sizeof bits) == 0,
              path);
        sb_tensor_release(read);
        sb_tensor_release(single);
    }
    sb_tensor_release(x);
    uint8_t file[256];
    FILE *stream = fopen("same_bits.npy", "rb");
    const size_t size = stream ? fread(file, 1, sizeof file, stream) : 0;
    check(size > sizeof bytes && memcmp(file + size - sizeof bytes, bytes, sizeof bytes) == 0,
          "the bytes of an .npy file");
    if (stream) {
        fclose(stream);
    }
}

int main(int count, char **words) {
    const bool quick = count > 1 && strcmp(words[1], "--quick") == 0;
    size_t ran = 0;
    for (size_t i = 0; i < sb_conformance_count(); i++) {
        char digest[SB_DIGEST_SIZE];
        if (!quick || is_quick(i)) {
            check(sb_context_set_threads(NULL, 2 + (int)(ran++ % 2)) == SB_OK &&
                      sb_conformance_run(NULL, i, digest) == SB_OK &&
                      strcmp(digest, sb_conformance_expected(i)) == 0,
                  sb_conformance_key(i));
        }
    }
    check_files();
    sb_context_info info = {.size = sizeof info, .isa = "?"};
    check(sb_context_get_info(NULL, &info) == SB_OK, "the context");
    printf("%zu of %zu cases on %s: %d failures\n", ran, sb_conformance_count(), info.isa,
           failures);
    return failures > 0;
}
