/* Reductions along rows. A row shrinks to one vector; LANES such vectors are then transposed, so
 * that the last steps of the tree serve LANES rows at once. */
#include "cpu/kernels/reduce.h"

enum {
    /* Rows that are read at once, from far apart: one core draws more from memory with several
     * streams than with one. Their lanes must fit the registers. */
    WAYS = LANES > 4 ? 4 : 2
};

/* Takes 32 terms, or the first `left` if fewer. An extreme needs no order, so one vector does. */
INLINE void take(sbi_fold fold, vf parts[SUM_VECTORS], const float *x, int64_t left) {
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        vf *part = parts + (fold == SBI_FOLD_SUM ? v : 0);
        if (left >= (v + 1) * LANES) {
            *part = combine(fold, *part, vf_load(x + v * LANES));
        } else if (left > v * LANES) {
            *part = combine(fold, *part, load_terms(fold, x + v * LANES, (int)left - v * LANES));
        }
    }
}

/* Takes `ways` rows, `distance` apart. */
INLINE void take_rows(sbi_fold fold, vf parts[][SUM_VECTORS], const float *x, int64_t n, int ways,
                      int64_t distance) {
    for (; n >= SUM_LANES; n -= SUM_LANES, x += SUM_LANES) {
        UNROLL
        for (int way = 0; way < ways; way++) {
            take(fold, parts[way], x + way * distance, SUM_LANES);
        }
    }
    UNROLL
    for (int way = 0; way < ways; way++) {
        if (n > 0) {
            take(fold, parts[way], x + way * distance, n);
        }
    }
}

/* Shrinks such rows, each into vector `r` of a square. */
INLINE void shrink(sbi_fold fold, vf squares[][LANES], int r, const float *x, int64_t n, int ways,
                   int64_t distance) {
    vf parts[WAYS][SUM_VECTORS];
    UNROLL
    for (int k = 0; k < ways * SUM_VECTORS; k++) {
        parts[k / SUM_VECTORS][k % SUM_VECTORS] = identity(fold);
    }
    take_rows(fold, parts, x, n, ways, distance);
    UNROLL
    for (int way = 0; way < ways; way++) {
        squares[way][r] = fold_tree(fold, parts[way], fold == SBI_FOLD_SUM ? SUM_VECTORS : 1);
    }
}

INLINE vf fold_each(sbi_fold fold, vf square[LANES]) {
    vf_transpose(square);
    return fold_tree(fold, square, LANES);
}

/* These two return how many rows they took. Here a row fits a vector, and the lanes' +0 comes
 * last, to the same effect. */
INLINE int64_t fold_short_rows(sbi_fold fold, float *results, sbi_sequences x) {
    int64_t i = 0;
    for (; i + LANES <= x.count; i += LANES) {
        vf square[LANES];
        UNROLL
        for (int r = 0; r < LANES; r++) {
            square[r] = load_terms(fold, x.data + (i + r) * x.stride, (int)x.n);
        }
        vf_store(results + i, combine(fold, identity(fold), fold_each(fold, square)));
    }
    return i;
}

INLINE int64_t fold_long_rows(sbi_fold fold, float *results, sbi_sequences x) {
    const int64_t share = x.count / (WAYS * LANES) * LANES;
    for (int64_t i = 0; i < share; i += LANES) {
        vf squares[WAYS][LANES];
        for (int r = 0; r < LANES; r++) {
            shrink(fold, squares, r, x.data + (i + r) * x.stride, x.n, WAYS, share * x.stride);
        }
        for (int way = 0; way < WAYS; way++) {
            vf_store(results + way * share + i, fold_each(fold, squares[way]));
        }
    }
    return WAYS * share;
}

INLINE void fold_rows_as(sbi_fold fold, float *results, sbi_sequences x) {
    int64_t i = x.n <= LANES ? fold_short_rows(fold, results, x) : fold_long_rows(fold, results, x);
    for (; i < x.count; i += LANES) {
        vf square[1][LANES] = {0};
        for (int r = 0; r < lanes_for(x.count - i); r++) {
            shrink(fold, square, r, x.data + (i + r) * x.stride, x.n, 1, 0);
        }
        vf_store(results + i, fold_each(fold, square[0]));
    }
}

static void fold_rows(float *results, sbi_fold fold, sbi_sequences x) {
    WITH_FOLD(fold_rows_as, fold, results, x);
}

INLINE void take_copies(vf parts[SUM_VECTORS], float x, int64_t n) {
    for (; n >= SUM_LANES; n -= SUM_LANES) {
        UNROLL
        for (int v = 0; v < SUM_VECTORS; v++) {
            parts[v] += vf_splat(x);
        }
    }
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        parts[v] += vf_select(vm_first((int)n - v * LANES), vf_splat(x), vf_splat(0));
    }
}

