/* One level of a reduction: a result from each chunk of each row. reduce.c plans the levels, and
 * reduce_pass.c cuts one into blocks for the threads and the kernels. */
#ifndef SBI_CPU_REDUCE_PASS_H
#define SBI_CPU_REDUCE_PASS_H

#include "base/args/reduce.h"
#include "cpu/join_axes.h"
#include "cpu/reduce.h"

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

#endif
