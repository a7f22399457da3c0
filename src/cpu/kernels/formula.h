/* Formulas of vectors, and reading and writing their operands in a slab; see cpu/slab.h. */
#ifndef SBI_CPU_KERNELS_FORMULA_H
#define SBI_CPU_KERNELS_FORMULA_H

#include "cpu/kernels/sum.h"
#include "cpu/slab.h"

/* A kernel's form is a constant that says what it reads and writes. It always reads x. */
#define BY_LINE(k) (1u << (k))
#define BY_COLUMN(k) (1u << (SBI_SLAB_VALUES + (k)))
enum {
    READS_G = 1 << (2 * SBI_SLAB_VALUES),
    WRITES_G = READS_G << 1,
    WRITES_OUT = READS_G << 2,
    TWO_SUMS = READS_G << 3,
    FETCHES_X = READS_G << 4,
    FETCHES_G = READS_G << 5,
    FETCHES_OUT = READS_G << 6,
    FIRST_HALF = READS_G << 7,
    SECOND_HALF = READS_G << 8,
    TALLIES = READS_G << 9 /* as many as it has sums */
};

typedef struct operands {
    unsigned form;
    vf x, g, values[SBI_SLAB_VALUES];
} operands;

typedef struct results {
    vf out, g, terms[2], tallies[2];
} results;

typedef results formula(const operands *o);

INLINE bool has_value(const operands *o, int k) {
    return o->form & (BY_LINE(k) | BY_COLUMN(k));
}

/* x less a value, and x times one; x itself if the kernel has no such value. */
INLINE vf less(const operands *o, vf x, int k) {
    if (has_value(o, k)) {
        x -= o->values[k];
    }
    return x;
}

INLINE vf times(const operands *o, vf x, int k) {
    if (has_value(o, k)) {
        x *= o->values[k];
    }
    return x;
}

INLINE results stored(vf x) {
    return (results){.out = vf_canonical(x)};
}

/* The operands that are the same all along a line. */
INLINE operands start_line(unsigned form, const sbi_slab *s, int64_t line) {
    operands o = {.form = form};
    UNROLL
    for (int k = 0; k < SBI_SLAB_VALUES; k++) {
        if (form & BY_LINE(k)) {
            o.values[k] = vf_splat(s->values[k][s->uniform ? 0 : line]);
        }
    }
    return o;
}

/* The formula at `lanes` elements of a line, from `at`. */
INLINE results apply(formula *f, unsigned form, operands *o, const sbi_slab *s, int64_t line,
                     int64_t at, int lanes) {
    o->x = vf_load_n(s->x.data + line * s->x.stride + at, lanes);
    if (form & READS_G) {
        o->g = vf_load_n(s->g.data + line * s->g.stride + at, lanes);
    }
    UNROLL
    for (int k = 0; k < SBI_SLAB_VALUES; k++) {
        if (form & BY_COLUMN(k)) {
            o->values[k] = vf_load_n(s->values[k] + s->column + at, lanes);
        }
    }
    results r = f(o);
    const int tallies = !(form & TALLIES) ? 0 : form & TWO_SUMS ? 2 : 1;
    for (int k = 0; k < tallies; k++) {
        r.tallies[k] += vf_load(s->tallies[k] + s->column + at);
    }
    for (int k = 0; k < tallies; k++) {
        vf_store(s->tallies[k] + s->column + at, r.tallies[k]);
    }
    if (form & WRITES_OUT) {
        vf_store_n(s->out.data + line * s->out.stride + at, r.out, lanes);
    }
    if (form & WRITES_G) {
        vf_store_n(s->g.data + line * s->g.stride + at, r.g, lanes);
    }
    return r;
}

/* Prefetches for a run of SUM_LANES elements. Memory is busiest if two passes over a block each
 * fetch half of every line of a later one. */
INLINE void fetch(unsigned form, const sbi_slab *s, int64_t line, int64_t at) {
    const bool half = form & (FIRST_HALF | SECOND_HALF);
    if (half) {
        at = (at >> 1) + (form & SECOND_HALF ? s->length >> 1 : -(s->column >> 1));
    }
    const int count = half ? SUM_LANES / 2 : SUM_LANES;
    line += s->ahead;
    UNROLL
    for (int i = 0; i < count; i += LINE) {
        if (form & FETCHES_X) {
            prefetch_l2(s->x.data, line * s->x.stride + at + i);
        }
        if (form & FETCHES_G) {
            prefetch_l2(s->g.data, line * s->g.stride + at + i);
        }
        if (form & FETCHES_OUT) {
            prefetch_l2(s->out.data, line * s->out.stride + at + i);
        }
    }
}

#endif
