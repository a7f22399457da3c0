/* The stable sort behind the sort, scatter and gather primitives. kernels/items.h describes an
 * item. */
#ifndef SBI_GPU_ITEMS_H
#define SBI_GPU_ITEMS_H

#include "gpu/job.h"

/* In a row. */
#define SBI_MOST_ITEMS ((int64_t)UINT32_MAX)

/* A key orders float32 and the integer types of up to 32 bits; of a wider integer it is the low
 * half. Given `by_low`, all the items that were sorted so, it is the high half, and positions are
 * those in `by_low`. */
typedef struct sbi_item_keys {
    bool descending;
    const sbi_view *by_low;
} sbi_item_keys;

/* Makes a temporary that starts with [rows, k] items: the first k >= 1 of each row of x[..., n]. */
sb_status sbi_gpu_sort_items(sbi_job *job, sbi_view *items, const sbi_view *x, int64_t k,
                             sbi_item_keys keys);

#endif
