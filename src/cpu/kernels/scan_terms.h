/* The first half of an environment-major scan: reading a block as its memory lies, and leaving its
 * terms in tiles of LANES environments and a cache line of steps. */
#ifndef SBI_CPU_KERNELS_SCAN_TERMS_H
#define SBI_CPU_KERNELS_SCAN_TERMS_H

#include "cpu/kernels/scan_prefetch.h"
#include "cpu/kernels/scan_steps.h"

enum {
    PITCH = SBI_SCAN_PITCH,
    TERM_PLANE = LANES * PITCH,
    FLAG_PLANE = SBI_SCAN_ROW / LINE * LANES,
    STOP_SHIFT = 16
};

/* A row of a tile. All the tiles lie side by side, in a plane for each term. The row's flags are
 * the bits of a word, `cut` low and `stop` high, with `visible` in a second plane. Loaded as a
 * vector, a tile's words are transposed for free. */
typedef struct spot {
    float *terms;
    uint32_t *flags;
} spot;

INLINE spot moved(spot s, int64_t tiles, int64_t rows) {
    return (spot){s.terms + tiles * LINE + rows * PITCH, s.flags + tiles * LANES + rows};
}

typedef struct reader {
    vu bad;
    cursor row;
    unsigned lines; /* counted for the pace of prefetching */
} reader;

/* Stores the terms of the vector that is `at` into a line, and adds its flags to `words`. */
INLINE void read_vector(const sbi_scan_block *b, sbi_scan_kind kind, region where,
                        const constants *c, reader *r, int64_t j, int at, spot to,
                        uint32_t words[2]) {
    const int lanes = where == ANY ? (int)sbi_min(LANES, b->columns - j - at) : LANES;
    const terms t = read_terms(b, kind, where, c, &r->row, j + at, lanes, &r->bad);
    UNROLL
    for (int x = 0; x < term_count(kind); x++) {
        vf_store(to.terms + x * TERM_PLANE + at, t.x[x]);
    }
    words[0] |= vm_bits(t.cut) << at;
    words[0] |= kind == SBI_SCAN_RETRACE ? vm_bits(t.stop) << (STOP_SHIFT + at) : 0;
    words[1] |= vm_bits(t.visible) << at;
}

INLINE void read_line(const sbi_scan_block *b, sbi_scan_kind kind, region where, const constants *c,
                      reader *r, int64_t j, spot to, prefetcher *p) {
    uint32_t words[2] = {0};
    if (where == ANY) {
        const int count = (int)sbi_min(LINE, b->columns - j);
#pragma GCC unroll 1
        for (int at = 0; at < count; at += LANES) {
            read_vector(b, kind, ANY, c, r, j, at, to, words);
        }
        to.flags[FLAG_PLANE] = words[1];
    } else {
        UNROLL
        for (int at = 0; at < LINE; at += LANES) {
            read_vector(b, kind, where, c, r, j, at, to, words);
        }
    }
    to.flags[0] = words[0];
    if (++r->lines % (2 * DOSE / LINE) == 0) {
        prefetch_dose(b, p);
    }
}

/* Where each region ends along a row, in whole lines. */
typedef struct ends {
    int64_t inner, early, whole;
} ends;

INLINE void read_row(const sbi_scan_block *b, sbi_scan_kind kind, const constants *c, ends end,
                     reader *r, spot to, prefetcher *p) {
    int64_t j = 0;
    for (; j < end.inner; j += LINE, to = moved(to, 1, 0)) {
        read_line(b, kind, INNER, c, r, j, to, p);
    }
    if (!sbi_scan_is_seeded(kind)) { /* a seeded kind's whole lines are all inner */
        for (; j < end.early; j += LINE, to = moved(to, 1, 0)) {
            read_line(b, kind, EARLY, c, r, j, to, p);
        }
        if (j < end.whole) { /* the last line */
            read_line(b, kind, WHOLE, c, r, j, to, p);
            return;
        }
    }
    for (; j < b->columns; j += LINE, to = moved(to, 1, 0)) {
        read_line(b, kind, ANY, c, r, j, to, p);
    }
}

/* For the lanes past the last environment. */
static __attribute__((noinline)) void clear_rows(spot first, int64_t rows, int64_t across,
                                                 int planes) {
    for (int64_t k = 0; k < rows; k++) {
        const spot to = moved(first, 0, k);
        for (int x = 0; x < planes; x++) {
            memset(to.terms + x * TERM_PLANE, 0, (size_t)across * sizeof(float[LINE]));
        }
        for (int64_t n = 0; n < across; n++) {
            to.flags[n * LANES] = to.flags[FLAG_PLANE + n * LANES] = 0;
        }
    }
}

/* From row i - 1 to row i, where a group of LANES rows is `across` tiles wide. */
INLINE spot next_spot(spot s, int64_t i, int64_t across) {
    return (i & (LANES - 1)) != 0 ? moved(s, 0, 1) : moved(s, across, 1 - LANES);
}

/* Returns bits if a flag or an action is bad. It prefetches the first half of the next block. */
INLINE vu read_block(const sbi_scan_block *b, sbi_scan_kind kind, prefetcher *p) {
    const constants c = find_constants(b);
    const int64_t rows = b->rows, across = sbi_ceil_div(b->columns, LINE);
    const int64_t early = b->masked ? 0 : b->early_columns / LINE * LINE;
    const bool truncates = b->has_truncations && !sbi_scan_is_seeded(kind);
    const ends end = {truncates ? 0 : early, early, b->masked ? 0 : b->columns / LINE * LINE};
    reader r = {.row = cursor_at(b, 0)};
    spot to = {b->terms, b->flags};
    int64_t i = 0;
    if (b->columns == LINE && !b->masked) { /* spared read_row's loops */
        for (; i < rows && truncates; to = next_spot(to, ++i, 1), next_row(b, &r.row)) {
            read_line(b, kind, WHOLE, &c, &r, 0, to, p);
        }
        for (; i < rows; to = next_spot(to, ++i, 1), next_row(b, &r.row)) {
            read_line(b, kind, UNTRUNCATED, &c, &r, 0, to, p);
        }
    }
    for (; i < rows; to = next_spot(to, ++i, across), next_row(b, &r.row)) {
        read_row(b, kind, &c, end, &r, to, p);
    }
    if (rows % LANES != 0) {
        clear_rows(to, LANES - rows % LANES, across, term_count(kind));
    }
    return r.bad;
}

#endif
