/* All that a training run needs to go on with the same bits, in one safetensors file. */
#ifndef SAMEBITS_CHECKPOINT_H
#define SAMEBITS_CHECKPOINT_H

#include "optim.h"
#include "random.h"

/* What goes with the model. NULL stands for none of it. */
typedef struct sb_checkpoint {
    size_t size;
    sb_optimizer *optimizer; /* NULL, or one whose parameters are all in the model */
    sb_generator *generators;
    size_t generator_count;
    int64_t step;
    sb_state *metadata; /* NULL, or a state whose strings are saved, and replaced on loading */
} sb_checkpoint;

/* Names and keys that start with "samebits." are reserved. A failure leaves an existing file as it
 * was. */
SB_API sb_status sb_checkpoint_save(sb_context *context, const sb_state *model, const char *path,
                                    const sb_checkpoint *checkpoint);

/* Writes into the model's tensors, whose names, types and shapes must be the file's, sets the step,
 * and restores what else `checkpoint` has, the optimiser's settings too. A plain safetensors file
 * is a model at step 0. After a failure nothing has changed. */
SB_API sb_status sb_checkpoint_load(sb_context *context, const sb_state *model, const char *path,
                                    sb_checkpoint *checkpoint);

#endif
