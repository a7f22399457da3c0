/* Whether a routine can run in blocks on the values at hand, and how to cut them. */
#ifndef SBI_GRAPH_BLOCK_JOB_H
#define SBI_GRAPH_BLOCK_JOB_H

#include "graph/execute.h"
#include "graph/routine.h"

/* Every move's result has the same axes, and differs only in the size of the last. A block has one
 * position on the axes before `split`, `height` of them on that, and all of those after it. */
typedef struct sbi_block_job {
    const sbi_routine *routine;
    const sbi_view *inputs[SBI_ROUTINE_INPUTS];
    sbi_view out;
    int64_t widths[SBI_ROUTINE_MOVES];
    int split;
    int64_t height, parts, blocks, tasks;
    int64_t buffer_floats;
} sbi_block_job;

/* An operand's size along one of the result's axes, with which it is aligned at the right. */
static inline int64_t sbi_block_size(const sbi_block_job *j, int operand, int axis) {
    if (operand >= 0) {
        return axis == j->out.ndim - 1 ? j->widths[operand] : j->out.shape[axis];
    }
    const sbi_view *x = j->inputs[~operand];
    const int own = axis - (j->out.ndim - x->ndim);
    return own >= 0 ? x->shape[own] : 1;
}

/* Given the routine, sets the inputs, the widths and out's shape. False if the types or shapes are
 * not ones that blocks take. */
bool sbi_block_shapes(sbi_block_job *j, const sbi_activation *a);

/* Sets the rest, and returns the threads to use. */
int sbi_block_cut(sbi_block_job *j, int threads);

#endif
