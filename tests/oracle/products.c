/* cumprod, prod and the vector norms. */
#include <math.h>
#include <stdlib.h>

#include "functions.h"
#include "rows_along.h"

/* Of every element, in the tensor's C order. */
static oracle_array running_products(oracle_rows rows) {
    oracle_array y = oracle_array_like(rows.tensor, rows.integers ? SB_INT64 : SB_FLOAT32);
    uint64_t whole = 1;
    float real = 1;
    for (int64_t i = 0; i < y.count; i++) {
        const long double x = rows.values[i];
        if (rows.integers) {
            whole = (i % rows.n > 0 ? whole : 1) * (x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x);
            oracle_store_integer(&y, rows.positions[i], whole);
        } else {
            real = (i % rows.n > 0 ? real : 1) * rows.floats[i];
            oracle_put(&y, rows.positions[i], real);
        }
    }
    return y;
}

/* Where a row's first zero is, or n. */
static int64_t first_zero(oracle_rows rows, int64_t row) {
    int64_t j = 0;
    while (j < rows.n && rows.floats[row * rows.n + j] != 0) {
        j++;
    }
    return j;
}

/* The sums of g * y from each position on; if `mended`, with 1 for each row's first zero. */
static float *later_sums(oracle_rows rows, const float *g, bool mended) {
    float *sums = oracle_allocate(rows.count * rows.n, sizeof *sums);
    for (int64_t row = 0; row < rows.count; row++) {
        const int64_t left_out = mended ? first_zero(rows, row) : -1;
        float y = 1;
        for (int64_t j = 0, i = row * rows.n; j < rows.n; j++, i++) {
            y *= j == left_out ? 1 : rows.floats[i];
            sums[rows.positions[i]] = g[rows.positions[i]] * y;
        }
    }
    oracle_compensated(sums, sums, rows, true);
    return sums;
}

static oracle_array running_gradient(oracle_rows rows, const float *g) {
    oracle_array dx = oracle_array_like(rows.tensor, SB_FLOAT32);
    float *plain = later_sums(rows, g, false), *mended = later_sums(rows, g, true);
    for (int64_t row = 0; row < rows.count; row++) {
        const int64_t zero = first_zero(rows, row);
        for (int64_t j = 0, i = row * rows.n; j < rows.n && j <= zero; j++, i++) {
            const int64_t at = rows.positions[i];
            oracle_put(&dx, at, j < zero ? plain[at] / rows.floats[i] : mended[at]);
        }
    }
    free(plain);
    free(mended);
    return dx;
}

static bool cumprod(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const oracle_rows rows = oracle_rows_of(in[0], 1u << oracle_axis(in[0], params[0]));
    *out = running_products(rows);
    oracle_rows_free(rows);
    return true;
}

static void cumprod_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                         const double *params) {
    const oracle_rows rows = oracle_rows_of(in[0], 1u << oracle_axis(in[0], params[0]));
    *grads = running_gradient(rows, g);
    oracle_rows_free(rows);
}

static bool prod(oracle_array *out, const sb_tensor *const *in, const double *params) {
    oracle_array like;
    const oracle_rows rows = oracle_rows_over(in[0], params, &like);
    sb_tensor *running = oracle_wrap(running_products(rows));
    *out = oracle_array_new(sb_tensor_dtype(running), like.ndim, like.shape);
    for (int64_t row = 0; row < rows.count; row++) {
        oracle_put(out, row,
                   rows.n == 0 ? 1
                               : oracle_element(running, rows.positions[(row + 1) * rows.n - 1]));
    }
    sb_tensor_release(running);
    oracle_rows_free(rows);
    return true;
}

static void prod_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                      const double *params) {
    oracle_array like;
    const oracle_rows rows = oracle_rows_over(in[0], params, &like);
    float *spread = oracle_allocate(rows.count * rows.n, sizeof *spread);
    for (int64_t row = 0; row < rows.count && rows.n > 0; row++) {
        spread[rows.positions[(row + 1) * rows.n - 1]] = g[row];
    }
    *grads = running_gradient(rows, spread);
    free(spread);
    oracle_rows_free(rows);
}

/* What a norm takes the root of. */
static float total_of(const float *x, int64_t n, float ord) {
    float *terms = oracle_allocate(n, sizeof *terms), extreme = ord > 0 ? 0 : INFINITY;
    int64_t count = 0;
    for (int64_t j = 0; j < n; j++) {
        terms[j] = oracle_pow(fabsf(x[j]), ord);
        extreme = (ord > 0 ? oracle_maximum : oracle_minimum)(extreme, fabsf(x[j]));
        count += x[j] != 0;
    }
    const float sum = oracle_sum(terms, n);
    free(terms);
    return ord == 0 ? (float)count : isinf(ord) ? extreme : sum;
}

static bool vector_norm(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const float ord = (float)params[0];
    oracle_array like;
    const oracle_rows rows = oracle_rows_over(in[0], params + 1, &like);
    *out = oracle_array_new(SB_FLOAT32, like.ndim, like.shape);
    for (int64_t row = 0; row < rows.count; row++) {
        const float total = total_of(rows.floats + row * rows.n, rows.n, ord);
        oracle_put(out, row, ord == 0 || isinf(ord) ? total : oracle_pow(total, 1 / ord));
    }
    oracle_rows_free(rows);
    return rows.n > 0 || !isinf(ord);
}

static float through_power(float g, float a, float b) {
    return g * (b * oracle_pow(a, b - 1));
}

static void vector_norm_rule(oracle_array *grads, const float *g, const sb_tensor *const *in,
                             const double *params) {
    const float ord = (float)params[0];
    oracle_array like;
    const oracle_rows rows = oracle_rows_over(in[0], params + 1, &like);
    *grads = oracle_array_like(in[0], SB_FLOAT32);
    for (int64_t row = 0; row < rows.count; row++) {
        const float *x = rows.floats + row * rows.n, total = total_of(x, rows.n, ord);
        int64_t ties = 0;
        for (int64_t j = 0; j < rows.n; j++) {
            ties += fabsf(x[j]) == total;
        }
        for (int64_t j = 0; j < rows.n; j++) {
            const float a = fabsf(x[j]);
            const float u = isinf(ord)
                                ? g[row] / (float)ties * (float)(a == total)
                                : through_power(through_power(g[row], total, 1 / ord), a, ord);
            oracle_put(grads, rows.positions[row * rows.n + j],
                       ord == 2   ? x[j] * (total == 0 ? 0 : g[row] / sqrtf(total))
                       : x[j] > 0 ? u
                       : x[j] < 0 ? -u
                                  : 0);
        }
    }
    oracle_rows_free(rows);
}

const oracle_entry oracle_products_entries[] = {
    {"cumprod", cumprod, cumprod_rule},
    {"prod", prod, prod_rule},
    {"vector_norm", vector_norm, vector_norm_rule},
    {NULL, NULL, NULL},
};
