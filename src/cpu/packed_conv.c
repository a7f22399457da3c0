/* Convolution with packed weights. A task stages a chunk of the input, channels last and with its
 * padding, so that a window is a few runs; the rest is a packed product. */
#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/conv_stage.h"
#include "cpu/packed.h"
#include "cpu/space.h"

enum {
    MOST_PIXELS = 448,
    USUAL_PIXELS = 48, /* fewer would want the weights faster than memory gives them */
    LEAST_PIXELS = 12,
    FETCH_PIXELS = 4, /* fetching weights costs about as much as this many more pixels */
    STAGE_COLUMNS = 8 /* staging an input costs about as much as using it for this many columns */
};

typedef struct plan {
    const sbi_packed_plan *product;
    const sbi_conv *conv;
    sbi_chunks chunks;
    int64_t panels, parts; /* into which they are shared out */
    int64_t rows[MOST_PIXELS];
    sbi_run *runs;
    int64_t *first_runs;
} plan;

static double estimate_time(const plan *p, const sbi_chunks *chunks, int64_t parts, int threads) {
    const double columns = (double)(sbi_ceil_div(p->panels, parts) * p->conv->kernels->panel);
    return (double)sbi_ceil_div(sbi_chunks_count(chunks) * parts, threads) *
           ((double)(chunks->pixels + FETCH_PIXELS) * (double)p->product->k * columns +
            (double)sbi_chunks_floats(chunks) * STAGE_COLUMNS);
}

/* The largest chunk whose input stays in L2, unless smaller tasks keep the threads busier. */
static void cut_tasks(plan *p, int threads) {
    const int64_t room = sbi_conv_cache_floats() * 3 / 8;
    int64_t pixels = MOST_PIXELS;
    p->chunks = sbi_chunks_cut(p->conv, pixels);
    while (pixels * 3 / 4 >= USUAL_PIXELS && sbi_chunks_floats(&p->chunks) > room) {
        pixels = pixels * 3 / 4;
        p->chunks = sbi_chunks_cut(p->conv, pixels);
    }
    p->parts = 1;
    double best = estimate_time(p, &p->chunks, 1, threads);
    for (; pixels >= LEAST_PIXELS && threads > 1; pixels = pixels * 3 / 4) {
        const sbi_chunks chunks = sbi_chunks_cut(p->conv, pixels);
        for (int64_t parts = 1; parts <= p->panels; parts *= 2) {
            const double time = estimate_time(p, &chunks, parts, threads);
            if (time < best) {
                best = time;
                p->chunks = chunks;
                p->parts = parts;
            }
        }
    }
}

/* Each tap's channels are a run. It joins the run before if it can, and is cut where a block is. */
static void list_runs(const plan *p) {
    const sbi_conv *c = p->conv;
    const sbi_stage *s = &p->chunks.stage;
    int64_t count = 0, k = 0;
    for (int64_t tap = 0; tap < sbi_conv_taps(c); tap++) {
        int64_t offset =
            tap / c->axes[1].taps * s->axes[0].tap + tap % c->axes[1].taps * s->axes[1].tap;
        for (const int64_t end = k + c->channels; k < end;) {
            const int64_t length = sbi_min(end - k, SBI_DOT_BLOCK - k % SBI_DOT_BLOCK);
            if (k % SBI_DOT_BLOCK == 0) {
                p->first_runs[k / SBI_DOT_BLOCK] = count;
                p->runs[count++] = (sbi_run){offset, 0};
            } else if (p->runs[count - 1].offset + p->runs[count - 1].length != offset) {
                p->runs[count++] = (sbi_run){offset, 0};
            }
            p->runs[count - 1].length += length;
            offset += length;
            k += length;
        }
    }
}

static sb_status run_task(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_conv *c = p->conv;
    int64_t start[3], size[3];
    const int64_t part = sbi_chunks_find(&p->chunks, index, start, size), width = c->kernels->panel;
    const int64_t first = part * p->panels / p->parts * width,
                  end = sbi_min(c->columns, (part + 1) * p->panels / p->parts * width);
    sbi_space space = {0};
    SBI_TRY(sbi_space_open_floats(&space, 1, sbi_chunks_floats(&p->chunks)));
    float *staged = (float *)space.memory;
    sbi_stage_fill(c, &p->chunks.stage, staged,
                   (sbi_stage_part){.sample = start[0],
                                    .samples = size[0],
                                    .channels = c->channels,
                                    .result = {start[1], start[2]}});
    const sbi_packed_task task = {
        .row = (start[0] * c->axes[0].count + start[1]) * c->axes[1].count + start[2],
        .column = first,
        .m = size[0] * size[1] * size[2],
        .n = end - first,
        .depth = sbi_round_up(p->product->k, SBI_DOT_BLOCK),
        .a = staged,
        .rows = p->rows,
        .runs = p->runs,
        .first_runs = p->first_runs};
    return sbi_space_close(&space, sbi_packed_run(p->product, &task));
}

sb_status sbi_packed_convolve(const sbi_packed_plan *product) {
    sbi_conv_args shapes = sbi_packed_conv(product->args);
    shapes.weight.memory = product->args->panels->memory;
    shapes.weight.offset = 0;
    const sbi_conv c = sbi_conv_describe(product->exec, &shapes);
    const int threads = sbi_conv_threads(&c);
    plan p = {product, &c, .panels = sbi_ceil_div(c.columns, c.kernels->panel)};
    cut_tasks(&p, threads);
    const int64_t blocks = sbi_ceil_div(product->k, SBI_DOT_BLOCK),
                  runs = sbi_conv_taps(&c) + blocks;
    p.runs = sbi_alloc((uint64_t)runs * sizeof *p.runs + (uint64_t)blocks * sizeof *p.first_runs);
    if (!p.runs) {
        return SB_ERROR_MEMORY;
    }
    p.first_runs = (void *)(p.runs + runs);
    list_runs(&p);
    sbi_chunks_offsets(&p.chunks, p.rows);
    const sb_status status =
        sbi_parallel_for(threads, sbi_chunks_count(&p.chunks) * p.parts, run_task, &p);
    sbi_free(p.runs);
    return status;
}
