/* Turning a formula of vectors into kernels over slabs; see cpu/slab.h. */
#ifndef SBI_CPU_KERNELS_SLAB_H
#define SBI_CPU_KERNELS_SLAB_H

#include "cpu/kernels/formula.h"

INLINE int lanes_at(const sbi_slab *s, int64_t at) {
    return (int)sbi_min(LANES, s->length - at);
}

INLINE int sums_of(unsigned form) {
    return form & TWO_SUMS ? 2 : 1;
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
    vf rest[2][SUM_VECTORS];
    int count = 0;
    for (; at < s->length; count++, at += LANES) {
        const int lanes = lanes_at(s, at);
        const results r = apply(f, form, o, s, line, at, lanes);
        for (int k = 0; k < sums_of(form); k++) {
            rest[k][count] = vf_select(vm_first(lanes), r.terms[k], vf_splat(0));
        }
    }
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        for (int k = 0; k < sums_of(form) && v < count; k++) {
            sums[k].part[v] += rest[k][v];
        }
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

/* Adds lines [first, end) to the sums of `vectors` vectors of columns. */
INLINE void add_columns(formula *f, unsigned form, const sbi_slab *s, int64_t first, int64_t end,
                        int64_t at, int vectors) {
    lane_sums sums[2];
    lane_sums_zero(&sums[0]);
    lane_sums_zero(&sums[1]);
    UNROLL
    for (int i = 0; i < sums_of(form) * vectors; i++) {
        if (first > 0) {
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
    for (int i = 0; i < sums_of(form) * vectors; i++) {
        vf_store(s->sums[i / vectors] + at + i % vectors * LANES,
                 sums[i / vectors].part[i % vectors]);
    }
}

/* The whole sums of a vector of columns, where each line is a lane. Adding +0 last does what adding
 * it to each lane first would. */
INLINE void fold_columns(formula *f, unsigned form, const sbi_slab *s, int64_t at, int lanes) {
    vf terms[2][SUM_LANES];
    int64_t line = 0;
    do {
        operands o = start_line(form, s, line);
        const results r = apply(f, form, &o, s, line, at, lanes);
        for (int k = 0; k < sums_of(form); k++) {
            terms[k][line] = r.terms[k];
        }
    } while (++line < s->lines);
    for (int k = 0; k < sums_of(form); k++) {
        UNROLL
        for (int width = SUM_LANES / 2; width > 0; width /= 2) {
            for (int j = 0; j < width && j + width < line; j++) {
                terms[k][j] += terms[k][j + width];
            }
        }
        vf_store_n(s->sums[k] + at, terms[k][0] + vf_splat(0), lanes);
    }
}

INLINE void sum_down(formula *f, unsigned form, const sbi_slab *s) {
    for (int64_t at = 0; s->folds && at < s->length; at += LANES) {
        fold_columns(f, form, s, at, lanes_at(s, at));
    }
    for (int64_t first = 0; !s->folds && first < s->lines; first += SBI_LINES_AT_ONCE) {
        const int64_t end = sbi_min(first + SBI_LINES_AT_ONCE, s->lines);
        int64_t at = 0;
        for (; at + SUM_LANES <= s->length; at += SUM_LANES) {
            add_columns(f, form, s, first, end, at, SUM_VECTORS);
        }
        for (; at < s->length; at += LANES) {
            add_columns(f, form, s, first, end, at, 1);
        }
    }
}

/* Partial stores are slow, so a line ends with a whole vector that overlaps the one before. That is
 * formed first, since `out` may be x. */
INLINE void map(formula *f, unsigned form, const sbi_slab *s) {
    const int lanes = lanes_at(s, 0);
    const int64_t last = s->length - lanes;
    for (int64_t line = 0; line < s->lines; line++) {
        operands o = start_line(form, s, line);
        const bool ragged = s->length % LANES != 0;
        results end = {0};
        if (ragged) {
            end = apply(f, form, &o, s, line, last, lanes);
        }
        int64_t at = 0;
        for (; at + SUM_LANES <= s->length; at += SUM_LANES) {
            fetch(form, s, line, at);
            UNROLL
            for (int v = 0; v < SUM_VECTORS; v++) {
                apply(f, form | WRITES_OUT, &o, s, line, at + v * LANES, LANES);
            }
        }
        for (; at + LANES <= s->length; at += LANES) {
            apply(f, form | WRITES_OUT, &o, s, line, at, LANES);
        }
        if (ragged) {
            vf_store_n(s->out.data + line * s->out.stride + last, end.out, lanes);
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
