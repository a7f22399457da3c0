/* A training run's state, and operations on it that nest as expressions. The first failure sticks:
 * later calls do nothing and give NULL. C leaves the order of arguments open, so at most one in a
 * call may draw random numbers. */
#ifndef SBI_VERIFY_REPLAYS_RUN_H
#define SBI_VERIFY_REPLAYS_RUN_H

#include "base/bytes.h"
#include "samebits/samebits.h"

#define SBI_RUN_LAYERS 5
#define SBI_RUN_DATA 3

typedef struct sbi_run {
    sb_context *context;
    sb_status status;
    sb_generator generator;
    sb_layer *layers[SBI_RUN_LAYERS];
    sb_tensor *data[SBI_RUN_DATA]; /* what lasts from step to step, other than weights */
    sb_state *parameters;
    sb_optimizer *optimizer;
    sbi_bytes temporaries; /* the tensors that last until the step ends */
} sbi_run;

/* Makes a call that returns a status, unless the run has failed. */
#define SBI_DO(run, call) sbi_run_note(run, (run)->status == SB_OK ? (call) : SB_OK)
void sbi_run_note(sbi_run *run, sb_status status);

/* Declares `name` as the temporary result of function(context, &name, ...). Its arguments must not
 * be calls that can fail. */
#define SBI_MAKE(run, name, function, ...)                                                         \
    sb_tensor *name = NULL;                                                                        \
    SBI_DO(run, function((run)->context, &(name), __VA_ARGS__));                                   \
    (name) = sbi_run_hold(run, name)
sb_tensor *sbi_run_hold(sbi_run *run, sb_tensor *tensor);

sb_tensor *sbi_run_real(sbi_run *run, float value);
sb_tensor *sbi_run_integer(sbi_run *run, int64_t value);
sb_tensor *sbi_run_unary(sbi_run *run, sb_unary *op, const sb_tensor *x);
sb_tensor *sbi_run_binary(sbi_run *run, const sb_tensor *a, sb_binary *op, const sb_tensor *b);
/* Whole numbers below `limit`, in a matrix. */
sb_tensor *sbi_run_draw(sbi_run *run, int64_t rows, int64_t columns, int64_t limit);
/* 0, 1, ..., count - 1. */
sb_tensor *sbi_run_range(sbi_run *run, int64_t count);
/* A layer's training pass. `edge_index` may be NULL. */
sb_tensor *sbi_run_layer(sbi_run *run, int layer, const sb_tensor *x, const sb_tensor *edge_index);

/* Makes the tensor data[slot]. */
void sbi_run_keep(sbi_run *run, int slot, sb_tensor *tensor);
/* Takes the loss's gradients, clips them to a norm of 1, and updates the weights. */
void sbi_run_descend(sbi_run *run, const sb_tensor *loss);

void sbi_run_end_step(sbi_run *run);
void sbi_run_end(sbi_run *run);

#endif
