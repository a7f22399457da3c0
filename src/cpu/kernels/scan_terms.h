/* The first half of a scan: reading a block row by row, as its memory lies, and forming its terms.
 *
 * Terms are stored as vectors, at [column / LANES][row]. A vector's flags are the bits of a word at
 * the same index: `linked` low and `follows` high, and `skip` in a second array. Loaded as a
 * vector, those words are transposed for free.
 *
 * `whole` is a constant: every lane is live and no step is masked. */
#ifndef SBI_CPU_KERNELS_SCAN_TERMS_H
#define SBI_CPU_KERNELS_SCAN_TERMS_H

#include "cpu/kernels/recurrences.h"

enum {
    FOLLOWS_SHIFT = 16,
    SKIP_WORDS = SBI_SCAN_TERM / 2,
    SLICE = 256, /* elements that are read between two pieces of serial work */
    AHEAD = 768  /* how far before that they are prefetched */
};

/* From one column of vectors to the next. Squares are whole, and the extra vector spreads the
 * columns over the cache's sets. */
INLINE int64_t column_stride(const sbi_scan_block *b) {
    return (b->time_major ? b->rows : sbi_round_up(b->rows, LANES)) + 1;
}

/* Which lanes are set. Leaves bits in `bad` unless each is 0 or 1. */
INLINE vm read_flag(vf flag, vu *bad) {
    *bad |= vf_to_bits(vf_fma(flag, flag, -flag));
    return vf_differs(flag, vf_splat(0));
}

/* Anything but a whole number in [0, count) gives a lane that is not +0. */
INLINE vf action_error(vf action, float count) {
    const vf nearest = (action + vf_splat(0x1p23f)) - vf_splat(0x1p23f);
    const vm bad =
        vm_or(vf_differs(action, nearest),
              vm_or(vf_greater(vf_splat(0), action), vf_greater(action, vf_splat(count - 1))));
    return vf_select(bad, vf_splat(1), vf_splat(0));
}

INLINE void form_vector(const sbi_scan_block *b, sbi_scan_kind kind, bool whole, bool inner,
                        const constants *c, const float *const row[], int j, float *to,
                        uint32_t *flags, vu *bad) {
    const int lanes = whole ? LANES : (int)sbi_min(LANES, b->columns - j);
#define LOAD(role) vf_load_n(row[SBI_ROLE_##role] + j, lanes)
    vf terminated = LOAD(TERMINATED), truncated = LOAD(TRUNCATED);
    vf error = sbi_scan_is_retrace(kind) ? action_error(LOAD(ACTIONS), b->actions) : vf_splat(0);
    if (!whole && b->masked) {
        const vm visible = read_flag(LOAD(MASK), bad);
        terminated = vf_select(visible, terminated, vf_splat(0));
        truncated = vf_select(visible, truncated, vf_splat(0));
        error = vf_select(visible, error, vf_splat(0));
        flags[SKIP_WORDS] = ~vm_bits(visible);
    } else if (!whole) {
        flags[SKIP_WORDS] = 0;
    }
    *bad |= vf_to_bits(error);
    inputs in = {LOAD(REWARDS),
                 LOAD(VALUES),
                 LOAD(NEXT_VALUES),
                 LOAD(BOOTSTRAP),
                 LOAD(TARGET),
                 LOAD(BEHAVIOR),
                 .last = vf_differs(LOAD(LAST), vf_splat(0))};
#undef LOAD
    in.terminated = read_flag(terminated, bad);
    in.truncated = inner || sbi_scan_is_seeded(kind) ? in.last : read_flag(truncated, bad);
    const terms t = find_terms(kind, inner, c, &in);
    UNROLL
    for (int i = 0; i < term_count(kind); i++) {
        vf_store(to + i * SBI_SCAN_TERM, t.x[i]);
    }
    *flags = ~(vm_bits(t.cut) | (kind == SBI_SCAN_RETRACE ? vm_bits(t.stop) << FOLLOWS_SHIFT : 0));
}

/* Forming a block's terms, a slice at a time: part of one row, or several short ones. */
typedef struct former {
    const sbi_scan_block *block;
    int i, j; /* the next slice */
    int slice_rows, rows_ahead;
    int64_t ahead, ahead_end; /* the elements that are due to be prefetched */
    vu bad;
} former;

INLINE void next_row(const sbi_scan_block *b, const float *row[]) {
    UNROLL
    for (int role = 0; role <= SBI_ROLE_LAST; role++) {
        row[role] += b->in[role].stride;
    }
}

INLINE void form_slice(former *f, sbi_scan_kind kind) {
    const sbi_scan_block *b = f->block;
    const constants c = find_constants(b);
    const int64_t stride = column_stride(b);
    const int first = f->j, end = (int)sbi_min(first + SLICE, b->columns),
              whole_end = b->masked ? 0 : end / LANES * LANES;
    const int inner_end =
        sbi_scan_is_seeded(kind) ? 0 : (int)sbi_min(whole_end, b->inner_columns / LANES * LANES);
    const int rows = (int)sbi_min(f->slice_rows, b->rows - f->i), later = f->i + f->rows_ahead;
    f->ahead = (later < b->rows ? 0 : b->jump - b->rows * b->stream_stride) +
               later * b->stream_stride + first;
    f->ahead_end = f->ahead + rows * (end - first);

    float *to = b->terms + (first / LANES * stride + f->i) * LANES;
    uint32_t *flags = b->flags + first / LANES * stride + f->i;
    const float *row[SBI_ROLE_LAST + 1];
    UNROLL
    for (int role = 0; role <= SBI_ROLE_LAST; role++) {
        row[role] = b->in[role].data + f->i * b->in[role].stride;
    }
    vu bad = f->bad;
    int i = 0;
    if (whole_end == LANES && b->columns == LANES) { /* a vector a row: spare it the inner loops */
        for (; i + 1 < rows; i++, next_row(b, row)) {
            form_vector(b, kind, true, false, &c, row, 0, to + i * LANES, flags + i, &bad);
        }
    }
    for (;; next_row(b, row)) {
        int64_t at = i;
        int j = first;
        for (; j < inner_end; j += LANES, at += stride) {
            form_vector(b, kind, true, true, &c, row, j, to + at * LANES, flags + at, &bad);
        }
        for (; j < whole_end; j += LANES, at += stride) {
            form_vector(b, kind, true, false, &c, row, j, to + at * LANES, flags + at, &bad);
        }
        for (; j < end; j += LANES, at += stride) {
            form_vector(b, kind, false, false, &c, row, j, to + at * LANES, flags + at, &bad);
        }
        if (++i == rows) {
            break;
        }
    }
    f->bad = bad;
    f->j = end < b->columns ? end : 0;
    f->i += end < b->columns ? 0 : rows;
}

/* A quarter of a slice at a time: processors drop prefetches that come in larger bursts. */
INLINE void prefetch_some(former *f) {
    if (f->ahead < f->ahead_end) {
        for (int x = 0; x < f->block->stream_count; x++) {
            UNROLL
            for (int at = 0; at < SLICE / 4; at += LINE) {
                prefetch_l1(f->block->streams[x], f->ahead + at);
            }
        }
        f->ahead += SLICE / 4;
    }
}

typedef void slice_function(former *f);

/* Forms slices until the next block is as far along as `done` parts of `all`. */
INLINE void keep_pace(former *f, slice_function *form, int done, int all) {
    const sbi_scan_block *b = f->block;
    while (b && (f->i * b->columns + f->j) * all < done * b->rows * b->columns) {
        while (f->ahead < f->ahead_end) {
            prefetch_some(f);
        }
        form(f);
    }
}

#endif
