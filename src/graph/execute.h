/* Running a plan's steps. A run keeps all that changes in its activation. */
#ifndef SBI_GRAPH_EXECUTE_H
#define SBI_GRAPH_EXECUTE_H

#include "graph/plan.h"

typedef struct sbi_activation {
    sb_context *context;
    const sbi_plan *plan;
    sbi_place place;   /* the model's device, which is also the thread's place between steps */
    sb_tensor **slots; /* a reference for each value that has been computed and is still needed */
    uint32_t *draws;   /* for each random node, how often it has run */
    const sb_onnx_run_options *options;
} sbi_activation;

static inline const sb_tensor *sbi_value(const sbi_activation *a, int value) {
    return a->slots[value] ? a->slots[value] : a->plan->values[value].constant;
}

/* A reference to a value on the model's device. */
sb_status sbi_value_on_device(const sbi_activation *a, int value, sb_tensor **out);

void sbi_release_value(const sbi_activation *a, int value);

/* Several steps that run as one. */
typedef struct sbi_fused_steps {
    /* It either fills the step's output or leaves that to the members, as it must for types and
     * shapes that it doesn't take. It may also fill the first member's output and no more. */
    sb_status (*run)(sbi_activation *a, const sbi_plan_step *step);
    int member_count;
    const sbi_plan_step *members; /* the steps that it stands for; the last gives its output */
} sbi_fused_steps;

/* Fills the slots of the step's outputs. */
sb_status sbi_run_step(sbi_activation *a, const sbi_plan_step *step);

/* Runs the steps, or with `needed` those that give a value that it marks. */
sb_status sbi_run_graph(sbi_activation *a, const sbi_plan_graph *graph, const bool *needed);

#endif
