#include "base/fpmode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

enum {
    MXCSR_FLAGS = 0x3f,
    MXCSR_DEFAULT = 0x1f80
};

sbi_fpmode sbi_fpmode_enter(void) {
    const unsigned csr = _mm_getcsr();
    if ((csr & ~MXCSR_FLAGS) != MXCSR_DEFAULT) {
        _mm_setcsr(MXCSR_DEFAULT);
    }
    return (sbi_fpmode){.control = csr & ~MXCSR_FLAGS, .flags = csr & MXCSR_FLAGS};
}

void sbi_fpmode_leave(sbi_fpmode caller) {
    const unsigned csr = (unsigned)(caller.control | caller.flags);
    if (_mm_getcsr() != csr) {
        _mm_setcsr(csr);
    }
}

#elif defined(__aarch64__)

static void set_control(uint64_t control) {
    __asm__ volatile("msr fpcr, %0" : : "r"(control) : "memory");
}

sbi_fpmode sbi_fpmode_enter(void) {
    sbi_fpmode caller;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(caller.control), "=r"(caller.flags));
    if (caller.control != 0) {
        set_control(0);
    }
    return caller;
}

void sbi_fpmode_leave(sbi_fpmode caller) {
    if (caller.control != 0) {
        set_control(caller.control);
    }
    __asm__ volatile("msr fpsr, %0" : : "r"(caller.flags) : "memory");
}

#else

sbi_fpmode sbi_fpmode_enter(void) {
    sbi_fpmode caller;
    fegetenv(&caller.environment);
    fesetenv(FE_DFL_ENV);
    return caller;
}

void sbi_fpmode_leave(sbi_fpmode caller) {
    fesetenv(&caller.environment);
}

#endif
