/* float32 matmul: orienting the problem, choosing a kernel, and sharing out k if the output alone
 * would leave the device idle. */
#include "base/args/matmul.h"
#include "gpu/kernels/matmul_params.h"
#include "gpu/primitives.h"

_Static_assert(MATMUL_BLOCK == SBI_DOT_BLOCK, "the kernels' chains are the contract's");

enum {
    FEW_ROWS = 2 * THIN_ROWS, /* the most for matmul_rows */
    FEW_OUTPUTS = 1 << 20,    /* the most for which k is shared out */
    FEW_THIN_GROUPS = 2048,   /* and for matmul_rows, the most groups */
    SLAB_FLOATS = 4 << 20,
    ROUND_FLOATS = 8 << 20, /* the most chains that a round of blocks may write */
    ROUND_BLOCKS = 1024 /* enough to fill a device, and few enough for a conformance case to pass */
};

typedef struct plan {
    matmul_params p;
    const char *kernel;
    void *a, *b, *c, *bias;
} plan;

static plan describe(const sbi_matmul_args *args) {
    const sbi_view *a = &args->a, *b = &args->b, *c = &args->c, *bias = args->bias;
    const int row = c->ndim - 2, column = row + 1;
    plan x = {.p.k = a->shape[column], .a = a->memory, .b = b->memory, .c = c->memory};
    gpu_strides batch[3];
    sbi_gpu_layout(&x.p.batch, batch, (const sbi_view *const[]){a, b, c}, 3, 0, row);
    x.p.a = (matmul_factor){.batch = batch[0],
                            .lines = c->shape[row],
                            .line_step = a->strides[row],
                            .k_step = a->strides[column]};
    x.p.b = (matmul_factor){.batch = batch[1],
                            .lines = c->shape[column],
                            .line_step = b->strides[column],
                            .k_step = b->strides[row]};
    x.p.c = (matmul_result){.batch = batch[2],
                            .row_step = c->strides[row],
                            .column_step = c->strides[column],
                            .alpha = args->alpha,
                            .beta = args->beta};
    if (bias) {
        x.bias = bias->memory;
        x.p.c.has_bias = true;
        x.p.c.bias_offset = bias->offset;
        x.p.c.bias_column_step = bias->strides[0];
    }
    return x;
}

/* A last batch axis that shares b and continues the rows of a and c becomes more rows. */
static void fold_batch(matmul_params *p) {
    const int64_t last = p->batch.ndim - 1, size = p->batch.sizes[last], m = p->a.lines;
    const int64_t a = p->a.batch.steps[last], c = p->c.batch.steps[last];
    if (size > 1 && p->b.batch.steps[last] == 0 &&
        (m == 1 || (a == m * p->a.line_step && c == m * p->c.row_step))) {
        p->a.line_step = a / m;
        p->c.row_step = c / m;
        p->a.lines *= size;
        p->batch.count /= size;
        p->batch.sizes[last] = 1;
    }
}

/* Threads run along c's rows. If those are very short or strided, its transpose is computed. */
static void orient(plan *x) {
    const plan old = *x;
    const matmul_result *c = &old.p.c;
    const int64_t m = old.p.a.lines, n = old.p.b.lines;
    if (sbi_min(m, n) <= FEW_ROWS ? n < m : c->column_step != 1 && c->row_step == 1) {
        x->a = old.b;
        x->b = old.a;
        x->p.a = old.p.b;
        x->p.b = old.p.a;
        x->p.c.row_step = c->column_step;
        x->p.c.column_step = c->row_step;
        x->p.c.bias_row_step = c->bias_column_step;
        x->p.c.bias_column_step = c->bias_row_step;
    }
}

static void choose_runs(matmul_factor *x, int64_t k) {
    x->along_k = x->lines == 1 || (k > 1 && sbi_abs(x->k_step) < sbi_abs(x->line_step));
    x->quads = x->along_k ? x->k_step == 1 && x->line_step % 4 == 0
                          : x->line_step == 1 && x->k_step % 4 == 0;
}

static sb_status multiply(sbi_job *job, const plan *x) {
    const matmul_params *p = &x->p;
    return SBI_LAUNCH(job, x->kernel, p->batch.count * p->parts * p->down * p->across,
                      MATMUL_THREADS, p, x->c, x->a, x->b, x->bias);
}

/* The same product, with the bare totals going to `memory` in C order. */
static plan redirect(const plan *x, void *memory) {
    plan y = *x;
    y.c = memory;
    y.p.c = (matmul_result){.row_step = x->p.b.lines, .column_step = 1, .alpha = 1};
    int64_t step = x->p.a.lines * x->p.b.lines;
    for (int64_t axis = x->p.batch.ndim - 1; axis >= 0; step *= x->p.batch.sizes[axis--]) {
        y.p.c.batch.steps[axis] = step;
    }
    return y;
}