/* For `ways` rows from row i, `share` rows apart. */
INLINE void add_run(float *lanes, sbi_sequences x, bool repeated, int turn, int64_t i, int ways,
                    int64_t share) {
    vf parts[WAYS][SUM_VECTORS];
    UNROLL
    for (int k = 0; k < ways * SUM_VECTORS; k++) {
        const float *own =
            lanes + (i + k / SUM_VECTORS * share) * 2 * SUM_LANES + k % SUM_VECTORS * LANES;
        parts[k / SUM_VECTORS][k % SUM_VECTORS] = turn < 0 ? vf_splat(0) : vf_load(own + turn);
    }
    if (repeated) {
        take_copies(parts[0], x.data[i * x.stride], x.n);
    } else {
        take_rows(SBI_FOLD_SUM, parts, x.data + i * x.stride, x.n, ways, share * x.stride);
    }
    UNROLL
    for (int k = 0; k < ways * SUM_VECTORS; k++) {
        float *own =
            lanes + (i + k / SUM_VECTORS * share) * 2 * SUM_LANES + k % SUM_VECTORS * LANES;
        vf_store(own, parts[k / SUM_VECTORS][k % SUM_VECTORS]);
        vf_store(own + SUM_LANES, parts[k / SUM_VECTORS][k % SUM_VECTORS]);
    }
}

static void add_runs(float *lanes, sbi_sequences x, bool repeated, int turn) {
    const int64_t share = repeated ? 0 : x.count / WAYS;
    for (int64_t i = 0; i < share; i++) {
        add_run(lanes, x, false, turn, i, WAYS, share);
    }
    for (int64_t i = WAYS * share; i < x.count; i++) {
        add_run(lanes, x, repeated, turn, i, 1, 0);
    }
}

/* Every row holds its extreme, so lanes past the end never come first. */
static void find_in_rows(int32_t *places, const float *extremes, sbi_sequences x) {
    for (int64_t i = 0; i < x.count; i++) {
        const float *row = x.data + i * x.stride;
        const vf extreme = vf_splat(extremes[i]);
        int j = 0;
        while (j + LANES < x.n && !vm_bits(is_extreme(vf_load(row + j), extreme))) {
            j += LANES;
        }
        places[i] =
            j + __builtin_ctz(vm_bits(is_extreme(vf_load_n(row + j, lanes_for(x.n - j)), extreme)));
    }
}

INLINE void store_square(float *to, const float *a, const float *b, bool repeated, int lanes) {
    const vf d = vf_load_n(a, lanes) - (repeated ? vf_splat(*b) : vf_load_n(b, lanes));
    vf_store(to, d * d);
}

INLINE void square_row(float *to, const float *a, const float *b, bool repeated, int64_t n) {
    int64_t j = 0;
    for (; j + LANES <= n; j += LANES) {
        store_square(to + j, a + j, repeated ? b : b + j, repeated, LANES);
    }
    if (j < n) {
        store_square(to + j, a + j, repeated ? b : b + j, repeated, (int)(n - j));
    }
}

static void squares(float *to, sbi_matrix a, sbi_matrix b, int64_t m, int64_t n) {
    for (int64_t i = 0; i < m; i++) {
        if (b.column == 0) {
            square_row(to + i * n, a.data + i * a.row, b.data + i * b.row, true, n);
        } else {
            square_row(to + i * n, a.data + i * a.row, b.data + i * b.row, false, n);
        }
    }
}

static void finish(float *results, int64_t count, const float *divisor, bool root) {
    for (int64_t i = 0; i < count; i += LANES) {
        vf x = vf_load(results + i);
        if (divisor) {
            x /= vf_splat(*divisor);
        }
        vf_store(results + i, vf_canonical(root ? vf_sqrt(x) : x));
    }
}

const struct sbi_reduce_kernels KERNEL(reduce_kernels) = {
    .fold_rows = fold_rows,
    .fold_columns = KERNEL(fold_columns),
    .add_runs = add_runs,
    .fold_integers = KERNEL(fold_integers),
    .find_in_rows = find_in_rows,
    .find_in_columns = KERNEL(find_in_columns),
    .squares = squares,
    .finish = finish,
    .cumsum_line = KERNEL(cumsum_line),
    .cumsum_rows = KERNEL(cumsum_rows),
    .cumsum_columns = KERNEL(cumsum_columns),
    .least_keys = KERNEL(least_keys),
    .collect = KERNEL(collect),
    .rank = KERNEL(rank),
};
