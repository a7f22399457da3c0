/* One environment, with its masked steps deleted, as the recurrences of the contract see it. */
#ifndef ORACLE_RL_SCANS_H
#define ORACLE_RL_SCANS_H

#include "oracle.h"

typedef enum role {
    NO_ROLE,
    /* One value a step; the first three are flags. */
    MASK,
    TERMINATED,
    TRUNCATED,
    REWARD,
    VALUE,
    NEXT_VALUE,
    BOOTSTRAP,
    TARGET,
    BEHAVIOR,
    ACTION,
    /* One for each action of each step. */
    POLICY,
    NEXT_POLICY,
    NEXT_Q,
    /* One for the environment; the second is a flag. */
    EDGE,
    LAST_DONE,
    ROLES
} role;

typedef struct series {
    int64_t steps, actions;
    float *in[ROLES]; /* NULL where absent */
    float *out[2];
} series;

/* `params` are the operation's, after the time axis. */
typedef void recurrence(const series *s, const double *params);

/* `roles` says what each input is, and ends with NO_ROLE. params[0] is the time axis. */
bool oracle_scan(oracle_array *outputs, int output_count, const sb_tensor *const *inputs,
                 const role *roles, const double *params, recurrence *run);

#endif
