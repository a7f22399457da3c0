/* Compensated running sums, with a sequence in each lane. */
#include "cpu/kernels/reduce.h"

typedef struct running {
    vf sum, error;
} running;

/* What t = s + x lost. */
INLINE vf error_of(vf s, vf x, vf t) {
    const vf b = t - s;
    return (s - (t - b)) + (x - b);
}

INLINE vf corrected(vf sum, vf error) {
    return vf_canonical(vf_select(vf_greater(vf_splat(INFINITY), vf_abs(error)), sum + error, sum));
}

INLINE vf advance(running *r, vf x) {
    const vf t = r->sum + x;
    r->error += error_of(r->sum, x, t);
    r->sum = t;
    return corrected(t, r->error);
}

/* LANES steps of the rows, from `first`. Going backwards, the last has the lowest address. */
INLINE void sum_tile(running *r, sbi_matrix out, sbi_matrix x, bool backwards, int64_t first,
                     int rows) {
    const int64_t lowest = backwards ? 1 - first - LANES : first;
    vf square[LANES];
    vf_load_square(square, x.data + lowest, x.row, rows, LANES);
    UNROLL
    for (int step = 0; step < LANES; step++) {
        const int j = backwards ? LANES - 1 - step : step;
        square[j] = advance(r, square[j]);
    }
    vf_transpose(square);
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (i < rows) {
            vf_store(out.data + i * out.row + lowest, square[i]);
        }
    }
}

/* The last steps, fewer than LANES. Some CPUs store part of a vector more slowly than this. */
static void sum_rest(running r, sbi_matrix out, sbi_matrix x, int rows, int steps) {
    const int lowest = x.column < 0 ? 1 - steps : 0;
    vf square[LANES];
    vf_load_square(square, x.data + lowest, x.row, rows, steps);
    for (int step = 0; step < steps; step++) {
        float sums[LANES];
        vf_store(sums, advance(&r, square[step * x.column - lowest]));
        for (int i = 0; i < rows; i++) {
            *sbi_matrix_at(out, i, step).data = sums[i];
        }
    }
}

INLINE void sum_rows(sbi_matrix out, sbi_matrix x, bool backwards, int rows, int64_t n) {
    running r = {vf_splat(0), vf_splat(0)};
    int64_t first = 0;
    for (; first + LANES <= n; first += LANES) {
        sum_tile(&r, out, x, backwards, first, rows);
    }
    if (first < n) {
        sum_rest(r, sbi_matrix_at(out, 0, first), sbi_matrix_at(x, 0, first), rows,
                 (int)(n - first));
    }
}

void KERNEL(cumsum_rows)(sbi_matrix out, sbi_matrix x, int64_t m, int64_t n) {
    for (int64_t i = 0; i < m; i += LANES) {
        if (x.column < 0) {
            sum_rows(sbi_matrix_at(out, i, 0), sbi_matrix_at(x, i, 0), true, lanes_for(m - i), n);
        } else {
            sum_rows(sbi_matrix_at(out, i, 0), sbi_matrix_at(x, i, 0), false, lanes_for(m - i), n);
        }
    }
}

/* Only the two chains are scalar, and they run side by side: the errors' chain a block behind. */
void KERNEL(cumsum_line)(sbi_matrix out, sbi_matrix x, int64_t n) {
    enum {
        BLOCK = 128
    };
    /* sums[b][0] is the sum before block b. */
    float terms[BLOCK] = {0}, sums[2][BLOCK + 1] = {0}, errors[BLOCK] = {0}, sum = 0, error = 0;
    for (int64_t first = 0; first < n + BLOCK; first += BLOCK) {
        float *now = sums[first / BLOCK % 2];
        const float *before = sums[1 - first / BLOCK % 2];
        const int64_t count = sbi_min(BLOCK, n - first),
                      earlier = sbi_min(BLOCK, sbi_min(first, n - first + BLOCK));
        now[0] = sum;
        for (int64_t j = 0; j < sbi_max(count, earlier); j++) {
            terms[j] = j < count ? x.data[(first + j) * x.column] : 0;
            now[j + 1] = sum += terms[j];
            errors[j] = error += errors[j];
        }
        float results[BLOCK];
        for (int64_t j = 0; j < sbi_max(count, earlier); j += LANES) {
            vf_store(results + j, corrected(vf_load(before + j + 1), vf_load(errors + j)));
            vf_store(errors + j,
                     error_of(vf_load(now + j), vf_load(terms + j), vf_load(now + j + 1)));
        }
        for (int64_t j = 0; j < earlier; j++) {
            out.data[(first - BLOCK + j) * out.column] = results[j];
        }
    }
}

/* `state` holds a vector of sums and then one of errors. */
INLINE void sum_vector(float *out, const float *x, float *state, int lanes) {
    running r = {vf_load(state), vf_load(state + LANES)};
    vf_store_n(out, advance(&r, vf_load_n(x, lanes)), lanes);
    vf_store(state, r.sum);
    vf_store(state + LANES, r.error);
}

void KERNEL(cumsum_columns)(sbi_matrix out, sbi_matrix x, int64_t m, int64_t n, float *state) {
    memset(state, 0, 2 * (size_t)sbi_round_up(m, LANES) * sizeof *state);
    for (int64_t j = 0; j < n; j++) {
        float *to = out.data + j * out.column;
        const float *from = x.data + j * x.column;
        int64_t i = 0;
        for (; i + LANES <= m; i += LANES) {
            sum_vector(to + i, from + i, state + 2 * i, LANES);
        }
        if (i < m) {
            sum_vector(to + i, from + i, state + 2 * i, (int)(m - i));
        }
    }
}
