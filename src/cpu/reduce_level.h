/* One level of a reduction: a result from each chunk of each row. reduce.c plans the levels,
 * reduce_pass.c cuts one into blocks for the threads, and reduce_block.c runs a block. */
#ifndef SBI_CPU_REDUCE_LEVEL_H
#define SBI_CPU_REDUCE_LEVEL_H

#include "base/args/reduce.h"
#include "base/join_axes.h"
#include "cpu/reduce_kernels.h"

/* Element j of row i is position i of `kept`, moved on by the strides of `row` to its position j.
 * Each has at least one axis. */
typedef struct sbi_reduce_input {
    sbi_view kept, row;
} sbi_reduce_input;

typedef struct sbi_reduce_pass {
    const sbi_exec *exec;
    sbi_fold fold;
    bool centered;
    bool floats; /* the terms are float32, or else int64 */
    sbi_reduce_input x, center;
    /* For argmax after the first level: where each element of x came from, laid out as x is. */
    const int64_t *origins;

    /* Results and their int64 positions in the row, each wanted unless its memory is NULL. They
     * have the kept axes and the same strides, and those of the next chunk are `chunk_step` on. */
    sbi_view values, places;
    int64_t chunk_step;
    const float *divisor; /* these two are for the kernel `finish` */
    bool root;
} sbi_reduce_pass;

/* Whether the pass takes a row's chunks together, and not one chunk of neighbouring rows. */
bool sbi_reduce_is_chunkwise(const sbi_reduce_input *x);

sb_status sbi_reduce_run_pass(const sbi_reduce_pass *pass);

/* A block has at most this many sequences, and this many terms unless they are read in place. */
#define SBI_BLOCK_RESULTS 1024
#define SBI_BLOCK_STAGED (64 * SBI_SUM_CHUNK)

/* `count` sequences of `length` terms. The first is in this row and chunk. */
typedef struct sbi_reduce_block {
    const sbi_reduce_pass *pass;
    const sbi_kernels *kernels;
    bool chunkwise; /* they are chunks of one row, or else one chunk of neighbouring rows */
    bool columns;   /* for the kernels over columns */
    bool by_runs;   /* for `add_runs`; then there are at most half as many */
    int64_t row, chunk, count, length;
} sbi_reduce_block;

sb_status sbi_reduce_run_block(const sbi_reduce_block *b);

static inline sb_dtype sbi_reduce_term_type(const sbi_reduce_pass *pass) {
    return pass->floats ? SB_FLOAT32 : SB_INT64;
}

#endif
