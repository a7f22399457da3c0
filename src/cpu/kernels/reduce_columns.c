/* Reductions down columns. Each of the contract's 32 lanes is a whole row of accumulators, which
 * takes every 32nd row of x. So x is read along its rows, and no vector is ever shuffled. */
#include "cpu/kernels/reduce.h"

enum {
    STREAM_ROWS = 8, /* rows that join a lane for one load and store of it */
    STRIP = 4        /* vectors side by side, whose chains hide each other's latency */
};

/* Rows on their way into one lane, which is yet unwritten if `fresh`. */
typedef struct batch {
    const float *x;
    int64_t step, rows;
    bool fresh;
} batch;

INLINE void join_strip(sbi_fold fold, float *lane, batch b, int64_t at, int vectors, int lanes) {
    vf totals[STRIP];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        totals[v] = b.fresh ? identity(fold) : vf_load(lane + at + v * LANES);
    }
    for (int64_t r = 0; r < b.rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            totals[v] = combine(fold, totals[v],
                                load_terms(fold, b.x + r * b.step + at + v * LANES, lanes));
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++) {
        vf_store(lane + at + v * LANES, totals[v]);
    }
}

INLINE void join_as(sbi_fold fold, float *lane, batch b, int64_t width) {
    int64_t at = 0;
    for (; at + STRIP * LANES <= width; at += STRIP * LANES) {
        join_strip(fold, lane, b, at, STRIP, LANES);
    }
    for (; at < width; at += LANES) {
        join_strip(fold, lane, b, at, 1, lanes_for(width - at));
    }
}

static void join(sbi_fold fold, float *lane, batch b, int64_t width) {
    WITH_FOLD(join_as, fold, lane, b, width);
}

/* Leaves the 32 lanes of more than 32 rows. Where the rows have no gaps, 32 of them are one long
 * row, and so are the lanes: that fills the vectors however narrow x is. */
static sbi_sequences fill_lanes(sbi_fold fold, sbi_sequences x, float *lanes) {
    const bool dense = x.stride == x.count;
    const int64_t pitch = dense ? x.count : sbi_round_up(x.count, LANES),
                  step = SUM_LANES * x.stride;
    for (int64_t top = 0; top < x.n; top += SUM_LANES * STREAM_ROWS) {
        const int64_t rows = sbi_min(x.n - top, SUM_LANES * STREAM_ROWS);
        const int64_t whole = rows / SUM_LANES, extra = rows % SUM_LANES;
        const float *from = x.data + top * x.stride;
        if (dense && whole > 0) {
            join(fold, lanes, (batch){from, step, whole, top == 0}, step);
        }
        if (dense && extra > 0) {
            join(fold, lanes, (batch){from + whole * step, step, 1, false}, extra * x.count);
        }
        for (int64_t j = 0; !dense && j < sbi_min(rows, SUM_LANES); j++) {
            join(fold, lanes + j * pitch,
                 (batch){from + j * x.stride, step, whole + (j < extra), top == 0}, x.count);
        }
    }
    return (sbi_sequences){lanes, pitch, x.count, SUM_LANES};
}

INLINE vf load_lane(sbi_fold fold, sbi_sequences x, int j, int64_t at, int lanes) {
    return j < x.n ? vf_load_n(x.data + j * x.stride + at, lanes) : identity(fold);
}

/* The tree over at most 8 * depth rows. A sum's +0 comes last, to the same effect. */
INLINE vf fold_vector(sbi_fold fold, sbi_sequences x, int depth, int64_t at, int lanes) {
    vf eight[8];
    UNROLL
    for (int j = 0; j < 8; j++) {
        vf four[4];
        UNROLL
        for (int k = 0; k < depth; k++) {
            four[k] = load_lane(fold, x, j + 8 * k, at, lanes);
        }
        eight[j] = fold_tree(fold, four, depth);
    }
    return combine(fold, identity(fold), fold_tree(fold, eight, 8));
}

INLINE void fold_lanes(sbi_fold fold, float *results, sbi_sequences x) {
    int64_t at = 0;
    for (; x.n <= 8 && at + LANES <= x.count; at += LANES) {
        vf_store(results + at, fold_vector(fold, x, 1, at, LANES));
    }
    for (; x.n <= 16 && at + LANES <= x.count; at += LANES) {
        vf_store(results + at, fold_vector(fold, x, 2, at, LANES));
    }
    for (; at + LANES <= x.count; at += LANES) {
        vf_store(results + at, fold_vector(fold, x, 4, at, LANES));
    }
    if (at < x.count) {
        float rest[SUM_LANES * LANES];
        for (int j = 0; j < x.n; j++) {
            vf_store(rest + j * LANES, load_lane(fold, x, j, at, (int)(x.count - at)));
        }
        vf_store(results + at,
                 fold_vector(fold, (sbi_sequences){rest, LANES, LANES, x.n}, 4, 0, LANES));
    }
}

void KERNEL(fold_columns)(float *results, sbi_fold fold, sbi_sequences x, float *lanes) {
    if (x.n > SUM_LANES) {
        x = fill_lanes(fold, x, lanes);
    }
    WITH_FOLD(fold_lanes, fold, results, x);
}

INLINE void mark(int32_t *places, const float *extremes, const float *row, vu j, int lanes) {
    const vm found = is_extreme(vf_load_n(row, lanes), vf_load(extremes));
    const vu marked = vu_select(found, j, vu_load((const uint32_t *)places));
    memcpy(places, &marked, sizeof marked);
}

/* From the last row up, so that the first find stays. */
void KERNEL(find_in_columns)(int32_t *places, const float *extremes, sbi_sequences x) {
    memset(places, 0, (size_t)sbi_round_up(x.count, LANES) * sizeof *places);
    for (int64_t j = x.n - 1; j >= 0; j--) {
        const float *row = x.data + j * x.stride;
        int64_t at = 0;
        for (; at + LANES <= x.count; at += LANES) {
            mark(places + at, extremes + at, row + at, vu_splat((uint32_t)j), LANES);
        }
        if (at < x.count) {
            mark(places + at, extremes + at, row + at, vu_splat((uint32_t)j), (int)(x.count - at));
        }
    }
}
