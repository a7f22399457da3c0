/* The order in which a backward pass visits the nodes. It depends on the graph alone. */
#ifndef SBI_OPS_WALK_H
#define SBI_OPS_WALK_H

#include "tensor/tape.h"

typedef struct sbi_visit {
    sbi_node *node;
    sb_tensor *grad; /* the sum of what has reached it */
    /* Of the slices of it that have handed on gradients: the first, and whether two were apart. */
    const struct sbi_cut *first_cut;
    bool is_padded_throughout;
    size_t next_input, parent;
    size_t earlier; /* the visit listed before this one */
} sbi_visit;

#define SBI_NO_VISIT SIZE_MAX

/* visits[0] is the root's, which is listed last. */
typedef struct sbi_walk {
    sbi_visit *visits;
    size_t *table; /* places in `visits`, hashed by node; it has twice the room */
    size_t count, room;
} sbi_walk;

/* Goes depth first through the inputs in order, and lists a node once all its inputs are listed.
 * `walk` starts zeroed, and must be freed whatever the answer. */
sb_status sbi_walk_list(sbi_walk *walk, sbi_node *root);
sbi_visit *sbi_walk_find(const sbi_walk *walk, const sbi_node *node);
/* Releases the gradients too. */
void sbi_walk_free(sbi_walk *walk);

#endif
