/* The contract's sums over a slab, however long its lines or columns are. */
#ifndef SBI_CPU_SLAB_SUMS_H
#define SBI_CPU_SLAB_SUMS_H

#include "cpu/slab.h"

/* The contract's sums along lines of any length, into sums[0], and sums[1] unless that is NULL. It
 * takes lines that are longer than a chunk one at a time, and uses SBI_SCRATCH_TASK for them. */
sb_status sbi_slab_sum_along(const sbi_exec *exec, sbi_slab_kernel *kernel, const sbi_slab *slab);

/* Does a `down` kernel's work for a part of a slab: lines first, first + 32, ..., at most 32. */
typedef sb_status sbi_lane_visitor(const void *state, const sbi_slab *part, int64_t first);

/* The contract's sums down the columns of a slab that is not empty, into sums[0], and sums[1]
 * unless that is NULL. Each element is visited once. It uses SBI_SCRATCH_STAGE. */
typedef struct sbi_sum_down {
    const sbi_exec *exec;
    int threads;
    sbi_slab_kernel *kernel; /* unless there is a visitor */
    sbi_lane_visitor *visit;
    const void *state;
    bool whole_lines; /* the visitor needs them; they are no longer than SBI_WIDEST_SUM */
} sbi_sum_down;

#define SBI_WIDEST_SUM 16384

sb_status sbi_slab_sum_down(const sbi_sum_down *how, const sbi_slab *slab);

#endif
