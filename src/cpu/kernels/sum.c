/* One chunk of the contract's sum: 32 lanes, folded in halves. */
#include "cpu/kernels/table.h"

enum {
    SUM_LANES = 32,
    VECTORS = SUM_LANES / LANES
};

/* A lane is never -0, so adding +0 past the end changes nothing. */
float KERNEL(sum)(const float *x, int64_t n) {
    vf sums[VECTORS];
    UNROLL
    for (int v = 0; v < VECTORS; v++) {
        sums[v] = vf_splat(0);
    }
    int64_t i = 0;
    for (; i + SUM_LANES <= n; i += SUM_LANES) {
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            sums[v] += vf_load(x + i + v * LANES);
        }
    }
    UNROLL
    for (int v = 0; v < VECTORS; v++) {
        const int64_t left = n - i - v * LANES;
        if (left > 0) {
            sums[v] += vf_load_n(x + i + v * LANES, (int)sbi_min(LANES, left));
        }
    }
    float lane[SUM_LANES];
    memcpy(lane, sums, sizeof lane);
    UNROLL
    for (int level = 1; level <= 5; level++) {
        const int width = SUM_LANES >> level;
        for (int j = 0; j < width; j++) {
            lane[j] += lane[j + width];
        }
    }
    return lane[0];
}
