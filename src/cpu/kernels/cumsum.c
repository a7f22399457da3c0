/* Compensated running sums, with a sequence in each lane. */
#include "cpu/kernels/reduce.h"
#include "math/bits.h"

typedef struct running {
    vf sum, error;
} running;

INLINE vf advance(running *r, vf x) {
    const vf t = r->sum + x, b = t - r->sum;
    r->error += (r->sum - (t - b)) + (x - b);
    r->sum = t;
    const vm is_finite = vf_greater(vf_splat(INFINITY), vf_abs(r->error));
    return vf_canonical(vf_select(is_finite, t + r->error, t));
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

void KERNEL(cumsum_line)(sbi_matrix out, sbi_matrix x, int64_t n) {
    float sum = 0, error = 0;
    for (int64_t j = 0; j < n; j++) {
        const float term = x.data[j * x.column], t = sum + term, b = t - sum;
        error += (sum - (t - b)) + (term - b);
        sum = t;
        const bool is_finite = (sbi_float_bits(error) & 0x7f800000) != 0x7f800000;
        out.data[j * out.column] =
            __builtin_expect(is_finite, true) ? sum + error : sbi_canonical(sum);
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
