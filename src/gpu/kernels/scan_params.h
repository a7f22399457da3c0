/* The parameters of scan.cl and scan_apart.cl. */
#ifndef SBI_GPU_KERNELS_SCAN_PARAMS_H
#define SBI_GPU_KERNELS_SCAN_PARAMS_H

#include "gpu/kernels/layout.h"

#define SCAN_THREAD_BITS 8
#define SCAN_THREADS (1 << SCAN_THREAD_BITS)
#define SCAN_EACH 4 /* elements of a tile that a thread takes */
#define SCAN_TILE (SCAN_THREADS * SCAN_EACH)
#define SCAN_MOST_ENVS 64 /* in a tile */

/* The numbers of sbi_scan_kind. */
enum {
    SCAN_DISCOUNTED,
    SCAN_LAMBDA,
    SCAN_N_STEP,
    SCAN_GAE,
    SCAN_GAE_NEXT,
    SCAN_VTRACE,
    SCAN_VTRACE_NEXT,
    SCAN_RETRACE,
    SCAN_RETRACE_NEXT,
    SCAN_SHIFT,
    SCAN_ENDS_AT,
    SCAN_STARTS_AT
};

/* The strides of [environments, steps, actions], with the steps in the order in which the scan
 * takes them. Flags are float32, bool or uint8, actions have any type, and all else is float32. */
typedef struct scan_operand {
    int64_t offset, env, step, action;
    int32_t dtype, present;
} scan_operand;

typedef struct scan_params {
    int64_t envs, steps, action_count;
    int64_t first_verdict; /* for scan.cl, which may follow scan_expectations */
    int32_t kind, window;
    int32_t time_major; /* neighbouring threads take neighbouring environments, rather than steps */
    int32_t env_bits;   /* a tile has 2^env_bits environments */
    float gamma, lambda, rho_bar, c_bar;
    scan_operand rewards, values, next_values, bootstrap, target, behavior, actions;
    scan_operand terminated, truncated, mask, edge, policy, next_policy, next_q, result, advantages;
} scan_params;

#ifdef SBI_GPU
#include "gpu/kernels/elements.h"

INLINE int64_t place_of(const scan_operand *x, int64_t env, int64_t t) {
    return x->offset + env * x->env + t * x->step;
}

/* A flag is loaded as its bits and decoded later, so that no load waits for another. */
INLINE uint32_t load_flag(GLOBAL const void *buffer, const scan_operand *x, int64_t at) {
    return x->dtype == FLOAT32 ? ((GLOBAL const uint32_t *)buffer)[at]
                               : ((GLOBAL const uint8_t *)buffer)[at];
}

INLINE bool flag_is_set(uint32_t bits) {
    return bits << 1 != 0;
}

INLINE bool flag_is_bad(const scan_operand *x, uint32_t bits) {
    return flag_is_set(bits) && x->dtype != BOOL &&
           bits != (x->dtype == FLOAT32 ? 0x3f800000u : 1u);
}
#endif

#endif
