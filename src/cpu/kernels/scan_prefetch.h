/* Prefetching a scan's next block, in the order of its memory, while this one is worked on. The
 * pace must be even: a core can wait for only a few lines at once. */
#ifndef SBI_CPU_KERNELS_SCAN_PREFETCH_H
#define SBI_CPU_KERNELS_SCAN_PREFETCH_H

#include "cpu/scan_block.h"
#include "cpu/simd/simd.h"

enum {
    DOSE = 2 * LINE /* the elements of each array that are asked for together */
};

typedef struct prefetcher {
    int64_t at;   /* from this block's start */
    int64_t left; /* in its row */
} prefetcher;

INLINE prefetcher start_prefetching(const sbi_scan_block *b) {
    return (prefetcher){b->jump, b->columns};
}

INLINE void prefetch_dose(const sbi_scan_block *b, prefetcher *p) {
    if (b->stream_count == 0) {
        return;
    }
    for (int x = 0; x < b->stream_count; x++) {
        UNROLL
        for (int at = 0; at < DOSE; at += LINE) {
            prefetch_l2(b->streams[x], p->at + at);
        }
    }
    p->at += DOSE;
    for (p->left -= DOSE; p->left <= 0; p->left += b->columns) {
        p->at += b->stream_stride - b->columns;
    }
}

#endif
