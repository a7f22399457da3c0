/* Reductions along rows. A row shrinks to one vector; LANES such vectors are then transposed, so
 * that the last steps of the tree serve LANES rows at once. */
#include "cpu/kernels/reduce.h"

INLINE vf shrink(sbi_fold fold, const float *x, int64_t n) {
    vf parts[SUM_VECTORS];
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        parts[v] = identity(fold);
    }
    for (; n >= SUM_LANES; n -= SUM_LANES, x += SUM_LANES) {
        UNROLL
        for (int v = 0; v < SUM_VECTORS; v++) {
            parts[v] = combine(fold, parts[v], vf_load(x + v * LANES));
        }
    }
    UNROLL
    for (int v = 0; v < SUM_VECTORS; v++) {
        if (n > v * LANES) {
            parts[v] =
                combine(fold, parts[v], load_terms(fold, x + v * LANES, lanes_for(n - v * LANES)));
        }
    }
    return fold_tree(fold, parts, SUM_VECTORS);
}

INLINE vf fold_each(sbi_fold fold, vf square[LANES]) {
    vf_transpose(square);
    return fold_tree(fold, square, LANES);
}

INLINE void fold_rows_as(sbi_fold fold, float *results, sbi_sequences x) {
    int64_t i = 0;
    /* Rows that fit a vector. The lanes' +0 comes last, and has the same effect there. */
    for (; x.n <= LANES && i + LANES <= x.count; i += LANES) {
        vf square[LANES];
        UNROLL
        for (int r = 0; r < LANES; r++) {
            square[r] = load_terms(fold, x.data + (i + r) * x.stride, (int)x.n);
        }
        vf_store(results + i, combine(fold, identity(fold), fold_each(fold, square)));
    }
    for (; i < x.count; i += LANES) {
        vf square[LANES];
        for (int r = 0; r < LANES; r++) {
            square[r] =
                i + r < x.count ? shrink(fold, x.data + (i + r) * x.stride, x.n) : identity(fold);
        }
        vf_store(results + i, fold_each(fold, square));
    }
}

static void fold_rows(float *results, sbi_fold fold, sbi_sequences x) {
    WITH_FOLD(fold_rows_as, fold, results, x);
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
    .find_in_rows = find_in_rows,
    .find_in_columns = KERNEL(find_in_columns),
    .squares = squares,
    .finish = finish,
    .cumsum_rows = KERNEL(cumsum_rows),
    .cumsum_columns = KERNEL(cumsum_columns),
    .least_keys = KERNEL(least_keys),
    .collect = KERNEL(collect),
    .rank = KERNEL(rank),
};
