/* Turning a task's totals into results: the bias, the steps, and the move to c. */
#ifndef SBI_CPU_PACKED_STEPS_H
#define SBI_CPU_PACKED_STEPS_H

#include "cpu/grid.h"
#include "cpu/packed_plan.h"

/* Steps run on this many floats at a time, so that all their values stay in L1. */
#define SBI_STEP_PIECE 512
/* The working memory of a task: a piece for each slot, each operand and each scalar. */
#define SBI_STEP_FLOATS ((3 * SBI_PACKED_STEPS + 2) * SBI_STEP_PIECE)

/* Divides the steps between the map's kernels and the way out. */
void sbi_steps_plan(sbi_packed_plan *plan);

/* Fills the scalars' pieces, for totals of up to `count` floats. */
void sbi_steps_begin(const sbi_packed_plan *plan, float *room, int64_t count);

/* The part of c at (row, column), from totals[m, n], whose pitch is n rounded up to a panel. That
 * is at most a piece. The totals are overwritten. */
void sbi_steps_finish(const sbi_packed_plan *plan, float *room, float *totals, sbi_block block);

#endif
