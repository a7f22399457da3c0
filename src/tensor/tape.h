/* The record of operations that gradients flow back through. A tensor that requires gradients has a
 * node: a leaf's holds its gradient, and a result's holds the rule, the inputs' nodes and the
 * tensors that the rule will read. ops/backward.c walks the nodes. */
#ifndef SBI_TENSOR_TAPE_H
#define SBI_TENSOR_TAPE_H

#include "tensor/tensor.h"

#define SBI_MAX_SAVED 8

typedef struct sbi_backward sbi_backward; /* see ops/rule.h */
typedef sb_status sbi_rule(sbi_backward *step);

struct sbi_node {
    atomic_long references;
    const sbi_device *device; /* of its tensor, as these two are */
    int ndim;
    int64_t shape[SB_MAX_DIMS];

    /* A leaf, which has no rule. */
    atomic_bool frozen; /* it no longer requires gradients */
    sb_tensor *grad;    /* under SBI_LOCK_TAPE */

    /* A result. */
    const char *name;
    sbi_rule *rule;
    void *state;
    size_t input_count;
    sbi_node **inputs;               /* NULL where no gradient is wanted */
    sb_tensor *saved[SBI_MAX_SAVED]; /* under SBI_LOCK_TAPE */
    uint64_t versions[SBI_MAX_SAVED];
    bool spent; /* a backward pass has freed the saved tensors */

    sbi_node *next; /* while it is being freed */
};

typedef enum sbi_tape_mode {
    SBI_TAPE_AS_CONTEXT,
    SBI_TAPE_OFF,
    SBI_TAPE_ON
} sbi_tape_mode;

/* Overrides every context's gradient mode, on this thread. Returns the mode that it replaces. */
sbi_tape_mode sbi_tape_set_mode(sbi_tape_mode mode);
bool sbi_tape_is_recording(const sbi_call *call);
/* Whether the call is recording and the tensor, which may be NULL, requires gradients. */
bool sbi_tape_tracks(const sbi_call *call, const sb_tensor *tensor);

/* What an operation gives the tape. An input may be NULL. `state` is copied, for the rule. */
typedef struct sbi_record {
    const char *name;
    sbi_rule *rule;
    const sb_tensor *const *inputs;
    size_t input_count;
    const void *state;
    size_t state_size;
} sbi_record;

/* The fields for a record's inputs, in an initialiser: `{"add", rule, SBI_INPUTS(a, b)}`. */
#define SBI_INPUTS(...)                                                                            \
    .inputs = (const sb_tensor *const[]){__VA_ARGS__},                                             \
    .input_count = sizeof((const sb_tensor *const[]){__VA_ARGS__}) / sizeof(void *)
#define SBI_STATE(pointer) .state = (pointer), .state_size = sizeof *(pointer)

/* A node for a result to come; NULL if nothing is being recorded or no input requires gradients. */
sb_status sbi_node_create(const sbi_call *call, sbi_node **out, const sbi_record *record);
/* Keeps a tensor's values for the rule. Wrapped memory, whose changes can't be seen, is copied. */
sb_status sbi_node_save(const sbi_call *call, sbi_node *node, int slot, const sb_tensor *tensor);
/* Hands the node, which may be NULL, to the new tensor that it describes; or releases it if making
 * that failed. Returns `status`. */
sb_status sbi_node_attach(sbi_node *node, sb_tensor *const *result, sb_status status);
/* Ignores NULL. */
void sbi_node_release(sbi_node *node);

/* Fails if the saved tensors were freed, or changed in place. */
sb_status sbi_node_check(sbi_node *node);
/* The same, and gives references to them. Unless `keep`, the node lets go of its own. */
sb_status sbi_node_take(sbi_node *node, bool keep, sb_tensor *saved[SBI_MAX_SAVED]);

#endif
