/* The kernels behind the convolution primitive. */
#ifndef SBI_CPU_CONV_KERNELS_H
#define SBI_CPU_CONV_KERNELS_H

#include "cpu/kernels.h"

/* One block of totals[m, n] += A[m, k] @ b[k, n], where A[i, k] = a[rows[i] + steps[k]]. b and the
 * totals are in panels, whose rows are a panel's width apart and are used to a whole vector. The
 * totals need room for a tile's rows past m. */
typedef struct sbi_conv_block {
    int64_t m, n, k;
    const float *a, *b;
    const int64_t *rows, *steps;
    float *totals;
    int64_t b_panel, totals_panel; /* from one panel to the next */
    bool first, last;              /* the totals start from +0; their NaNs are made canonical */
    bool biased;                   /* after the last block, b's row k is added */
    bool lanewise;                 /* each column has its own A, at a + its number; one panel */
} sbi_conv_block;

/* One block of c[m, n] += a[m, k] @ b[k, n], where b is in panels and the rows of a and c are
 * contiguous. */
typedef struct sbi_conv_planes {
    int64_t m, n, k;
    sbi_matrix a, c;
    const float *b;
    int64_t b_panel;
    bool first, last;
    sbi_matrix bias; /* a column, added after the last block; no data if there is none */
    sbi_matrix next; /* what will be packed next, to be prefetched: next_k rows of about n */
    int64_t next_k;
} sbi_conv_planes;

/* A box of floats to move: three nested loops, outermost first. */
typedef struct sbi_move_loops {
    int64_t n[3], to[3], from[3];
    int along_to, along_from; /* the loops that have a stride of 1 there, or -1 */
    bool outward;             /* `to` is the tensor, and so the side worth prefetching */
} sbi_move_loops;

struct sbi_conv_kernels {
    void (*tiles)(const sbi_conv_block *block);
    void (*planes)(const sbi_conv_planes *planes);
    void (*move)(float *to, const float *from, const sbi_move_loops *loops);
};

#endif
