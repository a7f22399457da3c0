/* One chunk of the contract's sum. */
#include "cpu/kernels/sum.h"

float KERNEL(sum)(const float *x, int64_t n) {
    lane_sums sums;
    lane_sums_zero(&sums);
    int64_t i = 0;
    for (; i + SUM_LANES <= n; i += SUM_LANES) {
        UNROLL
        for (int v = 0; v < SUM_VECTORS; v++) {
            sums.part[v] += vf_load(x + i + v * LANES);
        }
    }
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        const int64_t left = n - i - v * LANES;
        if (left > 0) {
            sums.part[v] += vf_load_n(x + i + v * LANES, (int)sbi_min(LANES, left));
        }
    }
    return lane_sums_fold(&sums);
}
