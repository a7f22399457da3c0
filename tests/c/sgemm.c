/* sb_sgemm in every layout, against the oracle. */
#include <math.h>
#include <stdlib.h>

#include "support/support.h"

typedef struct matrix {
    sb_tensor *storage, *view;
    float *data;
    int ld;
} matrix;

/* Random elements, and `extra` NaNs after each stored row or column. */
static matrix new_matrix(sbi_random *random, const sbi_values *values, int rows, int columns,
                         bool by_rows, int extra) {
    const int lines = by_rows ? rows : columns, length = by_rows ? columns : rows;
    matrix x = {.ld = (int)sbi_max(length + extra, 1)};
    x.data = oracle_allocate((int64_t)lines * x.ld, sizeof(float));
    OK(sb_tensor_wrap(&x.storage, SB_FLOAT32, SHAPE(lines, x.ld), NULL, x.data, free, x.data));
    for (int i = 0; i < lines * x.ld; i++) {
        x.data[i] = i % x.ld < length ? float_of((uint32_t)values->fill(values, random, i)) : NAN;
    }
    const int64_t strides[2] = {by_rows ? x.ld : 1, by_rows ? 1 : x.ld};
    OK(sb_tensor_view(&x.view, x.storage, SHAPE(rows, columns), strides, 0));
    return x;
}

static void release(matrix x) {
    sb_tensor_release(x.view);
    sb_tensor_release(x.storage);
}

static void check_call(int layout, int trans_a, int trans_b, const int size[3], float alpha,
                       float beta, int extra) {
    static const sbi_values nans = {sbi_fill_nans, .period = 1};
    const int m = size[0], k = size[1], n = size[2];
    note("layout %d, trans %d %d, %dx%dx%d, alpha %g, beta %g", layout, trans_a, trans_b, m, k, n,
         alpha, beta);
    sbi_random random = sbi_random_seeded((uint32_t)(m + trans_a));
    const bool by_rows = layout == SB_ROW_MAJOR;
    const matrix a =
        new_matrix(&random, &ordinary, m, k, by_rows == (trans_a == SB_NO_TRANS), extra);
    const matrix b =
        new_matrix(&random, &ordinary, k, n, by_rows == (trans_b == SB_NO_TRANS), extra);
    const matrix c = new_matrix(&random, beta == 0 ? &nans : &ordinary, m, n, by_rows, extra);
    oracle_array expected;
    oracle_gemm(&expected, (const sb_tensor *[]){a.view, b.view, c.view}, (double[]){alpha, beta});
    OK(sb_sgemm(layout, trans_a, trans_b, m, n, k, alpha, a.data, a.ld, b.data, b.ld, beta, c.data,
                c.ld));
    check_equal(c.view, &expected);
    int64_t numbers = 0;
    for (int64_t i = 0; i < sb_tensor_count(c.storage); i++) {
        numbers += !isnan(c.data[i]);
    }
    CHECK(numbers == m * n, "c was read with beta = 0, or its padding was written");
    free(expected.data);
    release(a);
    release(b);
    release(c);
}

static void check_layouts(void) {
    static const int sizes[][3] = {{13, 5, 35}, {7, 300, 9}, {1, 260, 18}, {18, 260, 1},
                                   {3, 0, 4},   {0, 3, 4},   {4, 3, 0}};
    static const float scalars[][2] = {{1, 0}, {-0.7F, 0}, {1, 1}, {0.3F, -1.7F}, {0, 2}, {0, 0}};
    size_t turn = 0;
    for (int layout = SB_ROW_MAJOR; layout <= SB_COL_MAJOR; layout++) {
        for (int trans = 0; trans < 9; trans++) {
            for (size_t i = 0; i < SBI_COUNT(sizes); i++, turn++) {
                const float *scalar = scalars[turn % SBI_COUNT(scalars)];
                check_call(layout, SB_NO_TRANS + trans / 3, SB_NO_TRANS + trans % 3, sizes[i],
                           scalar[0], scalar[1], (int)(turn % 5));
            }
        }
    }
}

