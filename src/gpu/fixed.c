/* The Q16.16 primitives: range, the product and decoding. */
#include <math.h>
#include <string.h>

#include "base/args/fixed_matmul.h"
#include "base/refusals.h"
#include "gpu/kernels/fixed_params.h"
#include "gpu/primitives.h"

enum {
    FRACTION_BITS = 16,
    PASS_GROUPS = 1024 /* the most */
};

static int64_t groups_for(const sbi_view *view) {
    return sbi_min(PASS_GROUPS, sbi_ceil_div(sbi_view_count(view), 4 * FIXED_THREADS));
}

/* `to` has from's shape. */
static sb_status pass(sbi_job *job, const char *kernel, const sbi_view *to, const sbi_view *from,
                      int shift) {
    fixed_pass p = {.threads = groups_for(from) * FIXED_THREADS, .shift = shift};
    gpu_strides strides[2];
    sbi_gpu_layout(&p.shape, strides, (const sbi_view *const[]){to, from}, 2, 0, from->ndim);
    p.to = strides[0];
    p.from = strides[1];
    return SBI_LAUNCH(job, kernel, groups_for(from), FIXED_THREADS, &p, to->memory, from->memory);
}

static double value_of(int64_t key) {
    const int64_t bits = key < 0 ? key ^ INT64_MAX : key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

sb_status sbi_gpu_range(sbi_job *job, const sbi_view *from, double *least, double *greatest) {
    const int64_t groups = groups_for(from), count = 2 * groups;
    sbi_view extremes;
    SBI_TRY(sbi_job_temporary(job, &extremes, SB_INT64, 1, &count));
    fixed_pass p = {.threads = groups * FIXED_THREADS};
    sbi_gpu_layout(&p.shape, &p.from, &from, 1, 0, from->ndim);
    SBI_TRY(
        SBI_LAUNCH(job, "fixed_range", groups, FIXED_THREADS, &p, extremes.memory, from->memory));
    int64_t keys[2 * PASS_GROUPS], low = INT64_MAX, high = INT64_MIN;
    SBI_TRY(sbi_gpu_read(job, &extremes, 0, count, keys));
    for (int64_t i = 0; i < count; i++) {
        low = sbi_min(low, keys[i]);
        high = sbi_max(high, keys[i]);
    }
    *greatest = value_of(high);
    *least = isnan(*greatest) ? *greatest : value_of(low);
    return SB_OK;
}

sb_status sbi_gpu_fixed_decode(sbi_job *job, const sbi_view *to, const sbi_view *from) {
    return pass(job, "fixed_decode", to, from, FRACTION_BITS);
}

static sb_status encode(sbi_job *job, sbi_view *out, const sbi_view *x, bool encoded) {
    SBI_TRY(sbi_job_temporary(job, out, SB_INT64, 2, x->shape));
    return pass(job, "fixed_encode", out, x, encoded ? 0 : FRACTION_BITS);
}

static int64_t squares(const fixed_params *p, int64_t side) {
    return sbi_ceil_div(p->m, side) * sbi_ceil_div(p->n, side);
}

static sb_status check_sums(sbi_job *job, const sbi_fixed_matmul_args *args, const fixed_params *p,
                            void *a, void *b) {
    sbi_view flag;
    SBI_TRY(sbi_job_temporary(job, &flag, SB_UINT32, 0, NULL));
    SBI_TRY(sbi_gpu_write(job, &flag, NULL));
    SBI_TRY(SBI_LAUNCH(job, "fixed_check", squares(p, FIXED_SIDE), FIXED_THREADS, p, flag.memory, a,
                       b));
    uint32_t overflows;
    SBI_TRY(sbi_gpu_read(job, &flag, 0, 1, &overflows));
    return overflows ? sbi_refuse_overflow(args) : SB_OK;
}

sb_status sbi_gpu_fixed_matmul(sbi_job *job, const sbi_fixed_matmul_args *args) {
    const sbi_view *c = &args->c;
    const fixed_params p = {.m = c->shape[0],
                            .k = args->a.shape[1],
                            .n = c->shape[1],
                            .offset = c->offset,
                            .row_step = c->strides[0],
                            .column_step = c->strides[1],
                            .lowest = args->relu ? 0 : INT64_MIN,
                            .wrap = args->wrap,
                            .narrow = args->max_a < 0x1p31 && args->max_b < 0x1p31};
    sbi_view a, b;
    SBI_TRY(encode(job, &a, &args->a, args->encoded));
    SBI_TRY(encode(job, &b, &args->b, args->encoded));
    if (sbi_fixed_needs_check(args)) {
        SBI_TRY(check_sums(job, args, &p, a.memory, b.memory));
    }
    return SBI_LAUNCH(job, "fixed_product", squares(&p, FIXED_SIDE * FIXED_EACH), FIXED_THREADS, &p,
                      c->memory, a.memory, b.memory);
}
