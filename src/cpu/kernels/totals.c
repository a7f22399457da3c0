/* What happens to a product's totals outside the tiles. */
#include "cpu/kernels/table.h"
#include "math/bits.h"

void KERNEL(add_chains)(float *totals, const float *chains, int64_t stride, int64_t count,
                        int64_t n) {
    for (int64_t c = 0; c < count; c++) {
        for (int64_t i = 0; i < n; i += LANES) {
            const int lanes = (int)sbi_min(LANES, n - i);
            const vf sum = vf_load_n(totals + i, lanes) + vf_load_n(chains + c * stride + i, lanes);
            vf_store_n(totals + i, sum, lanes);
        }
    }
}

INLINE void scale_line(float *c, int64_t c_step, const float *totals, int64_t n, float alpha,
                       float beta) {
    if (beta == 0) {
        for (int64_t j = 0; j < n; j++) {
            c[j * c_step] = sbi_canonical(alpha * totals[j]);
        }
    } else {
        for (int64_t j = 0; j < n; j++) {
            c[j * c_step] = sbi_canonical(alpha * totals[j] + beta * c[j * c_step]);
        }
    }
}

void KERNEL(scale)(sbi_matrix c, sbi_matrix totals, int64_t m, int64_t n, float alpha, float beta) {
    for (int64_t i = 0; i < m; i++) {
        float *to = c.data + i * c.row;
        const float *from = totals.data + i * totals.row;
        if (c.column == 1) {
            scale_line(to, 1, from, n, alpha, beta);
        } else {
            scale_line(to, c.column, from, n, alpha, beta);
        }
    }
}

void KERNEL(add_bias)(sbi_matrix c, sbi_matrix bias, int64_t m, int64_t n) {
    for (int64_t i = 0; i < m; i++) {
        float *row = c.data + i * c.row;
        const float *terms = bias.data + i * bias.row;
        int64_t j = 0;
        for (; c.column == 1 && bias.column == 1 && j + LANES <= n; j += LANES) {
            vf_store(row + j, vf_canonical(vf_load(row + j) + vf_load(terms + j)));
        }
        for (; j < n; j++) {
            row[j * c.column] = sbi_canonical(row[j * c.column] + terms[j * bias.column]);
        }
    }
}
