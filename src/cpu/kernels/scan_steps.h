/* What a scan does alike in either layout: reading a vector of inputs, and taking a step. */
#ifndef SBI_CPU_KERNELS_SCAN_STEPS_H
#define SBI_CPU_KERNELS_SCAN_STEPS_H

#include "cpu/kernels/recurrences.h"

/* What may be assumed of some steps. It is a constant, so each case gets its own code. */
typedef enum region {
    INNER,       /* as WHOLE, and none is truncated or last */
    EARLY,       /* as WHOLE, and none is last */
    UNTRUNCATED, /* as WHOLE, and none is truncated */
    WHOLE,       /* they fill their vectors, and there is no mask */
    ANY
} region;

/* Where a row of a block starts, in each input. */
typedef struct cursor {
    const float *in[SBI_ROLE_LAST + 1];
} cursor;

INLINE cursor cursor_at(const sbi_scan_block *b, int64_t i) {
    cursor row;
    UNROLL
    for (int role = 0; role <= SBI_ROLE_LAST; role++) {
        row.in[role] = b->in[role].data + i * b->in[role].stride;
    }
    return row;
}

INLINE void next_row(const sbi_scan_block *b, cursor *row) {
    UNROLL
    for (int role = 0; role <= SBI_ROLE_LAST; role++) {
        row->in[role] += b->in[role].stride;
    }
}

/* Which lanes are set. Leaves bits in `bad` unless each is 0 or 1. */
INLINE vm read_flag(vf flag, vu *bad) {
    *bad |= vf_to_bits(vf_fma(flag, flag, -flag));
    return vf_differs(flag, vf_splat(0));
}

/* Anything but a whole number from 0 to last_action gives a lane that is not +0. */
INLINE vf action_error(vf action, vf last_action) {
    const vf nearest = (action + vf_splat(0x1p23f)) - vf_splat(0x1p23f);
    return vf_smaller(vf_larger(nearest, vf_splat(0)), last_action) - action;
}

/* The terms of `lanes` elements, from column j. */
INLINE terms read_terms(const sbi_scan_block *b, sbi_scan_kind kind, region where,
                        const constants *c, const cursor *row, int64_t j, int lanes, vu *bad) {
#define LOAD(role) vf_load_n(row->in[SBI_ROLE_##role] + j, where == ANY ? lanes : LANES)
    const vf zero = vf_splat(0);
    vf terminated = LOAD(TERMINATED), truncated = LOAD(TRUNCATED);
    vf error = sbi_scan_is_retrace(kind) ? action_error(LOAD(ACTIONS), c->last_action) : zero;
    vm visible = vm_first(lanes);
    if (where == ANY && b->masked) {
        visible = read_flag(LOAD(MASK), bad);
        terminated = vf_select(visible, terminated, zero);
        truncated = vf_select(visible, truncated, zero);
        error = vf_select(visible, error, zero);
    }
    *bad |= vf_to_bits(error);
    inputs in = {LOAD(REWARDS),
                 LOAD(VALUES),
                 LOAD(NEXT_VALUES),
                 LOAD(BOOTSTRAP),
                 LOAD(TARGET),
                 LOAD(BEHAVIOR),
                 .last = where == EARLY ? vm_first(0) : vf_differs(LOAD(LAST), zero)};
#undef LOAD
    in.terminated = read_flag(terminated, bad);
    const bool truncates = where != INNER && where != UNTRUNCATED && !sbi_scan_is_seeded(kind);
    in.truncated = truncates ? read_flag(truncated, bad) : vm_first(0);
    terms t = find_terms(kind, where == INNER, c, &in);
    t.visible = visible;
    return t;
}

INLINE void take_step(sbi_scan_kind kind, region where, const constants *c, const terms *t,
                      carry *s, vf out[2]) {
    const carry before = *s;
    if (kind == SBI_SCAN_N_STEP) {
        out[0] = advance_window(c, t, s->memory, s->slots);
    } else {
        advance(kind, c, t, s, out);
    }
    if (where == ANY) {
        s->y = vf_select(t->visible, s->y, before.y);
        s->value = vf_select(t->visible, s->value, before.value);
        s->target = vf_select(t->visible, s->target, before.target);
        UNROLL
        for (int x = 0; x < sbi_scan_outputs(kind); x++) {
            out[x] = vf_select(t->visible, out[x], vf_splat(0));
        }
    }
}

/* For the vector of environments from `env`. */
INLINE carry load_carry(const sbi_scan_block *b, sbi_scan_kind kind, int64_t env) {
    carry s = {.memory = b->state + env * b->slots, .slots = b->slots};
    vf *const values[] = {&s.y, &s.value, &s.target};
    UNROLL
    for (int i = 0; i < sbi_scan_carried(kind); i++) {
        *values[i] = vf_load(s.memory + i * LANES);
    }
    return s;
}

INLINE void store_carry(sbi_scan_kind kind, const carry *s) {
    const vf values[] = {s->y, s->value, s->target};
    UNROLL
    for (int i = 0; i < sbi_scan_carried(kind); i++) {
        vf_store(s->memory + i * LANES, values[i]);
    }
}

INLINE void store_result(float *to, vf x, bool stream) {
    if (stream) {
        vf_stream(to, x);
    } else {
        vf_store(to, x);
    }
}

#endif
