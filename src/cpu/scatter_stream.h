/* Taking edges in their own order, without a sort. */
#ifndef SBI_CPU_SCATTER_STREAM_H
#define SBI_CPU_SCATTER_STREAM_H

#include "cpu/scatter_kernels.h"

#define SBI_MOST_RANGES 4

/* Range i is the destinations from bounds[i] up to bounds[i + 1]. */
typedef struct sbi_ranges {
    int count;
    int64_t bounds[SBI_MOST_RANGES + 1];
} sbi_ranges;

/* Whether the call is faster without a sort, and if so how its threads share it. */
bool sbi_stream_ranges(sbi_ranges *ranges, int threads, const sbi_scatter_args *args);
sb_status sbi_stream_edges(const sbi_exec *exec, const sbi_scatter_plan *plan,
                           const sbi_scatter_args *args, const sbi_ranges *ranges);

#endif
