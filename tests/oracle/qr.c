/* The QR decomposition, a matrix at a time. */
#include <math.h>
#include <stdlib.h>

#include "rows_along.h"

/* Reflects the columns of x (m, n), from row j and column `left` on. v starts at row j. */
static void reflect(float *x, int64_t m, int64_t n, int64_t j, int64_t left, const float *v,
                    float tau) {
    for (int64_t c = left; c < n; c++) {
        const float share = oracle_dot(v, x + j * n + c, n, m - j) * -tau;
        for (int64_t i = j; i < m; i++) {
            x[i * n + c] = oracle_canonical(oracle_fma(v[i - j], share, x[i * n + c]));
        }
    }
}

/* Sets v and the diagonal's element, and returns tau. */
static float find_reflection(float *a, int64_t m, int64_t n, int64_t j, float *v) {
    float scale = 0, *squares = oracle_allocate(m, sizeof *squares);
    for (int64_t i = j; i < m; i++) {
        scale = oracle_maximum(scale, fabsf(a[i * n + j]));
    }
    scale = scale == 0 ? 1 : scale;
    bool moves = false;
    for (int64_t i = 0; i < m - j; i++) {
        v[i] = a[(j + i) * n + j] / scale;
        squares[i] = v[i] * v[i];
        moves |= i > 0 && v[i] != 0;
    }
    const float length = sqrtf(oracle_sum(squares, m - j)), beta = v[0] < 0 ? length : -length;
    const float gap = v[0] - beta;
    free(squares);
    a[j * n + j] = oracle_canonical((moves ? beta : v[0]) * scale);
    for (int64_t i = 1; i < m - j && moves; i++) {
        v[i] /= gap;
    }
    v[0] = 1;
    return moves ? gap / -beta : 0;
}

/* q is (m, k) and r is (k, n); both start as zeros. */
static void decompose(float *q, float *r, float *a, int64_t m, int64_t n, int64_t k) {
    const int64_t steps = m < n ? m : n;
    float *vectors = oracle_allocate(steps * m, sizeof(float)),
          *taus = oracle_allocate(steps, sizeof(float));
    for (int64_t j = 0; j < steps; j++) {
        taus[j] = find_reflection(a, m, n, j, vectors + j * m);
        reflect(a, m, n, j, j + 1, vectors + j * m, taus[j]);
    }
    for (int64_t i = 0; i < k; i++) {
        q[i * k + i] = 1;
        for (int64_t c = i; c < n; c++) {
            r[i * n + c] = a[i * n + c];
        }
    }
    for (int64_t j = steps - 1; j >= 0; j--) {
        reflect(q, m, k, j, j, vectors + j * m, taus[j]);
    }
    free(vectors);
    free(taus);
}

static bool qr(oracle_array *out, const sb_tensor *const *in, const double *params) {
    const int last = sb_tensor_ndim(in[0]) - 1;
    int64_t shapes[2][SB_MAX_DIMS] = {{0}}, batch = 1;
    for (int axis = 0; axis <= last; axis++) {
        shapes[0][axis] = shapes[1][axis] = sb_tensor_shape(in[0])[axis];
        batch *= axis < last - 1 ? shapes[0][axis] : 1;
    }
    const int64_t m = shapes[0][last - 1], n = shapes[0][last], k = params[0] != 0 || m < n ? m : n;
    shapes[0][last] = shapes[1][last - 1] = k;
    out[0] = oracle_array_new(SB_FLOAT32, last + 1, shapes[0]);
    out[1] = oracle_array_new(SB_FLOAT32, last + 1, shapes[1]);
    float *a = oracle_floats(in[0]);
    for (int64_t b = 0; b < batch; b++) {
        decompose((float *)out[0].data + b * m * k, (float *)out[1].data + b * k * n, a + b * m * n,
                  m, n, k);
    }
    free(a);
    return true;
}

const oracle_entry oracle_qr_entries[] = {{"qr", qr, NULL}, {NULL, NULL, NULL}};
