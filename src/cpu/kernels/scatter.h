/* The scatter kernels of the instruction set being compiled, and what they share. */
#ifndef SBI_CPU_KERNELS_SCATTER_H
#define SBI_CPU_KERNELS_SCATTER_H

#include "cpu/kernels/table.h"
#include "cpu/scatter_kernels.h"

sbi_scatter_kernel KERNEL(scatter_weight_gradient);
void KERNEL(scatter_stream)(const sbi_scatter_plan *plan, const int64_t *edges, int64_t count);
void KERNEL(scatter_finish)(const sbi_scatter_plan *plan, int64_t first, int64_t end,
                            const int64_t *counts);

/* How many edges ahead to prefetch. */
enum {
    AHEAD = 16
};

INLINE vf load_lanes(const float *from, int lanes) {
    return lanes == LANES ? vf_load(from) : vf_load_part(from, lanes);
}

/* The lines that n floats touch, wherever they start. */
INLINE void prefetch_floats(const float *base, int64_t offset, int n) {
    UNROLL
    for (int i = 0; i < n; i += LINE) {
        prefetch_l1(base, offset + i);
    }
    prefetch_l1(base, offset + n - 1);
}

/* 1 where a term is the max or min, and 0 elsewhere. */
INLINE vf is_extreme(vf term, vf extreme) {
    return vf_select(vf_equal(term, extreme), vf_splat(1), vf_splat(0));
}

#endif
