/* One level of a reduction, cut into blocks for the threads. */
#include "base/error.h"
#include "base/pool.h"
#include "cpu/isa.h"
#include "cpu/reduce_level.h"

enum {
    BLOCK_TERMS = 1 << 15,    /* of a block that is staged or read twice, and so must stay cached */
    STREAMED_TERMS = 1 << 18, /* of one that is read once, where it lies */
    SHORTEST_RUN = 2 * SBI_SUM_LANES, /* that is added where it lies */
    MANY_CHUNKS = 64,                 /* that fill a block without other rows */
    THREAD_TERMS = 1 << 17,           /* worth waking a thread for */
    /* Of the sequences in a block of columns, or in a streamed one. */
    BLOCK_MULTIPLE = SBI_BLOCK_STAGED / SBI_SUM_CHUNK
};

typedef struct plan {
    sbi_reduce_block form; /* what all blocks have in common */
    int64_t n, chunks, width;
    /* A block holds `size` sequences; `parts` blocks span a row's chunks or the last kept axis. */
    int64_t size, parts, blocks, blocks_per_task;
} plan;

static sbi_reduce_block block_at(const plan *p, int64_t index) {
    const int64_t start = index % p->parts * p->size, rest = index / p->parts;
    sbi_reduce_block b = p->form;
    if (b.chunkwise) { /* a short last chunk is a block of its own */
        const int64_t whole = p->n / SBI_SUM_CHUNK;
        b.row = rest;
        b.chunk = sbi_min(start, whole);
        b.count = start < whole ? sbi_min(p->size, whole - start) : 1;
    } else {
        b.row = rest / p->chunks * p->width + start;
        b.chunk = rest % p->chunks;
        b.count = sbi_min(p->size, p->width - start);
    }
    b.length = sbi_min(SBI_SUM_CHUNK, p->n - b.chunk * SBI_SUM_CHUNK);
    return b;
}

static sb_status run_task(const void *argument, int64_t index) {
    const plan *p = argument;
    SBI_TRY(sbi_exec_check(p->form.pass->exec));
    const int64_t first = index * p->blocks_per_task;
    for (int64_t i = first; i < sbi_min(first + p->blocks_per_task, p->blocks); i++) {
        const sbi_reduce_block b = block_at(p, i);
        SBI_TRY(sbi_reduce_run_block(&b));
    }
    return SB_OK;
}

/* Whether neighbouring rows lie closer together than the elements of one. */
static bool runs_across(const sbi_reduce_input *x) {
    const int64_t along = sbi_abs(sbi_last_stride(&x->row)),
                  across = sbi_abs(sbi_last_stride(&x->kept));
    return sbi_last_size(&x->kept) > 1 &&
           (along == 0 ? across <= 1 || x->row.ndim == 1 : across < along);
}

bool sbi_reduce_is_chunkwise(const sbi_reduce_input *x) {
    const int64_t chunks = sbi_ceil_div(sbi_view_count(&x->row), SBI_SUM_CHUNK);
    const bool fills_block = sbi_last_size(&x->row) >= MANY_CHUNKS * SBI_SUM_CHUNK;
    return !runs_across(x) &&
           (fills_block || chunks > sbi_last_size(&x->kept) * (x->row.ndim > 1 ? MANY_CHUNKS : 1));
}

static bool goes_by_runs(const sbi_reduce_pass *pass) {
    const int64_t step = sbi_last_stride(&pass->x.row);
    return pass->fold == SBI_FOLD_SUM && !pass->centered && pass->x.kept.dtype == SB_FLOAT32 &&
           !runs_across(&pass->x) && sbi_last_size(&pass->x.row) >= SHORTEST_RUN &&
           (step == 0 || (step == 1 && pass->x.row.ndim > 1));
}

/* Blocks that need not stay cached are large, as far as that leaves each thread some. `bands` is
 * how many times the blocks span `extent` sequences. */
static int64_t block_size(const plan *p, int64_t bands, int64_t extent, int threads) {
    const sbi_reduce_pass *pass = p->form.pass;
    const bool columns = p->form.columns;
    const int64_t length = sbi_min(p->n, SBI_SUM_CHUNK),
                  cached = sbi_min(SBI_BLOCK_RESULTS, BLOCK_TERMS / length);
    if (pass->centered || pass->places.memory || pass->x.kept.dtype != sbi_reduce_term_type(pass) ||
        pass->x.row.ndim > 1 || sbi_last_stride(columns ? &pass->x.kept : &pass->x.row) != 1) {
        return columns ? sbi_round_up(cached, BLOCK_MULTIPLE) : cached;
    }
    const int64_t most =
        columns ? SBI_BLOCK_RESULTS : sbi_min(SBI_BLOCK_RESULTS, STREAMED_TERMS / length);
    const int64_t fewest_parts = sbi_ceil_div(columns ? threads : 2 * threads - 1, bands);
    return sbi_round_up(sbi_ceil_div(extent, sbi_max(sbi_ceil_div(extent, most), fewest_parts)),
                        BLOCK_MULTIPLE);
}

sb_status sbi_reduce_run_pass(const sbi_reduce_pass *pass) {
    const int64_t rows = sbi_view_count(&pass->x.kept), n = sbi_view_count(&pass->x.row);
    const int threads = sbi_threads_for(pass->exec, rows * n, THREAD_TERMS);
    const bool chunkwise = sbi_reduce_is_chunkwise(&pass->x);
    const sbi_reduce_block form = {pass, sbi_cpu_kernels(pass->exec), chunkwise,
                                   runs_across(&pass->x), goes_by_runs(pass)};
    plan p = {form, n, sbi_ceil_div(n, SBI_SUM_CHUNK), sbi_last_size(&pass->x.kept)};
    const int64_t bands = chunkwise ? rows : rows / p.width * p.chunks;
    p.size = block_size(&p, bands, chunkwise ? n / SBI_SUM_CHUNK : p.width, threads);
    p.parts = chunkwise ? sbi_ceil_div(n / SBI_SUM_CHUNK, p.size) + (n % SBI_SUM_CHUNK > 0)
                        : sbi_ceil_div(p.width, p.size);
    p.blocks = bands * p.parts;
    p.blocks_per_task = sbi_ceil_div(THREAD_TERMS / 2, rows * n / p.blocks);
    return sbi_parallel_for(threads, sbi_ceil_div(p.blocks, p.blocks_per_task), run_task, &p);
}
