/* What the scan driver hands to the kernels: a block of environments and steps that fits in L1. */
#ifndef SBI_CPU_SCAN_BLOCK_H
#define SBI_CPU_SCAN_BLOCK_H

#include "base/scan.h"

/* The most elements in a block, with its rows padded to whole vectors, and in one of its rows. */
#define SBI_SCAN_BLOCK 4096
#define SBI_SCAN_ROW 1024

/* The most values that a step takes, and that it carries to the next (but for n-step returns). */
#define SBI_SCAN_TERMS 4
#define SBI_SCAN_CARRIED 3

/* In a block, the EDGE role is replaced by a flag on each environment's last visible step. */
#define SBI_ROLE_LAST SBI_ROLE_EDGE

typedef struct sbi_rows {
    float *data;
    int64_t stride;
} sbi_rows;

/* Memory that the next block will use: `rows` runs of `bytes`. */
typedef struct sbi_stream {
    const char *data;
    int64_t stride, bytes;
} sbi_stream;

typedef struct sbi_scan_block {
    sbi_scan_kind kind;
    float gamma, lambda, rho_bar, c_bar, actions;
    bool time_major; /* rows are steps and columns environments; else the other way round */
    bool masked;
    int rows, columns;
    sbi_rows in[SBI_ROLE_LAST + 1]; /* float32; an absent role reads zeros */
    sbi_rows out[2];

    float *state; /* [vector of environments][slot][lane] */
    int slots;
    float *terms;    /* room for SBI_SCAN_TERMS blocks */
    uint32_t *flags; /* room for one block */

    sbi_stream ahead[SBI_ROLES];
    int ahead_count, ahead_rows;
} sbi_scan_block;

/* For n elements, over `count` <= 256 actions from `first`, which are contiguous: adds the chain of
 * weights * next_q to `expected`, and copies the policy's entry for the action taken to `taken`.
 * Both start from +0 when `first` is 0. */
typedef struct sbi_expectations {
    float *expected, *taken;
    const float *actions;
    sbi_rows policy, weights, next_q; /* a row an element */
    int64_t n, first, count;
} sbi_expectations;

#endif
