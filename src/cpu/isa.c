#include "cpu/isa.h"

#include <pthread.h>

#include "base/host.h"

extern const sbi_kernels sbi_kernels_portable, sbi_kernels_avx2, sbi_kernels_avx512,
    sbi_kernels_neon;

static const sbi_kernels *sets[3] = {&sbi_kernels_portable};
static int set_count = 1;

static void discover(void) {
#if defined(__x86_64__)
    if (sbi_host_get()->avx2) {
        sets[set_count++] = &sbi_kernels_avx2;
    }
    if (sbi_host_get()->avx512) {
        sets[set_count++] = &sbi_kernels_avx512;
    }
#elif defined(__aarch64__)
    sets[set_count++] = &sbi_kernels_neon;
#endif
}

const char *sb_isa_name(int index) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, discover);
    return index >= 0 && index < set_count ? sets[index]->name : NULL;
}

/* The index came from sb_isa_name, so the sets have been found. */
const sbi_kernels *sbi_cpu_kernels(const sbi_exec *exec) {
    return sets[exec->isa];
}
