/* What the scan driver hands to the kernels: blocks of environments and steps. */
#ifndef SBI_CPU_SCAN_BLOCK_H
#define SBI_CPU_SCAN_BLOCK_H

#include "base/args/scan.h"

/* The most elements in a block, and in one of its rows. In an environment-major block, the rows
 * that share a lane must together fit SBI_SCAN_ROW, in whole cache lines. */
#define SBI_SCAN_BLOCK 32768
#define SBI_SCAN_ROW 2048

/* From one lane's terms to the next's. The padding spreads them over the cache's sets. */
#define SBI_SCAN_PITCH (SBI_SCAN_ROW + 128)

/* The most values that a step takes. */
#define SBI_SCAN_TERMS 4

/* The values that a step carries to the next, but for the window of n-step returns. */
static inline int sbi_scan_carried(sbi_scan_kind kind) {
    if (kind == SBI_SCAN_N_STEP) {
        return 0;
    }
    return sbi_scan_outputs(kind) == 2 ? 3 : kind == SBI_SCAN_GAE ? 2 : 1;
}

/* In a block, the EDGE role is replaced by a flag on each environment's last visible step. */
#define SBI_ROLE_LAST SBI_ROLE_EDGE

typedef struct sbi_rows {
    float *data;
    int64_t stride;
} sbi_rows;

typedef struct sbi_scan_block {
    sbi_scan_kind kind;
    float gamma, lambda, rho_bar, c_bar;
    float actions;   /* how many */
    bool time_major; /* rows are steps and columns environments; else the other way round */
    bool masked, has_truncations;
    int rows, columns;
    int early_columns;              /* this many from the first hold no last step */
    sbi_rows in[SBI_ROLE_LAST + 1]; /* float32; an absent role reads zeros */
    sbi_rows out[2];

    float *state; /* [vector of environments][slot][lane] */
    int slots;
    float *terms;    /* [SBI_SCAN_TERMS][lane][SBI_SCAN_PITCH] */
    uint32_t *flags; /* two words for each line of each lane */

    /* The arrays to prefetch, from this block's start; their rows are `stream_stride` apart, and
     * the following block starts `jump` elements on. */
    const float **streams;
    int stream_count;
    int64_t stream_stride, jump;
    bool bypass_cache; /* the results are too large to stay there, and their rows start lines */
} sbi_scan_block;

/* For n elements, over `count` <= 256 actions from `first`, which are contiguous: adds the chain of
 * weights * next_q to `expected`, and copies the policy's entry for the action taken to `taken`.
 * Both start from +0 when `first` is 0. */
typedef struct sbi_expectations {
    float *expected, *taken;
    const float *actions;
    sbi_rows policy, weights, next_q; /* a row an element */
    int64_t n, first, count;
    int64_t jump; /* from this line's end to the next's start, in floats */
} sbi_expectations;

#endif
