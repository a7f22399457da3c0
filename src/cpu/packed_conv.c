/* Convolution with packed weights. A task stages a chunk of the input, channels last and with its
 * padding, so that a window is a few runs; the rest is a packed product.
 *
 * Padding times a finite weight can change only the sign of a chain that is zero, which no total
 * shows. So the pixels whose first or last row or column of taps is all padding form four bands,
 * which leave those taps out. */
#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/conv_stage.h"
#include "cpu/grid.h"
#include "cpu/packed_plan.h"
#include "cpu/space.h"

enum {
    MOST_PIXELS = 448,
    USUAL_PIXELS = 48, /* fewer would want the weights faster than memory gives them */
    LEAST_PIXELS = 12,
    FETCH_PIXELS = 4, /* fetching weights costs about as much as this many more pixels */
    STAGE_COLUMNS = 8 /* staging an input costs about as much as using it for this many columns */
};

/* The bands: band 2 * axis + 1 has padding at the axis's last tap, and 2 * axis at its first. */
enum {
    INSIDE = SBI_BANDS - 1
};

typedef struct plan {
    const sbi_packed_plan *product;
    const sbi_conv *conv;
    sbi_chunks chunks;
    int64_t panels, parts; /* into which they are shared out */
    int64_t offsets[MOST_PIXELS];
    sbi_run *runs;
    int64_t *first_runs;
} plan;

/* Threads differ in speed, so the last one ends a part of a task after the others. */
static double estimate_time(const plan *p, const sbi_chunks *chunks, int64_t parts, int threads) {
    const double columns = (double)(sbi_ceil_div(p->panels, parts) * p->conv->kernels->panel);
    return ((double)sbi_ceil_div(sbi_chunks_count(chunks) * parts, threads) + 0.25) *
           ((double)(chunks->pixels + FETCH_PIXELS) * (double)p->product->k * columns +
            (double)sbi_chunks_floats(chunks) * STAGE_COLUMNS);
}

/* The largest chunk whose input stays in L2, unless smaller tasks keep the threads busier. */
static void cut_tasks(plan *p, int threads) {
    const int64_t room = sbi_cache_floats() * 3 / 8;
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

static int64_t edge_tap(const sbi_conv *c, int band) {
    return band % 2 ? c->axes[band / 2].taps - 1 : 0;
}

/* Each tap's channels are a run, which joins the one before if it can. Returns the runs' end. */
static sbi_run *list_runs(const plan *p, sbi_run *runs, int64_t start, int band) {
    const sbi_conv *c = p->conv;
    const sbi_stage *s = &p->chunks.stage;
    const int64_t end = sbi_min(start + SBI_DOT_BLOCK, p->product->k);
    sbi_run *next = runs;
    for (int64_t tap = start / c->channels, k = start; k < end; k = ++tap * c->channels) {
        const int64_t at[2] = {tap / c->axes[1].taps, tap % c->axes[1].taps};
        const sbi_run run = {at[0] * s->axes[0].tap + at[1] * s->axes[1].tap + k -
                                 tap * c->channels,
                             sbi_min(end, (tap + 1) * c->channels) - k, k - start};
        if (band != INSIDE && at[band / 2] == edge_tap(c, band)) {
            continue;
        }
        if (next > runs && next[-1].offset + next[-1].length == run.offset &&
            next[-1].k + next[-1].length == run.k) {
            next[-1].length += run.length;
        } else {
            *next++ = run;
        }
    }
    return next;
}

static bool is_padded(const sbi_conv *c, int band, int64_t result) {
    const sbi_conv_axis *a = &c->axes[band / 2];
    const int64_t input = a->origin + result * a->stride + edge_tap(c, band) * a->dilation;
    return input < 0 || input >= a->size;
}

/* Lists the pixels of an edge's band that are not `taken`, but only as many as make high strips. */
static int64_t list_edge(const plan *p, const int64_t *start, const int64_t *size, int band,
                         bool *taken, sbi_row *rows) {
    const int axis = 1 + band / 2;
    const int64_t pixels = size[0] * size[1] * size[2], high = p->conv->kernels->tile_rows;
    const int64_t width = axis == 1 ? size[2] : 1; /* neighbours that share their place on it */
    int64_t count = 0;
    for (int64_t i = 0; i < size[axis]; i++) {
        const bool padded = is_padded(p->conv, band, start[axis] + i);
        for (int64_t first = i * width; padded && first < pixels; first += size[axis] * width) {
            for (int64_t pixel = first; pixel < first + width; pixel++) {
                if (!taken[pixel]) {
                    rows[count++] = (sbi_row){p->offsets[pixel], pixel};
                }
            }
        }
    }
    if (count < sbi_ceil_div(count, high) * (high - 1)) {
        count = sbi_min(count, count / high * high);
    }
    for (int64_t i = 0; i < count; i++) {
        taken[rows[i].place] = true;
    }
    return count;
}

static void list_rows(const plan *p, const int64_t *start, const int64_t *size, sbi_row *rows,
                      sbi_packed_task *task) {
    bool taken[MOST_PIXELS] = {false};
    for (int band = 0; band < INSIDE && p->product->args->finite; band++) {
        task->band_rows[band] = list_edge(p, start, size, band, taken, rows);
        rows += task->band_rows[band];
    }
    for (int64_t pixel = 0; pixel < task->m; pixel++) {
        if (!taken[pixel]) {
            rows[task->band_rows[INSIDE]++] = (sbi_row){p->offsets[pixel], pixel};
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
    sbi_row rows[MOST_PIXELS];
    sbi_packed_task task = {.row = (start[0] * c->axes[0].count + start[1]) * c->axes[1].count +
                                   start[2],
                            .column = first,
                            .m = size[0] * size[1] * size[2],
                            .n = end - first,
                            .depth = sbi_round_up(p->product->k, SBI_DOT_BLOCK),
                            .a = staged,
                            .rows = rows,
                            .runs = p->runs,
                            .first_runs = p->first_runs};
    list_rows(p, start, size, rows, &task);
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
    const int64_t blocks = sbi_ceil_div(product->k, SBI_DOT_BLOCK), lists = blocks * SBI_BANDS;
    const int64_t runs = (sbi_conv_taps(&c) + blocks) * SBI_BANDS;
    p.runs = sbi_alloc((uint64_t)runs * sizeof *p.runs + (uint64_t)(lists + 1) * sizeof(int64_t));
    if (!p.runs) {
        return SB_ERROR_MEMORY;
    }
    p.first_runs = (void *)(p.runs + runs);
    p.first_runs[0] = 0;
    for (int64_t i = 0; i < lists; i++) {
        const sbi_run *end = list_runs(&p, p.runs + p.first_runs[i], i / SBI_BANDS * SBI_DOT_BLOCK,
                                       (int)(i % SBI_BANDS));
        p.first_runs[i + 1] = end - p.runs;
    }
    sbi_chunks_offsets(&p.chunks, p.offsets);
    const sb_status status =
        sbi_parallel_for(threads, sbi_chunks_count(&p.chunks) * p.parts, run_task, &p);
    sbi_free(p.runs);
    return status;
}
