/* A checkpoint's layout, which docs/formats.md describes, and the parts of saving and loading. */
#ifndef SBI_TRAIN_CHECKPOINT_H
#define SBI_TRAIN_CHECKPOINT_H

#include <string.h>

#include "base/bytes.h"
#include "samebits/checkpoint.h"
#include "train/optimizer.h"
#include "train/parameters.h"

#define SBI_RESERVED "samebits."
#define SBI_CHECKPOINT_VERSION "1"

/* Metadata. */
#define SBI_KEY_VERSION SBI_RESERVED "checkpoint"
#define SBI_KEY_OPTIMIZER SBI_RESERVED "optimizer"
/* Tensors. */
#define SBI_NAME_SEAL SBI_RESERVED "sha256"
#define SBI_NAME_STEP SBI_RESERVED "step"
#define SBI_NAME_GENERATORS SBI_RESERVED "generators"
#define SBI_NAME_SETTINGS SBI_RESERVED "settings"
/* Tensors of each parameter, whose name follows. */
#define SBI_PREFIX_COUNTS SBI_RESERVED "counts."
#define SBI_PREFIX_MOMENT(i) ((i) == 0 ? SBI_RESERVED "moment1." : SBI_RESERVED "moment2.")

/* The length of a group's row of settings. */
#define SBI_SETTINGS 6

static inline bool sbi_is_reserved(const char *name) {
    return strncmp(name, SBI_RESERVED, sizeof SBI_RESERVED - 1) == 0;
}

void sbi_settings_to_row(double *row, sb_optimizer_kind kind, const sb_optimizer_options *settings);
void sbi_settings_from_row(sb_optimizer_options *settings, sb_optimizer_kind kind,
                           const double *row);

/* What both directions need to know of a run. Release it whether or not it was made. */
typedef struct sbi_training {
    sb_context *context;
    const sb_state *model;
    sb_checkpoint with;
    sbi_placed *views;  /* the model's tensors by place in memory, so tied ones are neighbours */
    const char **names; /* the model's name for each of the optimiser's slots */
    sbi_bytes joined;
} sbi_training;

sb_status sbi_training_survey(sbi_training *run, sb_context *context, const sb_state *model,
                              const sb_checkpoint *checkpoint);
void sbi_training_release(sbi_training *run);

/* The prefix and a slot's name, valid until the next call. */
sb_status sbi_training_name(sbi_training *run, const char **name, const char *prefix, int64_t slot);

/* Reads a file whole, and checks its seal and version unless it is plain safetensors. */
sb_status sbi_checkpoint_read(sb_context *context, sb_state **file, const char *path);
/* How many generators such a file holds. */
size_t sbi_checkpoint_generators(const sb_state *file);
/* The rest of sb_checkpoint_load. The optimiser keeps the file's moments. */
sb_status sbi_checkpoint_restore(sb_context *context, const sb_state *model, const sb_state *file,
                                 sb_checkpoint *checkpoint);

#endif
