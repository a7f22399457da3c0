/* What the RL operations' inputs hold, going by their names in the list. */
#ifndef TESTS_SUPPORT_RL_H
#define TESTS_SUPPORT_RL_H

#include "support/support.h"

typedef enum rl_content {
    RL_REAL,
    RL_WEIGHT, /* a probability or its logarithm */
    RL_FLAG,
    RL_MASK,
    RL_ACTION
} rl_content;

typedef struct rl_input {
    rl_content content;
    int extra_axes; /* -1: no time axis; 1: an axis of actions */
    bool optional;
    bool is_successor; /* a call takes at most one such */
} rl_input;

rl_input rl_input_of(const sbi_op *op, int index);

/* The scans: all RL operations but normalize. NULL past the last. */
const sbi_op *rl_scan_at(size_t index);

/* The shape of a scan's results, and what its inputs' shapes follow from. */
typedef struct rl_shape {
    int ndim, time;
    int64_t shape[SB_MAX_DIMS], actions;
} rl_shape;

/* Fills `shape` with an input's, and returns its number of axes. */
int rl_shape_of(const rl_shape *steps, rl_input input, int64_t shape[SB_MAX_DIMS]);

#endif
