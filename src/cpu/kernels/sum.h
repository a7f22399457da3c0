/* The 32 lanes of the contract's sum, for kernels that add terms as they form them. */
#ifndef SBI_CPU_KERNELS_SUM_H
#define SBI_CPU_KERNELS_SUM_H

#include "cpu/kernels/table.h"

enum {
    SUM_LANES = SBI_SUM_LANES,
    SUM_VECTORS = SUM_LANES / LANES
};

/* Element i of a chunk belongs in part[i % 32 / LANES]. A lane is never -0, so adding +0 past the
 * end changes nothing. */
typedef struct lane_sums {
    vf part[SUM_VECTORS];
} lane_sums;

INLINE void lane_sums_zero(lane_sums *sums) {
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        sums->part[v] = vf_splat(0);
    }
}

INLINE float lane_sums_fold(lane_sums *sums) {
    UNROLL
    for (int width = SUM_VECTORS / 2; width > 0; width /= 2) {
        UNROLL
        for (int v = 0; v < width; v++) {
            sums->part[v] += sums->part[v + width];
        }
    }
    return vf_fold(sums->part[0]);
}

#endif
