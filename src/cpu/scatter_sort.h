/* Sorting edges into groups. */
#ifndef SBI_CPU_SCATTER_SORT_H
#define SBI_CPU_SCATTER_SORT_H

#include "cpu/scatter_kernels.h"

/* Groups `count` edges by their keys, which are below `size`. rows[k] is ends[edges[k]], or
 * edges[k] if `ends` is NULL. After a failure there is nothing to free. */
sb_status sbi_group_edges(const sbi_exec *exec, sbi_groups *groups, const int64_t *keys,
                          const int64_t *ends, int64_t count, int64_t size);

#endif
