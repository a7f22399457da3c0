/* A packed product as its drivers see it. packed.c and packed_conv.c cut it into tasks, and
 * packed_task.c runs one. */
#ifndef SBI_CPU_PACKED_PLAN_H
#define SBI_CPU_PACKED_PLAN_H

#include "cpu/packed_kernels.h"

static inline sbi_matrix sbi_matrix_of(sbi_strided x) {
    return (sbi_matrix){x.memory ? (float *)x.memory + x.offset : NULL, x.row, x.column};
}

/* What a call's tasks share. The last steps, if they add a matrix or take ReLU, are done on the way
 * out, and the `mapped` steps before them by the map primitive's kernels. */
typedef struct sbi_packed_plan {
    const sbi_exec *exec;
    const sbi_kernels *kernels;
    const sbi_packed_args *args;
    int64_t k;
    int mapped;
    sbi_matrix addend;
    bool relu;
} sbi_packed_plan;

/* A block of c, which starts at a panel, and the rows of A for it. Band i has band_rows[i] of them,
 * and its runs in block j start at runs[first_runs[j * SBI_BANDS + i]] and end at the next's.
 * Without runs, A's rows are contiguous. */
typedef struct sbi_packed_task {
    int64_t row, column, m, n;
    int64_t depth; /* a multiple of 256: so much of k goes through all the panels at a time */
    const float *a;
    const sbi_row *rows;
    const sbi_run *runs;
    const int64_t *first_runs;
    int64_t band_rows[SBI_BANDS];
} sbi_packed_task;

/* The most totals that a task may have unless its depth covers k. */
#define SBI_PACKED_TOTALS (256 << 10)

/* Uses the thread's SBI_SCRATCH_TASK. */
sb_status sbi_packed_run(const sbi_packed_plan *plan, const sbi_packed_task *task);
sb_status sbi_packed_convolve(const sbi_packed_plan *product);

#endif
