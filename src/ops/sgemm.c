/* The CBLAS door to matmul. */
#include "base/error.h"
#include "base/fpmode.h"
#include "base/integer.h"
#include "ops/list.h"
#include "samebits/matmul.h"

/* Wraps the matrix called `name`, whose rows are `ld` apart if `row_major`, else its columns. */
static sb_status wrap(sb_tensor **out, char name, const float *data, int rows, int columns, int ld,
                      bool row_major) {
    const int least = (int)sbi_max(row_major ? columns : rows, 1);
    if (ld < least) {
        return SBI_FAIL(SB_ERROR_VALUE, "sb_sgemm: ld%c is %d, but must be at least %d", name, ld,
                        least);
    }
    const int64_t shape[2] = {rows, columns};
    const int64_t strides[2] = {row_major ? ld : 1, row_major ? 1 : ld};
    const sb_status status =
        sb_tensor_wrap(out, SB_FLOAT32, 2, shape, strides, (float *)data, NULL, NULL);
    return status == SB_OK ? SB_OK : SBI_FAIL(status, "sb_sgemm: %c: %s", name, sb_last_error());
}

static sb_status check_trans(const char *name, int trans) {
    if (trans != SB_NO_TRANS && trans != SB_TRANS && trans != SB_CONJ_TRANS) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "sb_sgemm: %s is %d, but must be SB_NO_TRANS, SB_TRANS or SB_CONJ_TRANS",
                        name, trans);
    }
    return SB_OK;
}

/* The list brings host memory to the default device. Its parameters are doubles, and widening a
 * subnormal depends on the floating-point mode, so the scalars are read only once that is ours. */
static sb_status multiply(sb_tensor *c, const sb_tensor *a, const sb_tensor *b,
                          volatile float alpha, volatile float beta) {
    const sbi_fpmode caller = sbi_fpmode_enter();
    const sb_status status = sbi_op_call(sbi_op_find("gemm"), NULL, &c,
                                         (const sb_tensor *[]){a, b, c}, (double[]){alpha, beta});
    sbi_fpmode_leave(caller);
    return status;
}

sb_status sb_sgemm(int layout, int trans_a, int trans_b, int m, int n, int k, float alpha,
                   const float *a, int lda, const float *b, int ldb, float beta, float *c,
                   int ldc) {
    if (layout != SB_ROW_MAJOR && layout != SB_COL_MAJOR) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "sb_sgemm: layout is %d, but must be SB_ROW_MAJOR or SB_COL_MAJOR", layout);
    }
    SBI_TRY(check_trans("trans_a", trans_a));
    SBI_TRY(check_trans("trans_b", trans_b));
    if (m < 0 || n < 0 || k < 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "sb_sgemm: m, n and k are %d, %d and %d, but must not be negative", m, n,
                        k);
    }
    const bool by_rows = layout == SB_ROW_MAJOR;
    sb_tensor *left = NULL, *right = NULL, *out = NULL;
    sb_status status = wrap(&left, 'a', a, m, k, lda, by_rows == (trans_a == SB_NO_TRANS));
    if (status == SB_OK) {
        status = wrap(&right, 'b', b, k, n, ldb, by_rows == (trans_b == SB_NO_TRANS));
    }
    if (status == SB_OK) {
        status = wrap(&out, 'c', c, m, n, ldc, by_rows);
    }
    if (status == SB_OK) {
        status = multiply(out, left, right, alpha, beta);
    }
    sb_tensor_release(left);
    sb_tensor_release(right);
    sb_tensor_release(out);
    return status;
}
