/* A time-major scan, whose rows already have an environment in each lane, takes one pass. */
#ifndef SBI_CPU_KERNELS_SCAN_TIME_MAJOR_H
#define SBI_CPU_KERNELS_SCAN_TIME_MAJOR_H

#include "cpu/kernels/scan_prefetch.h"
#include "cpu/kernels/scan_steps.h"

typedef struct step_row {
    cursor inputs;
    float *out[2];
} step_row;

INLINE step_row nth_step(const sbi_scan_block *b, sbi_scan_kind kind, int64_t n) {
    const int64_t i = sbi_scan_is_forward(kind) ? n : b->rows - 1 - n;
    step_row row = {cursor_at(b, i)};
    UNROLL
    for (int x = 0; x < sbi_scan_outputs(kind); x++) {
        row.out[x] = b->out[x].data + i * b->out[x].stride;
    }
    return row;
}

/* One step of the environments from column j. */
INLINE void run_vector(const sbi_scan_block *b, sbi_scan_kind kind, region where,
                       const constants *c, const step_row *row, int64_t j, carry *s, vu *bad) {
    const int lanes = where == ANY ? (int)sbi_min(LANES, b->columns - j) : LANES;
    const terms t = read_terms(b, kind, where, c, &row->inputs, j, lanes, bad);
    vf out[2];
    take_step(kind, where, c, &t, s, out);
    UNROLL
    for (int x = 0; x < sbi_scan_outputs(kind); x++) {
        if (lanes == LANES) {
            store_result(row->out[x] + j, vf_canonical(out[x]), STREAMS && b->bypass_cache);
        } else {
            vf_store_part(row->out[x] + j, vf_canonical(out[x]), lanes);
        }
    }
}

/* One step of the environments from `first` to `end`. */
INLINE void run_across(const sbi_scan_block *b, sbi_scan_kind kind, region where,
                       const constants *c, const step_row *row, int64_t first, int64_t end,
                       prefetcher *p, vu *bad) {
    for (int64_t j = first; j < end; j += LANES) {
        carry s = load_carry(b, kind, j);
        run_vector(b, kind, where, c, row, j, &s, bad);
        store_carry(kind, &s);
        if (j % DOSE == 0) {
            prefetch_dose(b, p);
        }
    }
}

/* Every step of the environments from column j. */
INLINE void run_down(const sbi_scan_block *b, sbi_scan_kind kind, region where, const constants *c,
                     int64_t j, vu *bad) {
    carry s = load_carry(b, kind, j);
    for (int64_t n = 0; n < b->rows; n++) {
        const step_row row = nth_step(b, kind, n);
        run_vector(b, kind, where, c, &row, j, &s, bad);
    }
    store_carry(kind, &s);
}

/* Returns bits if a flag or an action is bad. */
INLINE vu run_time_major(const sbi_scan_block *shared, sbi_scan_kind kind, prefetcher *p) {
    const sbi_scan_block own = *shared, *b = &own; /* which no store can alias */
    const constants c = find_constants(b);
    const int64_t whole_end = b->masked ? 0 : b->columns / LANES * LANES;
    vu bad = vu_splat(0);
    if (b->columns <= 2 * LANES) { /* too few chains to hide a carry's trip through memory */
        for (int64_t j = 0; j < b->columns; j += LANES) {
            if (j < whole_end) {
                run_down(b, kind, WHOLE, &c, j, &bad);
            } else {
                run_down(b, kind, ANY, &c, j, &bad);
            }
        }
        return bad;
    }
    const bool inner =
        sbi_scan_is_seeded(kind) || (!b->has_truncations && b->early_columns >= whole_end);
    for (int64_t n = 0; n < b->rows; n++) {
        const step_row row = nth_step(b, kind, n);
        if (inner) {
            run_across(b, kind, INNER, &c, &row, 0, whole_end, p, &bad);
        } else {
            run_across(b, kind, WHOLE, &c, &row, 0, whole_end, p, &bad);
        }
        run_across(b, kind, ANY, &c, &row, whole_end, b->columns, p, &bad);
    }
    return bad;
}

#endif
