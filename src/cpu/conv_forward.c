/* The forward pass. The weights are packed into panels once. A task stages a chunk of the input,
 * multiplies it by some of the panels, and moves the totals out to y. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/conv_stage.h"
#include "cpu/grid.h"
#include "cpu/space.h"

enum {
    LEAST_PIXELS = 24, /* in a chunk, however many threads there are */
    USUAL_PIXELS = 96, /* enough to repay streaming the weights past them */
    MOST_PIXELS = 448,
    FETCH_PIXELS = 6, /* fetching weights costs about as much as this many more pixels */
    STAGE_COLUMNS = 8 /* staging an input costs about as much as using it for this many columns */
};

typedef struct plan {
    const sbi_conv *conv;
    int64_t depth;
    int64_t panels; /* of a unit */
    /* [unit][panel][depth + 1][width], the last row being the bias. It does not depend on x. */
    float *packed;
    int64_t panel_floats;

    sbi_chunks chunks;
    int64_t parts; /* into which the panels are shared out */
    int64_t group; /* the panels that a strip of pixels meets at once */
    int64_t *rows, *steps;
} plan;

static sb_status pack_panel(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_conv *c = p->conv;
    const sbi_conv_operand *w = &c->weight;
    const int64_t width = c->kernels->panel, unit = index / p->panels;
    const int64_t column = index % p->panels * width, columns = sbi_min(width, c->columns - column);
    float *panel = p->packed + index * p->panel_floats, *bias = panel + p->depth * width;
    float *blank = columns < width ? panel : bias;
    memset(blank, 0, (size_t)(bias + width - blank) * sizeof *blank);
    if (p->depth > 0) {
        const int64_t tap = c->channels * width;
        sbi_move_in(c->kernels, (sbi_box){panel,
                                          sbi_conv_at(w, unit, column),
                                          {{columns, 1, w->column},
                                           {c->channels, width, w->channel},
                                           {c->axes[0].taps, c->axes[1].taps * tap, w->step[0]},
                                           {c->axes[1].taps, tap, w->step[1]}}});
    }
    for (int64_t j = 0; j < columns && c->bias.data; j++) {
        bias[j] = *sbi_conv_at(&c->bias, unit, column + j);
    }
    return sbi_exec_check(c->exec);
}

/* Lanewise units read the same input, so one task takes them all. */
static int64_t count_tasks(const plan *p) {
    const int64_t units = p->conv->lanewise ? 1 : p->conv->units;
    return sbi_chunks_count(&p->chunks) * units * p->parts;
}

static double estimate_time(const plan *p, int threads) {
    const double columns = (double)(sbi_ceil_div(p->panels, p->parts) * p->conv->kernels->panel);
    const double staged = (double)sbi_chunks_floats(&p->chunks);
    return (double)sbi_ceil_div(count_tasks(p), threads) *
           ((double)(p->chunks.pixels + FETCH_PIXELS) * (double)(p->depth + 1) * columns +
            staged * STAGE_COLUMNS);
}

/* The largest chunk whose input stays in L2, unless smaller tasks keep the threads busier. */
static void cut_tasks(plan *p, int threads) {
    const sbi_conv *c = p->conv;
    const int64_t l2 = sbi_cache_floats();
    int64_t pixels = MOST_PIXELS;
    p->chunks = sbi_chunks_cut(c, pixels);
    while (pixels * 3 / 4 >= USUAL_PIXELS && sbi_chunks_floats(&p->chunks) > l2 * 5 / 8) {
        pixels = pixels * 3 / 4;
        p->chunks = sbi_chunks_cut(c, pixels);
    }
    p->group = c->lanewise ? 1 : sbi_max(1, l2 / 4 / SBI_DOT_BLOCK / c->kernels->panel);
    p->group = sbi_min(p->group, p->panels);
    p->parts = c->lanewise ? p->panels : 1;
    plan trial = *p;
    for (; pixels >= LEAST_PIXELS && threads > 1; pixels = pixels * 3 / 4) {
        trial.chunks = sbi_chunks_cut(c, pixels);
        for (trial.parts = c->lanewise ? p->panels : 1; trial.parts <= p->panels;
             trial.parts *= 2) {
            if (estimate_time(&trial, threads) < estimate_time(p, threads)) {
                *p = trial;
            }
        }
    }
}

typedef struct task {
    int64_t start[3], size[3];
    float *staged, *totals;
} task;

static int64_t totals_floats(const plan *p) {
    return (p->chunks.pixels + p->conv->kernels->tile_rows) * p->conv->kernels->panel;
}

static void deliver(const plan *p, const task *t, float *totals, int64_t unit, int64_t column) {
    const sbi_conv *c = p->conv;
    const sbi_conv_operand *y = &c->y;
    const int64_t width = c->kernels->panel, row = t->size[2] * width;
    float *corner = sbi_conv_at(y, unit, column) + t->start[0] * y->sample +
                    t->start[1] * y->step[0] + t->start[2] * y->step[1];
    sbi_move_out(c->kernels, (sbi_box){totals,
                                       corner,
                                       {{sbi_min(width, c->columns - column), 1, y->column},
                                        {t->size[0], t->size[1] * row, y->sample},
                                        {t->size[1], row, y->step[0]},
                                        {t->size[2], width, y->step[1]}}});
}

