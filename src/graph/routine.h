/* Nodes as the primitives that their operators call for float32, so that several can run as one. */
#ifndef SBI_GRAPH_ROUTINE_H
#define SBI_GRAPH_ROUTINE_H

#include "base/args/map_ops.h"
#include "graph/plan.h"

#define SBI_ROUTINE_MOVES 24
#define SBI_ROUTINE_INPUTS (2 * SBI_ROUTINE_MOVES)

typedef enum sbi_move_kind {
    SBI_MOVE_MAP,
    SBI_MOVE_MEAN, /* along `axis`, which is kept */
    SBI_MOVE_SOFTMAX,
    SBI_MOVE_MATMUL, /* whose right operand is an input */
    SBI_MOVE_PACKED  /* a product or convolution with packed weights: only ever the first */
} sbi_move_kind;

/* An operand is the number of an earlier move, or ~i for the routine's input i. */
typedef struct sbi_move {
    sbi_move_kind kind;
    sbi_map_op op;
    int64_t axis;
    int count, in[2];
    int value; /* the plan's number for its result; 0 within a node of two moves */
} sbi_move;

/* Starts as {0}. The result is the last move's. */
typedef struct sbi_routine {
    int move_count, input_count;
    sbi_move moves[SBI_ROUTINE_MOVES];
    int inputs[SBI_ROUTINE_INPUTS]; /* the plan's values */
} sbi_routine;

/* Appends a node's moves. False, with nothing changed, if it has none or there is no room. */
bool sbi_routine_add(sbi_routine *routine, const sbi_plan *plan, const sbi_plan_step *step);

/* The operand for one of the plan's values, which becomes an input unless a move gives it. */
int sbi_routine_operand(sbi_routine *routine, int value);

static inline bool sbi_is_operator(const sbi_plan_step *step, const char *name) {
    return !step->fusion && !step->op->domain && __builtin_strcmp(step->op->name, name) == 0;
}

#endif
