/* The RL recurrences of docs/numerics.md, each in two halves. `find_terms` does all that needs no
 * other step, so its lanes may run along either axis. `advance` is the serial part, and its lanes
 * are environments. `kind` is always a constant. */
#ifndef SBI_CPU_KERNELS_RECURRENCES_H
#define SBI_CPU_KERNELS_RECURRENCES_H

#include "cpu/kernels/table.h"
#include "cpu/scan_block.h"
#include "math/exp.h"

typedef struct constants {
    vf gamma, decay, blend, rho_bar, c_bar; /* decay = gamma lambda; blend = gamma (1 - lambda) */
    vf last_action;
} constants;

typedef struct inputs {
    vf rewards, values, next_values, bootstrap, target, behavior;
    vm terminated, truncated, last;
} inputs;

typedef struct terms {
    vf x[SBI_SCAN_TERMS];
    vm cut;     /* nothing is carried into this step */
    vm stop;    /* the same, for Retrace's advantage */
    vm visible; /* not masked, nor past the end */
} terms;

typedef struct carry {
    vf y, value, target; /* the neighbouring step's sum, V (Retrace: its coefficient) and S */
    float *memory;       /* where those wait between blocks, or the window of n-step returns */
    int slots;
} carry;

INLINE constants find_constants(const sbi_scan_block *b) {
    return (constants){vf_splat(b->gamma),
                       vf_splat(b->gamma * b->lambda),
                       vf_splat(b->gamma * (1 - b->lambda)),
                       vf_splat(b->rho_bar),
                       vf_splat(b->c_bar),
                       vf_splat(b->actions - 1)};
}

INLINE int term_count(sbi_scan_kind kind) {
    if (sbi_scan_outputs(kind) == 2) {
        return kind == SBI_SCAN_VTRACE ? 3 : 4;
    }
    return kind == SBI_SCAN_GAE || kind == SBI_SCAN_N_STEP ? 2 : 1;
}

/* x, plus c * next unless `cut`. */
INLINE vf chain(vm cut, vf c, vf next, vf x) {
    return vf_select(cut, x, vf_fma(c, next, x));
}

/* A NaN weight stays NaN. */
INLINE vf clip(vf weight, vf bar) {
    return vf_smaller(bar, weight);
}

/* `inner` is a constant: no lane is truncated or last. */
INLINE terms find_terms(sbi_scan_kind kind, bool inner, const constants *c, const inputs *in) {
    const vf r = in->rewards;
    const vm open = vm_or(in->truncated, in->last); /* the episode goes on where we can't see it */
    const vm cut = inner ? in->terminated : vm_or(in->terminated, open);
    /* The reward, with the successor's value where that comes from outside the scan. */
    const vf closed =
        inner ? r : vf_select(vm_but(open, in->terminated), vf_fma(c->gamma, in->bootstrap, r), r);
    const vf one_step = chain(in->terminated, c->gamma, in->next_values, r);
    const vf closed_by_next = vf_select(cut, one_step, r);
    switch (kind) {
    case SBI_SCAN_DISCOUNTED: return (terms){{closed}, cut, cut};
    case SBI_SCAN_LAMBDA: {
        const vf blended = vf_fma(c->blend, in->next_values, r);
        const vf x = inner ? blended
                           : vf_select(in->last, vf_fma(c->decay, in->bootstrap, blended), blended);
        return (terms){
            {vf_select(inner ? cut : vm_or(in->terminated, in->truncated), closed, x)}, cut, cut};
    }
    case SBI_SCAN_N_STEP: return (terms){{one_step, r}, cut, cut};
    case SBI_SCAN_GAE: return (terms){{closed, in->values}, cut, cut};
    case SBI_SCAN_GAE_NEXT: return (terms){{one_step - in->values}, cut, cut};
    case SBI_SCAN_VTRACE:
        return (terms){{closed, in->values, vf_exp(in->target - in->behavior)}, cut, cut};
    case SBI_SCAN_VTRACE_NEXT:
        return (terms){
            {closed_by_next, in->values, vf_exp(in->target - in->behavior), one_step}, cut, cut};
    case SBI_SCAN_RETRACE:
        return (terms){{r, in->values, in->target / in->behavior, one_step},
                       cut,
                       inner ? cut : vm_or(in->terminated, in->last)};
    case SBI_SCAN_RETRACE_NEXT:
        return (terms){{closed_by_next, in->values, in->target / in->behavior, one_step}, cut, cut};
    default: return (terms){{r}, in->terminated, in->terminated};
    }
}

/* V-trace and Retrace: the terms are the closed reward, V or Q, the weight and the one-step target.
 */
INLINE void advance_off_policy(sbi_scan_kind kind, const constants *c, const terms *t, carry *s,
                               vf out[2]) {
    const vf value = t->x[1], rho = clip(t->x[2], c->rho_bar), trace = clip(t->x[2], c->c_bar);
    const vf one_step =
        kind == SBI_SCAN_VTRACE ? chain(t->cut, c->gamma, s->value, t->x[0]) : t->x[3];
    if (sbi_scan_is_retrace(kind)) {
        s->y = chain(t->cut, s->value, s->y, one_step - value);
        s->value = c->decay * trace;
    } else {
        s->y = chain(t->cut, c->gamma * trace, s->y, rho * (one_step - value));
        s->value = value;
    }
    out[1] =
        rho *
        (chain(kind == SBI_SCAN_RETRACE ? t->stop : t->cut, c->gamma, s->target, t->x[0]) - value);
    out[0] = s->target = value + s->y;
}

/* One step of every kind but n-step returns. */
INLINE void advance(sbi_scan_kind kind, const constants *c, const terms *t, carry *s, vf out[2]) {
    const vf zero = vf_splat(0), x = t->x[0];
    switch (kind) {
    case SBI_SCAN_DISCOUNTED: out[0] = s->y = chain(t->cut, c->gamma, s->y, x); break;
    case SBI_SCAN_LAMBDA:
    case SBI_SCAN_GAE_NEXT: out[0] = s->y = chain(t->cut, c->decay, s->y, x); break;
    case SBI_SCAN_GAE:
        out[0] = s->y =
            chain(t->cut, c->decay, s->y, chain(t->cut, c->gamma, s->value, x) - t->x[1]);
        s->value = t->x[1];
        break;
    case SBI_SCAN_SHIFT:
        out[0] = s->y + zero; /* a flag of -0 becomes +0 */
        s->y = vf_select(t->cut, vf_splat(1), zero);
        break;
    case SBI_SCAN_ENDS_AT:
        out[0] = vf_fma(c->decay, s->y, x);
        s->y = vf_select(t->cut, zero, out[0]);
        break;
    case SBI_SCAN_STARTS_AT:
        out[0] = s->y = vf_fma(c->decay, vf_select(t->cut, zero, s->y), x);
        break;
    default: advance_off_policy(kind, c, t, s, out);
    }
}

/* window[m] is the (m + 1)-step return of the following step, and becomes this one's. */
INLINE vf advance_window(const constants *c, const terms *t, float *window, int n) {
    for (int m = n - 1; m >= 0; m--) {
        const vf longer =
            m > 0 ? vf_fma(c->gamma, vf_load(window + (m - 1) * LANES), t->x[1]) : t->x[0];
        const vf before = vf_load(window + m * LANES);
        vf_store(window + m * LANES,
                 vf_select(t->visible, vf_select(t->cut, t->x[0], longer), before));
    }
    return vf_load(window + (n - 1) * LANES);
}

#endif
