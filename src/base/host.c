#include "base/host.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static sbi_host host = {.l2_bytes = 512 << 10, .model = "unknown CPU"};

#if defined(__x86_64__)
#include <cpuid.h>

typedef struct registers {
    unsigned a, b, c, d;
} registers;

/* Zeros for a leaf that the processor lacks. */
static registers cpuid(unsigned leaf) {
    registers r = {0};
    __get_cpuid_count(leaf, 0, &r.a, &r.b, &r.c, &r.d);
    return r;
}

static bool has(unsigned word, unsigned bits) {
    return (word & bits) == bits;
}

static void read_model(void) {
    const registers parts[4] = {cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004), {0}};
    const char *name = (const char *)parts;
    name += strspn(name, " ");
    int length = (int)strlen(name);
    while (length > 0 && name[length - 1] == ' ') {
        length--;
    }
    if (length > 0) {
        snprintf(host.model, sizeof host.model, "%.*s", length, name);
    }
}

static void detect(void) {
    const unsigned basic = cpuid(1).c;
    const unsigned extended = cpuid(7).b;
    unsigned saved = 0; /* the register files that the operating system preserves */
    if (has(basic, bit_OSXSAVE)) {
        __asm__("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    }
    host.avx2 =
        has(saved, 0x06) && has(basic, bit_AVX | bit_FMA | bit_F16C) && has(extended, bit_AVX2);
    host.avx512 = host.avx2 && has(saved, 0xe0) &&
                  has(extended, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
    host.sha256 = has(extended, bit_SHA) && has(basic, bit_SSE4_1);
    const int64_t l2_kib = cpuid(0x80000006).c >> 16;
    if (l2_kib >= 128) {
        host.l2_bytes = l2_kib << 10;
    }
    read_model();
}

#elif defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>

static void detect(void) {
    size_t size = sizeof host.model - 1;
    sysctlbyname("machdep.cpu.brand_string", host.model, &size, NULL, 0);
    host.sha256 = true;
}

#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

static void detect(void) {
    host.sha256 = (getauxval(AT_HWCAP) & HWCAP_SHA2) != 0;
    uint64_t id = 0;
    if (getauxval(AT_HWCAP) & HWCAP_CPUID) {
        __asm__("mrs %0, midr_el1" : "=r"(id));
    }
    snprintf(host.model, sizeof host.model, "AArch64 implementer 0x%02x part 0x%03x",
             (unsigned)(id >> 24 & 0xff), (unsigned)(id >> 4 & 0xfff));
}

#else

static void detect(void) {}

#endif

const sbi_host *sbi_host_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, detect);
    return &host;
}
