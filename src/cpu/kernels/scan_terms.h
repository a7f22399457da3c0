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
    cursor row;
    vu bad;
    unsigned lines;
} reader;

/* Reading prefetches the first half of the next block. */
INLINE void read_line(const sbi_scan_block *b, sbi_scan_kind kind, region where, const constants *c,
                      reader *r, int64_t j, spot to, prefetcher *p) {
    uint32_t cuts = 0, visible = 0;
    UNROLL
    for (int at = 0; at < LINE; at += LANES) {
        const int lanes = where == ANY ? (int)sbi_min(LANES, b->columns - j - at) : LANES;
        if (lanes > 0) {
            const terms t = read_terms(b, kind, where, c, &r->row, j + at, lanes, &r->bad);
            UNROLL
            for (int x = 0; x < term_count(kind); x++) {
                vf_store(to.terms + x * TERM_PLANE + at, t.x[x]);
            }
            cuts |= vm_bits(t.cut) << at;
            cuts |= kind == SBI_SCAN_RETRACE ? vm_bits(t.stop) << (STOP_SHIFT + at) : 0;
            visible |= vm_bits(t.visible) << at;
        }
    }
    to.flags[0] = cuts;
    if (where == ANY) {
        to.flags[FLAG_PLANE] = visible;
    }
    if (++r->lines % (2 * DOSE / LINE) == 0) {
        prefetch_dose(b, p);
    }
}

/* `early` is the region of the lines that hold no last step. */
INLINE void read_row(const sbi_scan_block *b, sbi_scan_kind kind, region early, const constants *c,
                     reader *r, spot to, prefetcher *p) {
    const int64_t early_end = b->masked ? 0 : b->early_columns / LINE * LINE;
    const int64_t whole_end = b->masked || sbi_scan_is_seeded(kind) ? 0 : b->columns / LINE * LINE;
    int64_t j = 0;
    for (; j < early_end; j += LINE, to = moved(to, 1, 0)) {
        read_line(b, kind, early, c, r, j, to, p);
    }
    for (; j < whole_end; j += LINE, to = moved(to, 1, 0)) {
        read_line(b, kind, WHOLE, c, r, j, to, p);
    }
    for (; j < b->columns; j += LINE, to = moved(to, 1, 0)) {
        read_line(b, kind, ANY, c, r, j, to, p);
    }
}

/* For a lane past the last environment. */
static void clear_row(spot to, int64_t tiles, int planes) {
    for (int64_t n = 0; n < tiles; n++, to = moved(to, 1, 0)) {
        for (int x = 0; x < planes; x++) {
            memset(to.terms + x * TERM_PLANE, 0, sizeof(float[LINE]));
        }
        to.flags[0] = to.flags[FLAG_PLANE] = 0;
    }
}

/* Returns bits if a flag or an action is bad. */
INLINE vu read_block(const sbi_scan_block *shared, sbi_scan_kind kind, region early,
                     prefetcher *progress) {
    const sbi_scan_block *b = shared;
    const constants c = find_constants(b);
    const int64_t across = sbi_ceil_div(b->columns, LINE);
    reader r = {cursor_at(b, 0)};
    prefetcher *p = progress;
    spot group = {b->terms, b->flags};
    for (int64_t i = 0; i < b->rows; i += LANES, group = moved(group, across, 0)) {
        const int64_t rows = sbi_min(LANES, b->rows - i);
        if (b->columns == LINE && !b->masked) { /* spared read_row's loops */
            for (int64_t k = 0; k < rows; k++, next_row(b, &r.row)) {
                read_line(b, kind, WHOLE, &c, &r, 0, moved(group, 0, k), p);
            }
        } else {
            for (int64_t k = 0; k < rows; k++, next_row(b, &r.row)) {
                read_row(b, kind, early, &c, &r, moved(group, 0, k), p);
            }
        }
        for (int64_t k = rows; k < LANES; k++) {
            clear_row(moved(group, 0, k), across, term_count(kind));
        }
    }
    return r.bad;
}

#endif
