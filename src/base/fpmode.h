/* The floating-point mode that the contract needs: round to nearest even, subnormals kept, no
 * traps. Compilers may move arithmetic across these calls within one function, so the guarded
 * work belongs in another file's function, or reads and writes through memory. */
#ifndef SBI_BASE_FPMODE_H
#define SBI_BASE_FPMODE_H

#include <float.h>
#include <stdint.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) ||           \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "samebits can't be built with -ffast-math or its parts: they change bits"
#endif
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16
#error "samebits needs float arithmetic without excess precision (on x86: -msse2 -mfpmath=sse)"
#endif

#if defined(__x86_64__) || defined(__aarch64__)
typedef struct sbi_fpmode {
    uint64_t control, flags;
} sbi_fpmode;
#else
#include <fenv.h>
typedef struct sbi_fpmode {
    fenv_t environment;
} sbi_fpmode;
#endif

/* Sets our mode and returns the caller's, exception flags included, for sbi_fpmode_leave. */
sbi_fpmode sbi_fpmode_enter(void);
void sbi_fpmode_leave(sbi_fpmode caller);

#endif
