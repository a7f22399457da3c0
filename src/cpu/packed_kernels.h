/* Products with a packed matrix. One block of a panel stays in L1 while strips of A pass it from
 * L2, and each strip prefetches its share of the next block. So memory is read at an even pace, in
 * the order in which it lies, whether there are two rows or thousands. */
#ifndef SBI_CPU_PACKED_KERNELS_H
#define SBI_CPU_PACKED_KERNELS_H

#include "base/args/packed.h"
#include "cpu/kernels.h"

/* The panels that a single row reads at once: one has too few chains, and streams too slowly. */
#define SBI_STREAMS_A_ROW 4

/* Consecutive steps of a block, from step `k`, whose elements of A are neighbours: they start at
 * `offset` in every row. */
typedef struct sbi_run {
    int64_t offset, length, k;
} sbi_run;

/* The next m rows, which have these runs in a block. A step in none has only +0 for them. */
typedef struct sbi_band {
    int64_t m;
    const sbi_run *runs, *end;
} sbi_band;

#define SBI_BANDS 5

/* Where a row lies from the start of A, and which row of the totals is its own. */
typedef struct sbi_row {
    int64_t offset, place;
} sbi_row;

/* totals[m, one panel] += A[m, k] @ b, for one block. */
typedef struct sbi_panel_block {
    const float *a;
    const sbi_row *rows;
    int band_count;
    sbi_band bands[SBI_BANDS];
    const void *b;
    sb_dtype dtype;
    float *totals;
    int64_t pitch;
    bool first;     /* the totals start from +0 */
    uintptr_t next; /* where the bytes to prefetch start */
    int64_t next_bytes;
    sbi_matrix wanted[2]; /* a panel's width of these, if they have data, is prefetched too */
} sbi_panel_block;

/* to = relu(from + bias + addend), over [m, n], less the parts that are absent. Rows are
 * contiguous, and those of `from` reach a whole vector. */
typedef struct sbi_finish {
    int64_t m, n;
    sbi_matrix to, from, addend;
    const float *bias;
    bool relu;
} sbi_finish;

struct sbi_packed_kernels {
    void (*tiles)(const sbi_panel_block *block);
    /* The totals of one contiguous row, over all k, for `count` panels. */
    void (*row)(float *totals, const float *a, const void *b, sb_dtype dtype, int64_t k,
                int64_t count);
    /* k rows of a 16-bit panel, as float32. */
    void (*widen)(float *to, const void *b, sb_dtype dtype, int64_t k);
    void (*finish)(const sbi_finish *finish);
    /* to[m, pitch] = from[m, n] and then zeros; from.column is 0 or 1. */
    void (*load)(float *to, int64_t pitch, sbi_matrix from, int64_t m, int64_t n);
    /* int32 totals[m, one panel] += chains, which are whole numbers, a panel's width apart. */
    void (*add_integers)(float *totals, int64_t pitch, const float *chains, int64_t m, bool first);
};

#endif
