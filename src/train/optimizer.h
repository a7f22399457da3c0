/* The inside of an optimiser. */
#ifndef SBI_TRAIN_OPTIMIZER_H
#define SBI_TRAIN_OPTIMIZER_H

#include "ops/update.h"

/* What an optimiser remembers of a parameter. Adam has both moments once it has taken a step, and
 * SGD the first once it has taken one with momentum. They are float32, in C order. */
typedef struct sbi_history {
    int64_t steps;
    sb_tensor *moments[2];
} sbi_history;

typedef struct sbi_optimizer_slot {
    sb_tensor *param;
    int group;
    sbi_history history;
} sbi_optimizer_slot;

struct sb_optimizer {
    sb_optimizer_kind kind;
    int group_count;
    sb_optimizer_options *groups;
    int64_t count;
    sbi_optimizer_slot *slots; /* in the order that they were added */
};

/* An optimiser with no groups yet. */
sb_status sbi_optimizer_create(sb_optimizer **out, sb_optimizer_kind kind);

/* sb_optimizer_add_group, for the tensors that pass `wanted`. */
sb_status sbi_optimizer_add(sb_optimizer *optimizer, const sb_state *parameters,
                            const sb_optimizer_options *options, bool (*wanted)(const sb_tensor *));

/* Fails unless steps of this optimiser could have given `param` such a history. */
sb_status sbi_history_check(sb_optimizer_kind kind, const char *name, const sb_tensor *param,
                            const sbi_history *history);

/* Gives each slot a checked history, with new references to the moments, and each group its
 * checked settings. */
void sbi_optimizer_restore(sb_optimizer *optimizer, const sbi_history *histories,
                           const sb_optimizer_options *groups);

#endif
