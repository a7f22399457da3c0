/* Packed matrices, which here are in C order, with each row starting at a multiple of four. */
#include "base/args/packed.h"

#include "base/args/gather.h"
#include "base/args/map.h"
#include "base/args/matmul.h"
#include "base/args/panels.h"
#include "gpu/primitives.h"

enum {
    PACK_WIDTH = 4
};

int64_t sbi_gpu_pack_width(const sbi_exec *exec) {
    (void)exec;
    return PACK_WIDTH;
}

static sb_status read_columns(sbi_job *job, const sbi_panels_args *args) {
    const sbi_view *panels = args->panels, *plain = args->plain;
    sbi_gather_args pick = {.op = SBI_GATHER_PICK, .step = 1};
    SBI_TRY(sbi_job_temporary(job, &pick.index, SB_INT64, 1, plain->shape));
    SBI_TRY(sbi_gpu_write(job, &pick.index, args->columns));
    SBI_TRY(sbi_job_temporary(job, &pick.picked, panels->dtype, 2, plain->shape));
    const int64_t count = plain->shape[0], k = plain->shape[1];
    pick.index = (sbi_view){pick.index.memory, 0, SB_INT64, 2, {count, k}, {1, 0}};
    pick.table = (sbi_view){panels->memory, 0, panels->dtype, 2, {count, k}, {0, panels->shape[1]}};
    SBI_TRY(sbi_gpu_gather(job, &pick));
    return sbi_gpu_copy(job, plain, &pick.picked);
}

sb_status sbi_gpu_panels(sbi_job *job, const sbi_panels_args *args) {
    if (args->columns) {
        return read_columns(job, args);
    }
    sbi_view part = *args->panels;
    part.offset += args->row * part.shape[1] + args->column;
    part.shape[0] = args->plain->shape[0];
    part.shape[1] = args->plain->shape[1];
    return sbi_gpu_copy(job, &part, args->plain);
}

static sb_status convolve(sbi_job *job, const sbi_packed_args *args) {
    sbi_conv_args conv = sbi_packed_conv(args);
    sbi_view *w = &conv.weight;
    w->memory = args->panels->memory;
    w->offset = 0;
    w->dtype = SB_FLOAT32;
    w->strides[0] = 1;
    w->strides[1] = args->panels->shape[1];
    w->strides[3] = w->shape[1] * w->strides[1];
    w->strides[2] = w->shape[3] * w->strides[3];
    return sbi_gpu_conv(job, &conv);
}

/* Each block's product is exact, and is added as integers. */
static sb_status multiply_integers(sbi_job *job, sbi_matmul_args x) {
    const int64_t depth = x.b.shape[0];
    sbi_map_args sum = {SBI_MAP_add, true, 2, x.c, {x.c}};
    sum.out.dtype = sum.in[0].dtype = SB_INT32;
    SBI_TRY(sbi_job_temporary(job, &x.c, SB_FLOAT32, 2, sum.out.shape));
    SBI_TRY(sbi_job_temporary(job, &sum.in[1], SB_INT32, 2, sum.out.shape));
    const sbi_buffer *mark = job->temporaries;
    for (int64_t k = 0; k == 0 || k < depth; k += SBI_DOT_BLOCK) {
        sbi_matmul_args block = x;
        block.a.shape[1] = block.b.shape[0] = sbi_min(SBI_DOT_BLOCK, depth - k);
        block.a.offset += k;
        block.b.offset += k * x.b.strides[0];
        SBI_TRY(sbi_gpu_matmul(job, &block));
        SBI_TRY(sbi_gpu_copy(job, k == 0 ? &sum.out : &sum.in[1], &x.c));
        SBI_TRY(k == 0 ? SB_OK : sbi_gpu_map(job, &sum));
        sbi_job_rewind(job, mark);
    }
    return SB_OK;
}

static sbi_view matrix_of(sbi_strided x, int64_t rows, int64_t columns) {
    return (sbi_view){x.memory, x.offset, SB_FLOAT32, 2, {rows, columns}, {x.row, x.column}};
}

sb_status sbi_gpu_packed(sbi_job *job, const sbi_packed_args *args) {
    if (args->conv) {
        return convolve(job, args);
    }
    sbi_matmul_args x = {.a = matrix_of(args->a, args->m, args->panels->shape[0]),
                         .b = *args->panels,
                         .c = matrix_of(args->c, args->m, args->n),
                         .alpha = 1,
                         .bias = args->bias};
    x.b.shape[1] = args->n;
    return args->integers ? multiply_integers(job, x) : sbi_gpu_matmul(job, &x);
}
