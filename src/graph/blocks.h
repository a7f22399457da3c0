/* A routine run on the host a block of rows at a time, so that all between its inputs and its
 * result stays in one core's cache, and the threads meet once. Spelled-out norms and attention are
 * such routines. Each move is the back end's own primitive, whose bits don't depend on the other
 * rows. */
#ifndef SBI_GRAPH_BLOCKS_H
#define SBI_GRAPH_BLOCKS_H

#include "graph/execute.h"
#include "graph/routine.h"

typedef struct sbi_block_fusion {
    sbi_fused_steps fusion;
    sbi_routine routine;
    int buffer_count;
    int buffers[SBI_ROUTINE_MOVES]; /* which one each move but the last writes */
    /* NULL, or the `perm` of the Transpose that takes the result, which then moves nothing. */
    const sbi_onnx_attribute *order;
} sbi_block_fusion;

/* Completes a fusion that has its routine. */
void sbi_blocks_prepare(sbi_block_fusion *blocks);

#endif
