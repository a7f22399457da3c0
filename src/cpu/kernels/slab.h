/* Turning a formula of vectors into kernels over slabs; see cpu/slab.h. */
#ifndef SBI_CPU_KERNELS_SLAB_H
#define SBI_CPU_KERNELS_SLAB_H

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
    FETCHES_OUT = READS_G << 6
};

enum {
    LINES_AT_ONCE = 4 /* that a sum down columns adds in registers */
};

typedef struct operands {
    unsigned form;
    vf x, g, values[SBI_SLAB_VALUES];
} operands;

typedef struct results {
    vf out, g, terms[2];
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
    const results r = f(o);
    if (form & WRITES_OUT) {
        vf_store_n(s->out.data + line * s->out.stride + at, r.out, lanes);
    }
    if (form & WRITES_G) {
        vf_store_n(s->g.data + line * s->g.stride + at, r.g, lanes);
    }
    return r;
}

/* Prefetches for a run of SUM_LANES elements. */
INLINE void fetch(unsigned form, const sbi_slab *s, int64_t line, int64_t at) {
    line += s->ahead;
    UNROLL
    for (int i = 0; i < SUM_LANES; i += LINE) {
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

INLINE int lanes_at(const sbi_slab *s, int64_t at) {
    return (int)sbi_min(LANES, s->length - at);
}

/* The formula at a run of SUM_LANES elements, whose terms are added to the lanes. */
INLINE void add_run(formula *f, unsigned form, operands *o, const sbi_slab *s, int64_t line,
                    int64_t at, lane_sums sums[2]) {
    fetch(form, s, line, at);
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        const results r = apply(f, form, o, s, line, at + v * LANES, LANES);
        sums[0].part[v] += r.terms[0];
        sums[1].part[v] += r.terms[1];
    }
}

/* The same for the shorter run that ends a line. */
INLINE void add_rest(formula *f, unsigned form, operands *o, const sbi_slab *s, int64_t line,
                     int64_t at, lane_sums sums[2]) {
    const int count = form & TWO_SUMS ? 2 : 1;
    lane_sums rest[2];
    for (int k = 0; k < count; k++) {
        lane_sums_zero(&rest[k]);
    }
    for (int v = 0; at < s->length; v++, at += LANES) {
        const int lanes = lanes_at(s, at);
        const results r = apply(f, form, o, s, line, at, lanes);
        for (int k = 0; k < count; k++) {
            rest[k].part[v] = vf_select(vm_first(lanes), r.terms[k], vf_splat(0));
        }
    }
    UNROLL
    for (int i = 0; i < count * SUM_VECTORS; i++) {
        sums[i / SUM_VECTORS].part[i % SUM_VECTORS] += rest[i / SUM_VECTORS].part[i % SUM_VECTORS];
    }
}

INLINE void sum_along(formula *f, unsigned form, const sbi_slab *s) {
    for (int64_t line = 0; line < s->lines; line++) {
        operands o = start_line(form, s, line);
        lane_sums sums[2];
        lane_sums_zero(&sums[0]);
        lane_sums_zero(&sums[1]);
        int64_t at = 0;
        for (; at + SUM_LANES <= s->length; at += SUM_LANES) {
            add_run(f, form, &o, s, line, at, sums);
        }
        if (at < s->length) {
            add_rest(f, form, &o, s, line, at, sums);
        }
        s->sums[0][line] = lane_sums_fold(&sums[0]);
        if (form & TWO_SUMS) {
            s->sums[1][line] = lane_sums_fold(&sums[1]);
        }
    }
}

/* Adds lines [first, end) to the sums of `vectors` vectors of columns. Sums have room for whole
 * vectors. */
INLINE void add_columns(formula *f, unsigned form, const sbi_slab *s, int64_t first, int64_t end,
                        int64_t at, int vectors, bool fresh) {
    const int count = form & TWO_SUMS ? 2 : 1;
    lane_sums sums[2];
    lane_sums_zero(&sums[0]);
    lane_sums_zero(&sums[1]);
    UNROLL
    for (int i = 0; i < count * vectors; i++) {
        if (!fresh) {
            sums[i / vectors].part[i % vectors] =
                vf_load(s->sums[i / vectors] + at + i % vectors * LANES);
        }
    }
    for (int64_t line = first; line < end; line++) {
        operands o = start_line(form, s, line);
        if (vectors == SUM_VECTORS) {
            add_run(f, form, &o, s, line, at, sums);
        } else {
            const results r = apply(f, form, &o, s, line, at, lanes_at(s, at));
            sums[0].part[0] += r.terms[0];
            sums[1].part[0] += r.terms[1];
        }
    }
    UNROLL
    for (int i = 0; i < count * vectors; i++) {
        vf_store(s->sums[i / vectors] + at + i % vectors * LANES,
                 sums[i / vectors].part[i % vectors]);
    }
}

INLINE void sum_down(formula *f, unsigned form, const sbi_slab *s) {
    for (int64_t first = 0; first < s->lines; first += LINES_AT_ONCE) {
        const int64_t end = sbi_min(first + LINES_AT_ONCE, s->lines);
        const bool fresh = first == 0 && !s->continues;
        int64_t at = 0;
        for (; at + SUM_LANES <= s->length; at += SUM_LANES) {
            add_columns(f, form, s, first, end, at, SUM_VECTORS, fresh);
        }
        for (; at < s->length; at += LANES) {
            add_columns(f, form, s, first, end, at, 1, fresh);
        }
    }
}

INLINE void map(formula *f, unsigned form, const sbi_slab *s) {
    for (int64_t line = 0; line < s->lines; line++) {
        operands o = start_line(form, s, line);
        int64_t at = 0;
        for (; at + SUM_LANES <= s->length; at += SUM_LANES) {
            fetch(form, s, line, at);
            UNROLL
            for (int v = 0; v < SUM_VECTORS; v++) {
                apply(f, form | WRITES_OUT, &o, s, line, at + v * LANES, LANES);
            }
        }
        for (; at < s->length; at += LANES) {
            apply(f, form | WRITES_OUT, &o, s, line, at, lanes_at(s, at));
        }
    }
}

/* `loop` is sum_along, sum_down or map. It gets a copy of the slab, which no store can change. */
#define SLAB_KERNEL(name, loop, f, form)                                                           \
    static void name(const sbi_slab *slab) {                                                       \
        const sbi_slab copy = *slab;                                                               \
        loop(f, form, &copy);                                                                      \
    }

#endif
