/* What If, Loop and Scan share. Their inputs stay on whatever device they are. */
#ifndef SBI_GRAPH_OPERATORS_SUBGRAPHS_H
#define SBI_GRAPH_OPERATORS_SUBGRAPHS_H

#include "graph/operators/work.h"

/* The most inputs or outputs of a Loop or a Scan. */
#define SBI_LOOP_VALUES 1024

const sbi_onnx_graph *sbi_subgraph(const sbi_onnx_node *node, const char *name);

/* Checks how many inputs and outputs the graph in an attribute has. */
sb_status sbi_subgraph_check(const sbi_onnx_node *node, const char *name, size_t inputs,
                             size_t outputs);

/* Checks that no input from `first` on is left out, and that `count` values have an output. */
sb_status sbi_carried_check(const sbi_onnx_node *node, size_t first, size_t count);

/* The runs of a node's body. Its first `carried` outputs are its next inputs, from `skipped` on.
 * The others are stacked. */
typedef struct sbi_iteration {
    const sbi_onnx_graph *body;
    size_t skipped, carried, stacked;
    int64_t done;
    sbi_ref *inputs; /* then the stacks */
    sb_tensor **outputs;
} sbi_iteration;

sbi_ref sbi_with_iteration(sbi_work *w, size_t skipped, size_t carried,
                           sbi_ref (*run)(sbi_work *, sbi_iteration *));

/* Runs the body once. The work then holds only the next inputs and the stacks. */
void sbi_iterate(sbi_work *w, sbi_iteration *it);

/* Puts x after the `done` rows of a stack, which starts as NULL and doubles when it is full. */
sbi_ref sbi_stacked(sbi_work *w, sbi_ref stack, int64_t done, sbi_ref x);

/* Without any run, it has the shape that the body declares, and 0 for a size that may vary. */
sbi_ref sbi_finished_stack(sbi_work *w, const sbi_iteration *it, size_t index);

#endif