static sb_status run_panels(const plan *p, const task *t, int64_t unit, int64_t first,
                            int64_t count) {
    const sbi_conv *c = p->conv;
    const int64_t width = c->kernels->panel;
    sbi_conv_block block = {.m = t->size[0] * t->size[1] * t->size[2],
                            .n = sbi_min(count * width, c->columns - first * width),
                            .a = t->staged + p->chunks.stage.first,
                            .rows = p->rows,
                            .totals = t->totals,
                            .b_panel = p->panel_floats,
                            .totals_panel = totals_floats(p),
                            .biased = true,
                            .lanewise = c->lanewise};
    for (int64_t k = 0; !block.last; k += SBI_DOT_BLOCK) {
        SBI_TRY(sbi_exec_check(c->exec));
        block.k = sbi_min(SBI_DOT_BLOCK, p->depth - k);
        block.first = k == 0;
        block.last = k + block.k == p->depth;
        block.steps = p->steps + k;
        block.b = p->packed + (unit * p->panels + first) * p->panel_floats + k * width;
        c->kernels->conv->tiles(&block);
    }
    for (int64_t j = 0; j < count; j++) {
        deliver(p, t, t->totals + j * block.totals_panel, unit, (first + j) * width);
    }
    return SB_OK;
}

static sb_status run_part(const plan *p, const task *t, int64_t unit, int64_t part) {
    const sbi_conv *c = p->conv;
    const int64_t first = part * p->panels / p->parts, end = (part + 1) * p->panels / p->parts;
    const int64_t group = sbi_ceil_div(end - first, sbi_ceil_div(end - first, p->group));
    sbi_stage_fill(c, &p->chunks.stage, t->staged,
                   (sbi_stage_part){.unit = unit,
                                    .column = first * c->kernels->panel,
                                    .sample = t->start[0],
                                    .samples = t->size[0],
                                    .channels = c->channels,
                                    .result = {t->start[1], t->start[2]}});
    for (const int64_t stop = c->lanewise ? c->units : unit + 1; unit < stop; unit++) {
        for (int64_t panel = first; panel < end; panel += group) {
            SBI_TRY(run_panels(p, t, unit, panel, sbi_min(group, end - panel)));
        }
    }
    return SB_OK;
}

static sb_status run_task(const void *argument, int64_t index) {
    const plan *p = argument;
    task t;
    index = sbi_chunks_find(&p->chunks, index, t.start, t.size);
    const int64_t totals = p->group * totals_floats(p), before = sbi_round_up(totals, 16);
    sbi_space space = {0};
    SBI_TRY(sbi_space_open_floats(&space, 1, before + sbi_chunks_floats(&p->chunks)));
    t.totals = (float *)space.memory;
    t.staged = t.totals + before;
    return sbi_space_close(&space, run_part(p, &t, index / p->parts, index % p->parts));
}

static sb_status run(const plan *p, int threads) {
    const sbi_conv *c = p->conv;
    const sbi_stage *s = &p->chunks.stage;
    const sbi_counters taps = {{c->axes[0].taps, c->axes[1].taps, c->channels},
                               {s->axes[0].tap, s->axes[1].tap, s->channel}};
    sbi_chunks_offsets(&p->chunks, p->rows);
    sbi_count_offsets(p->steps, taps, 0, p->depth);
    const bool few_weights = c->units * p->panels * p->panel_floats < (16 << 10);
    SBI_TRY(sbi_parallel_for(few_weights ? 1 : threads, c->units * p->panels, pack_panel, p));
    return sbi_parallel_for(threads, count_tasks(p), run_task, p);
}

sb_status sbi_conv_forward(const sbi_conv *c) {
    const int threads = sbi_conv_threads(c);
    plan p = {.conv = c,
              .depth = sbi_conv_taps(c) * c->channels,
              .panels = sbi_ceil_div(c->columns, c->kernels->panel)};
    p.panel_floats = sbi_times(p.depth + 1, c->kernels->panel);
    cut_tasks(&p, threads);
    const int64_t floats = sbi_times(c->units * p.panels, p.panel_floats);
    const int64_t offsets = p.chunks.pixels + sbi_times(p.depth, 1);
    p.packed = sbi_alloc((uint64_t)floats * sizeof(float) + (uint64_t)offsets * sizeof(int64_t));
    if (!p.packed) {
        return SB_ERROR_MEMORY;
    }
    p.rows = (void *)(p.packed + floats);
    p.steps = p.rows + p.chunks.pixels;
    const sb_status status = run(&p, threads);
    sbi_free(p.packed);
    return status;
}
