/* A model made ready to run: its values numbered, and its nodes checked and put in order. */
#ifndef SBI_GRAPH_PLAN_H
#define SBI_GRAPH_PLAN_H

#include "base/bytes.h"
#include "formats/arena.h"
#include "graph/operator.h"
#include "tensor/tensor.h"

/* Values are numbered through all of a model's graphs. Number 0 stands for one that is left out. */
typedef struct sbi_ids {
    int count;
    int *at;
} sbi_ids;

/* `marks` has an entry for every value. That of number 0 stays false. */
static inline void sbi_ids_mark(sbi_ids ids, bool *marks) {
    for (int i = 0; i < ids.count; i++) {
        marks[ids.at[i]] = ids.at[i] != 0;
    }
}

static inline bool sbi_ids_any(sbi_ids ids, const bool *marks) {
    bool any = false;
    for (int i = 0; i < ids.count; i++) {
        any |= marks[ids.at[i]];
    }
    return any;
}

typedef struct sbi_plan_graph sbi_plan_graph;

/* One node; or several, if it has a fusion. */
typedef struct sbi_plan_step {
    const sbi_operator *op;
    const sbi_onnx_node *node;
    sbi_ids inputs; /* the node's, and then the values around it that its subgraphs read */
    sbi_ids outputs;
    sbi_ids releases;          /* the values that no later step needs */
    sbi_plan_graph *subgraphs; /* NULL, or one for each attribute; empty unless that is a graph */
    int random;                /* its number among the random nodes, from 0 */
    struct sbi_fused_steps *fusion;
} sbi_plan_step;

struct sbi_plan_graph {
    int step_count;
    sbi_plan_step *steps; /* each after those that it reads */
    sbi_ids inputs, outputs;
    int first_value, end_value; /* the numbers of its own values */
};

typedef struct sbi_plan_value {
    sb_tensor *constant; /* NULL if a run computes it, or none needs it */
    sb_tensor *twin;     /* NULL, or a small constant's copy on the model's GPU */
    bool may_be_fed;     /* `constant` is only a default */
} sbi_plan_value;

/* Something else that the plan frees, such as a packed weight. */
typedef struct sbi_plan_asset {
    void (*release)(void *object);
    void *object;
} sbi_plan_asset;

/* Starts as {0}. Free it whether or not it was built. */
typedef struct sbi_plan {
    sbi_plan_graph main;
    int value_count, random_count;
    sbi_plan_value *values;
    sbi_bytes assets;
    sbi_arena arena;
} sbi_plan;

void sbi_plan_free(sbi_plan *plan);

/* Releases the object if it fails. */
sb_status sbi_plan_keep(sbi_plan *plan, void (*release)(void *object), void *object);

/* NULL unless the value is the same in every run. */
static inline const sb_tensor *sbi_constant(const sbi_plan *plan, int value) {
    return plan->values[value].may_be_fed ? NULL : plan->values[value].constant;
}

static inline bool sbi_graph_owns(const sbi_plan_graph *graph, int value) {
    return value >= graph->first_value && value < graph->end_value;
}

static inline size_t sbi_subgraph_room(const sbi_plan_step *step) {
    return step->subgraphs ? step->node->attribute_count : 0;
}

/* Whether a node's input is data, rather than something that its operator only reads. */
static inline bool sbi_is_data(const sbi_plan_step *step, size_t input) {
    return !(step->op->read_inputs & SBI_INPUT_BIT(input < 31 ? input : 31));
}

#endif
