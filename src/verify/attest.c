#include "verify/attest.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "gpu/cache.h"
#include "gpu/programs.h"
#include "samebits/conformance.h"
#include "tensor/context.h"
#include "verify/cases.h"

static const char passed[] = "passed";

/* The DIS cases repeat a few large shapes, which reach no kernel that the small ones don't. */
static bool is_needed(size_t index) {
    return !sb_conformance_is_dis(index) || sbi_case_at(index)->inputs[0]->shape[0] <= 64;
}

/* A failure to run, such as a lack of memory, is no verdict. */
static sb_status examine(sbi_gpu *gpu, sb_context *context, char verdict[SBI_VERDICT_SIZE]) {
    for (size_t i = 0; sbi_case_at(i); i++) {
        char digest[SB_DIGEST_SIZE];
        const sb_status status = is_needed(i) ? sb_conformance_run(context, i, digest) : SB_OK;
        if (status != SB_OK) {
            return SBI_FAIL(status, "device '%s' could not run case %s: %s", gpu->name,
                            sb_conformance_key(i), sb_last_error());
        }
        if (is_needed(i) && strcmp(digest, sb_conformance_expected(i)) != 0) {
            snprintf(verdict, SBI_VERDICT_SIZE, "its bits differ in case %s",
                     sb_conformance_key(i));
            return SB_OK;
        }
    }
    for (size_t i = 0; i < gpu->programs->count; i++) {
        if (!gpu->programs->kernels[i].handle) {
            snprintf(verdict, SBI_VERDICT_SIZE, "no case reaches its kernel %s",
                     gpu->programs->kernels[i].name);
            return SB_OK;
        }
    }
    memcpy(verdict, passed, sizeof passed);
    return SB_OK;
}

static sb_status find_verdict(sbi_gpu *gpu) {
    sbi_bytes known = {0};
    if (sbi_cache_read(gpu, sbi_build_digest, &known) && known.size > 0) {
        snprintf(gpu->verdict, SBI_VERDICT_SIZE, "%.*s", (int)known.size, known.data);
    }
    sbi_bytes_free(&known);
    if (*gpu->verdict) {
        return SB_OK;
    }
    sb_context *context;
    SBI_TRY(sbi_context_for(&context, &gpu->device));
    const sbi_place before = sbi_place_set((sbi_place){NULL});
    const sb_status status = examine(gpu, context, gpu->verdict);
    sb_empty_cache(context);
    sbi_place_set(before);
    sb_context_destroy(context);
    if (status == SB_OK) {
        sbi_cache_write(gpu, sbi_build_digest, gpu->verdict, strlen(gpu->verdict));
    }
    return status;
}

sb_status sbi_attest(sbi_gpu *gpu) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    sb_status status = *gpu->verdict ? SB_OK : find_verdict(gpu);
    if (status == SB_OK && strcmp(gpu->verdict, passed) != 0) {
        status = SBI_FAIL(SB_ERROR_DEVICE, "device '%s' (%s) is refused: %s", gpu->name,
                          gpu->facts.hardware, gpu->verdict);
    }
    pthread_mutex_unlock(&lock);
    return status;
}