enum {
    ROW = SB_ROW_MAJOR,
    COL = SB_COL_MAJOR,
    N = SB_NO_TRANS,
    T = SB_TRANS
};

static void check_known_values(void) {
    float x[4] = {1, 2, 3, 4};
    OK(sb_sgemm(ROW, N, N, 2, 2, 2, 2, x, 2, x, 2, -1, x, 2));
    CHECK(x[0] == 13 && x[1] == 18 && x[2] == 27 && x[3] == 40, "c = 2 c c - c is wrong");

    /* alpha * total rounds to 1 + 2^-11; a fused step would keep the 2^-24. */
    const float near_one = 1 + 0x1p-12F, one = 1, infinity = INFINITY;
    float c = -1;
    OK(sb_sgemm(ROW, N, N, 1, 1, 1, near_one, &near_one, 1, &one, 1, 1, &c, 1));
    CHECK(c == 0x1p-11F, "alpha's product was fused: %a", c);
    OK(sb_sgemm(ROW, N, N, 1, 1, 1, 0, &infinity, 1, &one, 1, 1, &c, 1));
    CHECK(bits_of(c) == 0x7fc00000, "0 times infinity is %a", c);
    OK(sb_sgemm(COL, N, N, 0, 0, 0, 1, NULL, 1, NULL, 1, 0, NULL, 1));
}

static void check_bad_arguments(void) {
    const float x[12] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    float c[12] = {0};
    const sb_status bad = SB_ERROR_VALUE;
    FAILS(sb_sgemm(0, N, N, 2, 3, 4, 1, x, 4, x, 3, 0, c, 3), bad, "layout is 0");
    FAILS(sb_sgemm(ROW, 'N', N, 2, 3, 4, 1, x, 4, x, 3, 0, c, 3), bad, "trans_a is 78");
    FAILS(sb_sgemm(ROW, N, 114, 2, 3, 4, 1, x, 4, x, 3, 0, c, 3), bad, "trans_b is 114");
    FAILS(sb_sgemm(ROW, N, N, -2, 3, 4, 1, x, 4, x, 3, 0, c, 3), bad, "negative");
    FAILS(sb_sgemm(ROW, N, N, 2, -3, 4, 1, x, 4, x, 3, 0, c, 3), bad, "negative");
    FAILS(sb_sgemm(ROW, N, N, 2, 3, -4, 1, x, 4, x, 3, 0, c, 3), bad, "negative");
    FAILS(sb_sgemm(ROW, N, N, 2, 3, 4, 1, x, 3, x, 3, 0, c, 3), bad, "lda is 3");
    FAILS(sb_sgemm(ROW, N, T, 2, 3, 4, 1, x, 4, x, 3, 0, c, 3), bad, "ldb is 3");
    FAILS(sb_sgemm(COL, N, N, 2, 3, 4, 1, x, 2, x, 4, 0, c, 1), bad, "ldc is 1");
    FAILS(sb_sgemm(ROW, N, N, 2, 3, 4, 1, NULL, 4, x, 3, 0, c, 3), bad, "a: data must not be NULL");
    FAILS(sb_sgemm(ROW, N, N, 2, 3, 4, 1, x, 4, NULL, 3, 0, c, 3), bad, "b: data must not be NULL");
    FAILS(sb_sgemm(ROW, N, N, 2, 3, 4, 1, x, 4, x, 3, 0, NULL, 3), bad, "c: data must not be NULL");
    for (size_t i = 0; i < SBI_COUNT(c); i++) {
        CHECK(c[i] == 0, "a failed call wrote to c");
    }
}

int main(void) {
    if (test_device()) { /* sb_sgemm takes no context */
        sb_context *context = new_context(1);
        sbi_place_set((sbi_place){context->device, NULL});
        sb_context_destroy(context);
    }
    for (int isa = 0; select_isa(NULL, isa); isa++) {
        check_layouts();
        check_known_values();
    }
    check_bad_arguments();
    return 0;
}
