/* Compensated running sums, with a sequence in each lane. */
#include "cpu/kernels/reduce.h"

typedef struct running {
    vf sum, error;
} running;

/* A term of +0 changes no later result, so tiles may be padded with it. */
INLINE vf advance(running *r, vf x) {
    const vf t = r->sum + x, b = t - r->sum;
    r->error += (r->sum - (t - b)) + (x - b);
    r->sum = t;
    return vf_canonical(
        vf_select(vf_greater(vf_splat(INFINITY), vf_abs(r->error)), t + r->error, t));
}

/* Steps [first, first + columns) of the rows. Going backwards, the last has the lowest address. */
INLINE void sum_tile(running *r, sbi_matrix out, sbi_matrix x, bool backwards, int64_t first,
                     int rows, int columns) {
    const int64_t lowest = backwards ? 1 - first - columns : first;
    vf square[LANES];
    vf_load_square(square, x.data + lowest, x.row, rows, columns);
    UNROLL
    for (int step = 0; step < LANES; step++) {
        const int j = backwards ? LANES - 1 - step : step;
        square[j] = advance(r, square[j]);
    }
    vf_transpose(square);
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (i < rows) {
            vf_store_n(out.data + i * out.row + lowest, square[i], columns);
        }
    }
}

INLINE void sum_rows(sbi_matrix out, sbi_matrix x, bool backwards, int rows, int64_t n) {
    running r = {vf_splat(0), vf_splat(0)};
    int64_t first = 0;
    for (; first + LANES <= n; first += LANES) {
        sum_tile(&r, out, x, backwards, first, rows, LANES);
    }
    if (first < n) {
        sum_tile(&r, out, x, backwards, first, rows, (int)(n - first));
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
