/* The scan primitive: the RL recurrences of docs/numerics.md. It checks the values of flags and
 * actions as it reads them. */
#ifndef SBI_BASE_ARGS_SCAN_H
#define SBI_BASE_ARGS_SCAN_H

#include "base/backend.h"

/* _NEXT marks the form that is given the successor's values or policy. */
#define SBI_SCAN_KINDS(X)                                                                          \
    X(DISCOUNTED)                                                                                  \
    X(LAMBDA)                                                                                      \
    X(N_STEP)                                                                                      \
    X(GAE)                                                                                         \
    X(GAE_NEXT) X(VTRACE) X(VTRACE_NEXT) X(RETRACE) X(RETRACE_NEXT) X(SHIFT) X(ENDS_AT) X(STARTS_AT)

#define SBI_SCAN_ENUMERATOR(name) SBI_SCAN_##name,
typedef enum sbi_scan_kind {
    SBI_SCAN_KINDS(SBI_SCAN_ENUMERATOR)
} sbi_scan_kind;

/* These two run forward in time, with gamma * lambda as the decay; the others run backward. */
static inline bool sbi_scan_is_forward(sbi_scan_kind kind) {
    return kind == SBI_SCAN_ENDS_AT || kind == SBI_SCAN_STARTS_AT;
}

static inline bool sbi_scan_is_retrace(sbi_scan_kind kind) {
    return kind == SBI_SCAN_RETRACE || kind == SBI_SCAN_RETRACE_NEXT;
}

static inline int sbi_scan_outputs(sbi_scan_kind kind) {
    return kind == SBI_SCAN_VTRACE || kind == SBI_SCAN_VTRACE_NEXT || sbi_scan_is_retrace(kind) ? 2
                                                                                                : 1;
}

/* Whether SBI_ROLE_EDGE is where the recurrence starts from, rather than a last bootstrap value. */
static inline bool sbi_scan_is_seeded(sbi_scan_kind kind) {
    return sbi_scan_is_forward(kind) || kind == SBI_SCAN_SHIFT;
}

typedef enum sbi_scan_role {
    /* [batch..., T] */
    SBI_ROLE_REWARDS, /* or whatever else is summed */
    SBI_ROLE_VALUES,
    SBI_ROLE_NEXT_VALUES,
    SBI_ROLE_BOOTSTRAP,
    SBI_ROLE_TARGET, /* the policies' probabilities of the action taken, or their logarithms */
    SBI_ROLE_BEHAVIOR,
    SBI_ROLE_ACTIONS,
    SBI_ROLE_TERMINATED,
    SBI_ROLE_TRUNCATED,
    SBI_ROLE_MASK,
    /* [batch..., T] with a time stride of 0: one value an environment */
    SBI_ROLE_EDGE,
    /* [batch..., T, actions] */
    SBI_ROLE_POLICY,
    SBI_ROLE_NEXT_POLICY,
    SBI_ROLE_NEXT_Q,
    /* [batch..., T], float32 */
    SBI_ROLE_RESULT,
    SBI_ROLE_ADVANTAGES,
    SBI_ROLES
} sbi_scan_role;

/* The longest window of an n-step return; each step of it is a word of state. */
#define SBI_SCAN_MAX_WINDOW 4096

struct sbi_scan_args {
    sbi_scan_kind kind;
    double gamma, lambda, rho_bar, c_bar; /* still to be rounded to float32 */
    int window;
    int axes;                     /* batch and time */
    const char *names[SBI_ROLES]; /* for messages; NULL where the role is absent */
    sbi_view views[SBI_ROLES];
};

#endif