/* Each block of k has groups of its own, in rounds of as many blocks as there is room for. A round
 * leaves its totals in the first part, where they lead the next round's chains. */
static sb_status multiply_by_blocks(sbi_job *job, plan *x, int64_t outputs) {
    const int64_t blocks = sbi_ceil_div(x->p.k, MATMUL_BLOCK),
                  room = sbi_min(blocks, sbi_min(ROUND_BLOCKS, ROUND_FLOATS / outputs));
    sbi_view parts;
    SBI_TRY(sbi_job_temporary(job, &parts, SB_FLOAT32, 2,
                              (const int64_t[]){room + (room < blocks), outputs}));
    x->p.span = MATMUL_BLOCK;
    x->p.part_step = outputs;
    for (int64_t first = 0; first < blocks; first += room) {
        plan round = redirect(x, parts.memory), sum = first + room < blocks ? round : *x;
        round.p.a.batch.offset += first * MATMUL_BLOCK * x->p.a.k_step;
        round.p.b.batch.offset += first * MATMUL_BLOCK * x->p.b.k_step;
        round.p.c.batch.offset = first > 0 ? outputs : 0;
        round.p.k -= first * MATMUL_BLOCK;
        round.p.parts = sbi_min(room, blocks - first);
        SBI_TRY(multiply(job, &round));
        sum.p.parts = round.p.parts + (first > 0);
        SBI_TRY(SBI_LAUNCH(job, "matmul_totals", sbi_ceil_div(outputs, MATMUL_THREADS),
                           MATMUL_THREADS, &sum.p, sum.c, parts.memory, sum.bias));
    }
    return SB_OK;
}

static sb_status run(sbi_job *job, const sbi_matmul_args *args) {
    plan x = describe(args);
    matmul_params *p = &x.p;
    fold_batch(p);
    if (args->b.dtype == SB_FLOAT32) {
        orient(&x);
        choose_runs(&p->b, p->k);
    } else {
        p->narrow = args->b.dtype == SB_FLOAT16 ? MATMUL_FLOAT16 : MATMUL_BFLOAT16;
    }
    choose_runs(&p->a, p->k);
    const bool thin = p->a.lines <= FEW_ROWS;
    x.kernel = thin ? "matmul_rows" : "matmul_tiles";
    p->down = sbi_ceil_div(p->a.lines, thin ? THIN_ROWS : job->tiles->GEMM_ROWS);
    p->across = sbi_ceil_div(p->b.lines, thin ? THIN_COLUMNS : job->tiles->GEMM_COLUMNS);
    const int64_t outputs = p->batch.count * p->a.lines * p->b.lines;
    if (p->k > MATMUL_BLOCK && outputs <= FEW_OUTPUTS &&
        (!thin || p->batch.count * p->down * p->across <= FEW_THIN_GROUPS)) {
        return multiply_by_blocks(job, &x, outputs);
    }
    p->span = p->k;
    p->parts = 1;
    return multiply(job, &x);
}

/* Many rows repay widening a 16-bit b, which is done a slab of columns at a time. */
static sb_status run_widened(sbi_job *job, const sbi_matmul_args *args) {
    const int64_t k = args->b.shape[0], n = args->b.shape[1];
    const int64_t width = sbi_round_up(sbi_min(n, sbi_ceil_div(SLAB_FLOATS, sbi_max(k, 1))), 128);
    sbi_matmul_args part = *args;
    sbi_view narrow = args->b, bias = args->bias ? *args->bias : narrow;
    part.bias = args->bias ? &bias : NULL;
    SBI_TRY(sbi_job_temporary(job, &part.b, SB_FLOAT32, 2, (const int64_t[]){k, width}));
    const sbi_buffer *mark = job->temporaries;
    for (int64_t j = 0; j < n; j += width) {
        narrow.shape[1] = part.b.shape[1] = part.c.shape[1] = sbi_min(width, n - j);
        SBI_TRY(sbi_gpu_copy(job, &part.b, &narrow));
        SBI_TRY(run(job, &part));
        sbi_job_rewind(job, mark);
        narrow.offset += width;
        part.c.offset += width;
        bias.offset += width;
    }
    return SB_OK;
}

sb_status sbi_gpu_matmul(sbi_job *job, const sbi_matmul_args *args) {
    const bool widens = args->b.dtype != SB_FLOAT32 && args->a.shape[0] > FEW_ROWS;
    return widens ? run_widened(job, args) : run(job, args);
}
