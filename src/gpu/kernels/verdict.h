/* How kernels report a bad flag or action: every group writes a byte, so nothing needs clearing
 * first. gpu/flags.h is the host's half. */
#ifndef SBI_GPU_KERNELS_VERDICT_H
#define SBI_GPU_KERNELS_VERDICT_H

INLINE bool is_flag(float x) {
    return x == 0.0f || x == 1.0f;
}

/* Every thread of the group must call it. `room` is one word. */
INLINE void give_verdict(GLOBAL uint8_t *verdict, LOCAL uint32_t *room, bool bad) {
    if (THREAD == 0) {
        *room = 0;
    }
    BARRIER();
    if (bad) {
        ATOMIC_MAX(room, 1);
    }
    BARRIER();
    if (THREAD == 0) {
        *verdict = (uint8_t)*room;
    }
}

#endif
