/* The kernels of one instruction set. Those in kernels/ are compiled once for each; the drivers in
 * this folder, compiled once, block and thread the work and call them through this table. */
#ifndef SBI_CPU_KERNELS_H
#define SBI_CPU_KERNELS_H

#include "base/backend.h"

/* Element (i, j) is data[i * row + j * column]. */
typedef struct sbi_matrix {
    float *data;
    int64_t row, column;
} sbi_matrix;

static inline sbi_matrix sbi_matrix_at(sbi_matrix x, int64_t i, int64_t j) {
    x.data += i * x.row + j * x.column;
    return x;
}

static inline sbi_matrix sbi_matrix_transposed(sbi_matrix x) {
    return (sbi_matrix){x.data, x.column, x.row};
}

/* c[m, n] = a[m, k] @ b[k, n], none of them empty, with c.column = 1. */
typedef struct sbi_product {
    int64_t m, n, k;
    sbi_matrix a, b, c;
    int64_t panel_stride; /* for `tiles`: from one panel of b's columns to the next */
    bool accumulate; /* for `tiles` and `stream_columns`: c holds the totals of earlier blocks */
    bool is_vast;    /* b is part of a matrix too large for any cache */
} sbi_product;

/* The most rows that the few-row kernels take. */
#define SBI_FEW_ROWS 8

/* How a Q16.16 block is summed. Operands and sums are 8 bytes each in all three. */
typedef enum sbi_fixed_method {
    SBI_FIXED_DOUBLE,  /* float64 operands whose chains are exact; int64 sums */
    SBI_FIXED_INTEGER, /* int64 operands and sums, modulo 2^64 */
    SBI_FIXED_ESTIMATE /* float64 operands and sums, rounded */
} sbi_fixed_method;

/* n elements, `stride` apart. */
typedef struct sbi_line {
    const void *data;
    int64_t stride, n;
    sb_dtype dtype;
} sbi_line;

/* The length of a sum's chunks, and its lanes; part of the contract. */
#define SBI_SUM_CHUNK 1024
#define SBI_SUM_LANES 32

/* See cpu/scan_block.h. */
typedef struct sbi_scan_block sbi_scan_block;
typedef struct sbi_expectations sbi_expectations;

/* Families with a table of their own: kernels/NAME.c defines a struct sbi_NAME_kernels, which
 * NAME_kernels.h describes. map_kernels.h has the first two. */
/* clang-format off */
#define SBI_KERNEL_FAMILIES(X) \
    X(arithmetic) X(functions) X(reduce) X(softmax) X(norm) X(attention) X(conv) X(pooling) \
    X(scatter) X(draw) X(update) X(packed)
/* clang-format on */

typedef struct sbi_kernels {
    const char *name;
    int lanes;
    int tile_rows;
    int panel; /* the columns of a float32 tile; a Q16.16 tile has half as many */

    /* One block, k <= 256, with b.column = 1 inside each panel. */
    void (*tiles)(const sbi_product *product);
    /* Few rows, any k, reading b where it lies: along its rows (b.column = 1, with room in
     * `chains` for m rows of n rounded up to a panel) or along its columns (b.row = a.column = 1).
     */
    void (*stream_rows)(const sbi_product *product, float *chains);
    void (*stream_columns)(const sbi_product *product);
    /* m = n = 1, with both operands contiguous. */
    void (*dot)(const sbi_product *product);
    /* Copies from[k, n] into panels of `width` columns, whose rows are `width` apart. It writes
     * whole vectors, so n rounded up to `lanes` must fit one panel, or `width` be a multiple. */
    void (*pack)(float *to, int64_t width, int64_t panel_stride, sbi_matrix from, int64_t k,
                 int64_t n);
    /* totals[i] += chains[c * stride + i], for c in order. */
    void (*add_chains)(float *totals, const float *chains, int64_t stride, int64_t count,
                       int64_t n);
    /* c = alpha * totals + beta * c, with totals.column = 1. */
    void (*scale)(sbi_matrix c, sbi_matrix totals, int64_t m, int64_t n, float alpha, float beta);
    /* c += bias. */
    void (*add_bias)(sbi_matrix c, sbi_matrix bias, int64_t m, int64_t n);

    void (*to_float)(float *to, int64_t to_stride, sbi_line from);
    /* n copies of a four-byte element. */
    void (*fill)(void *to, const void *element, int64_t n);
    void (*to_double)(double *to, sbi_line from);
    /* Widens the running least and greatest; NaN sticks. */
    void (*range)(sbi_line from, double *least, double *greatest);

    /* Q16.16 operands for `method`, from values or from integers that are `encoded` already. */
    void (*fixed_encode)(void *to, sbi_line from, bool encoded, sbi_fixed_method method);
    /* sums[tile_rows, panels] += a[tile_rows, k] @ b. a's rows are 256 apart and sums' `stride`;
     * b is packed, k rows to a panel. */
    void (*fixed_tiles)(void *sums, int64_t stride, const void *a, const void *b, int64_t k,
                        int64_t panels, sbi_fixed_method method);

    /* The contract's sum of n <= SBI_SUM_CHUNK elements; NaN is not made canonical. */
    float (*sum)(const float *x, int64_t n);
    /* False if a flag or an action of a visible step is out of range. */
    bool (*scan)(const sbi_scan_block *block);
    void (*expectations)(const sbi_expectations *line);

#define SBI_FAMILY(name) const struct sbi_##name##_kernels *(name);
    SBI_KERNEL_FAMILIES(SBI_FAMILY)
#undef SBI_FAMILY
} sbi_kernels;

#endif
