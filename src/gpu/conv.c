/* The convolution primitive: each pass as the product that conv_params.h describes. */
#include "base/args/conv.h"

#include "gpu/kernels/conv_params.h"
#include "gpu/primitives.h"

enum {
    FEW_COLUMNS = 4,      /* a tile this empty is slower than a thread for each result */
    ENOUGH_GROUPS = 256,  /* fewer do not fill a device, so the blocks of k are shared out */
    MOST_SHARES = 1024,   /* of one launch */
    MOST_CHAINS = 1 << 24 /* the floats that those may leave to be joined */
};

_Static_assert(CONV_BLOCK == SBI_DOT_BLOCK, "a block is the contract's");
_Static_assert(CONV_BLOCK == CONV_THREADS, "a block has a k for each thread");

typedef struct product {
    conv_params p;
    const char *tiled; /* the kernel, unless it is conv_direct */
    void *out, *image, *factor, *bias;
} product;

static uint64_t times(int64_t a, int64_t b) {
    return (uint64_t)a * (uint64_t)b;
}

static conv_axis axis_of(int64_t size, int64_t image, int64_t factor, int64_t out) {
    return (conv_axis){
        size, {.image = (uint64_t)image, .factor = (uint64_t)factor, .out = (uint64_t)out}};
}

/* Adds `distance` along the image's height (0) or width (1). */
static void slide(conv_place *place, const sbi_view *image, int axis, int64_t distance) {
    place->image += times(distance, image->strides[2 + axis]);
    place->at[axis] += (uint64_t)distance;
}

static product product_of(const char *tiled, const sbi_view *out, const sbi_view *image,
                          const sbi_view *factor) {
    product c = {
        .tiled = tiled, .out = out->memory, .image = image->memory, .factor = factor->memory};
    c.p.origin = axis_of(0, image->offset, factor->offset, out->offset).stride;
    c.p.extent[0] = (uint64_t)image->shape[2];
    c.p.extent[1] = (uint64_t)image->shape[3];
    return c;
}

/* The same product, without bias, into chains[shares, units, columns, rows]. */
static conv_params into_chains(conv_params p) {
    conv_axis *axes[] = {&p.rows[2], &p.rows[1], &p.rows[0], &p.column, &p.unit};
    p.share_step = p.blocks = 1;
    for (size_t i = 0; i < SBI_COUNT(axes); i++) {
        axes[i]->stride.out = (uint64_t)p.share_step;
        p.share_step *= axes[i]->size;
    }
    p.origin.out = 0;
    p.has_bias = false;
    return p;
}

/* Each block of k has `groups` groups of its own, and their chains are then added in order. */
static sb_status run_shared(sbi_job *job, const product *c, const char *kernel, int64_t groups) {
    conv_params part = into_chains(c->p), join = c->p;
    const int64_t results = part.share_step, blocks = c->p.blocks;
    const int64_t shares = sbi_min(sbi_min(blocks, MOST_SHARES), MOST_CHAINS / results);
    sbi_view chains;
    SBI_TRY(sbi_job_temporary(job, &chains, SB_FLOAT32, 2, (int64_t[]){shares, results}));
    for (int64_t first = 0; first < blocks; first += shares) {
        part.first_block = join.first_block = first;
        join.blocks = sbi_min(shares, blocks - first);
        join.has_bias = c->p.has_bias && first + shares >= blocks;
        SBI_TRY(SBI_LAUNCH(job, kernel, groups * join.blocks, CONV_THREADS, &part, chains.memory,
                           c->image, c->factor, NULL));
        SBI_TRY(SBI_LAUNCH(job, "conv_join", sbi_ceil_div(results, CONV_THREADS), CONV_THREADS,
                           &join, c->out, chains.memory, c->bias));
    }
    return SB_OK;
}

static sb_status run(sbi_job *job, product *c) {
    conv_params *p = &c->p;
    p->row_count = p->rows[0].size * p->rows[1].size * p->rows[2].size;
    p->depth_count = p->depth[0].size * p->depth[1].size * p->depth[2].size;
    p->blocks = sbi_ceil_div(p->depth_count, CONV_BLOCK);
    const int64_t rows = p->row_count, columns = p->column.size;
    const bool direct =
        p->blocks == 0 ||
        sbi_min(rows, CONV_COLUMNS) * sbi_min(columns, CONV_COLUMNS) <= FEW_COLUMNS * CONV_COLUMNS;
    const char *kernel = direct ? "conv_direct" : c->tiled;
    const int64_t bands = p->unit.size * sbi_ceil_div(columns, CONV_COLUMNS);
    const int64_t groups = direct ? sbi_ceil_div(p->unit.size * columns * rows, CONV_THREADS)
                                  : bands * sbi_ceil_div(rows, job->tiles->GEMM_ROWS);
    /* Tiles of a fixed height are counted, so that the route is the same on every device. */
    if (p->blocks > 1 && (direct ? groups : bands * sbi_ceil_div(rows, 128)) < ENOUGH_GROUPS) {
        return run_shared(job, c, kernel, groups);
    }
    return SBI_LAUNCH(job, kernel, groups, CONV_THREADS, p, c->out, c->image, c->factor, c->bias);
}

/* The weight as [units, height, width, channels that are summed, columns]. Tiles read it across the
 * columns, so for them it is copied into that order. */
static sb_status arrange_weight(sbi_job *job, const sbi_conv_args *args, sbi_view *out) {
    const sbi_view *w = &args->weight;
    const int64_t outputs = w->shape[0] / args->groups;
    *out = *w;
    out->ndim = 5;
    out->shape[0] = args->groups;
    out->strides[0] = (int64_t)times(outputs, w->strides[0]);
    for (int i = 1; i < 5; i++) {
        const int from = (i + 1) % 4;
        out->shape[i] = from == 0 ? outputs : w->shape[from];
        out->strides[i] = w->strides[from];
    }
    if (args->pass == SBI_CONV_RESULT) {
        sbi_view_swap_axes(out, 3, 4);
    }
    return out->shape[4] > FEW_COLUMNS ? sbi_gpu_dense(job, out, out, SB_FLOAT32) : SB_OK;
}

static conv_axis units_of(int64_t units, const sbi_view *image, int64_t channels, uint64_t factor,
                          uint64_t out) {
    return (conv_axis){units,
                       {.image = times(channels, image->strides[1]), .factor = factor, .out = out}};
}

/* The rows are out's (n, i, j), and k is (r, s, channel). Nothing slides over the image yet. */
static product over_pixels(const sbi_view *out, const sbi_view *image, const sbi_view *weight) {
    product c = product_of("conv_pixels", out, image, weight);
    const int64_t channels = weight->shape[3], columns = weight->shape[4];
    c.p.unit = units_of(weight->shape[0], image, channels, (uint64_t)weight->strides[0],
                        times(columns, out->strides[1]));
    c.p.column = axis_of(columns, 0, weight->strides[4], out->strides[1]);
    c.p.rows[0] = axis_of(out->shape[0], image->strides[0], 0, out->strides[0]);
    c.p.depth[2] = axis_of(channels, image->strides[1], weight->strides[3], 0);
    for (int i = 0; i < 2; i++) {
        c.p.rows[1 + i] = axis_of(out->shape[2 + i], 0, 0, out->strides[2 + i]);
        c.p.depth[i] = axis_of(weight->shape[1 + i], 0, weight->strides[1 + i], 0);
    }
    return c;
}

/* Lets two axes of pixels and two of taps slide over x. */
static void slide_windows(conv_params *p, const sbi_conv_args *args, conv_axis *pixels,
                          conv_axis *taps) {
    for (int i = 0; i < 2; i++) {
        slide(&p->origin, &args->x, i, -args->padding[i]);
        slide(&pixels[i].stride, &args->x, i, args->stride[i]);
        slide(&taps[i].stride, &args->x, i, args->dilation[i]);
    }
}

static sb_status result(sbi_job *job, const sbi_conv_args *args, const sbi_view *weight) {
    product c = over_pixels(&args->y, &args->x, weight);
    slide_windows(&c.p, args, &c.p.rows[1], c.p.depth);
    if (args->bias) {
        c.bias = args->bias->memory;
        c.p.has_bias = true;
        c.p.bias_offset = args->bias->offset;
        c.p.bias_step = args->bias->strides[0];
    }
    return run(job, &c);
}

/* Keeps one in `every` of an axis, from `first` on. */
static void thin(conv_params *p, conv_axis *axis, int64_t first, int64_t every) {
    axis->size = sbi_ceil_div(axis->size - first, every);
    p->origin.factor += axis->stride.factor * (uint64_t)first;
    p->origin.out += axis->stride.out * (uint64_t)first;
    axis->stride.factor *= (uint64_t)every;
    axis->stride.out *= (uint64_t)every;
}

/* The inputs phase, phase + stride, ... meet the same evenly spaced taps, at neighbouring places of
 * y. Each later tap meets them further back. */
static void keep_phase(conv_params *p, const sbi_conv_args *args, int axis, int64_t phase) {
    const int64_t stride = args->stride[axis], dilation = args->dilation[axis];
    const int64_t taps = p->depth[axis].size, reach = phase + args->padding[axis];
    int64_t first = 0, every = 1;
    while (first < taps && (reach - first * dilation) % stride != 0) {
        first++;
    }
    while (every < taps && every * dilation % stride != 0) {
        every++;
    }
    thin(p, &p->rows[1 + axis], phase, stride);
    thin(p, &p->depth[axis], first, every);
    slide(&p->origin, &args->y, axis, (reach - first * dilation) / stride);
    slide(&p->rows[1 + axis].stride, &args->y, axis, 1);
    slide(&p->depth[axis].stride, &args->y, axis, -every * dilation / stride);
}

static sb_status input_gradient(sbi_job *job, const sbi_conv_args *args, const sbi_view *weight) {
    for (int64_t row = 0; row < sbi_min(args->stride[0], args->x.shape[2]); row++) {
        for (int64_t column = 0; column < sbi_min(args->stride[1], args->x.shape[3]); column++) {
            product c = over_pixels(&args->x, &args->y, weight);
            keep_phase(&c.p, args, 0, row);
            keep_phase(&c.p, args, 1, column);
            SBI_TRY(run(job, &c));
        }
    }
    return SB_OK;
}

/* The rows are the weight's (c, r, s), and k is y's (n, i, j). */
static sb_status weight_gradient(sbi_job *job, const sbi_conv_args *args) {
    const sbi_view *x = &args->x, *w = &args->weight, *y = &args->y;
    const int64_t outputs = w->shape[0] / args->groups;
    product c = product_of("conv_weights", w, x, y);
    c.p.unit = units_of(args->groups, x, w->shape[1], times(outputs, y->strides[1]),
                        times(outputs, w->strides[0]));
    c.p.column = axis_of(outputs, 0, y->strides[1], w->strides[0]);
    c.p.rows[0] = axis_of(w->shape[1], x->strides[1], 0, w->strides[1]);
    c.p.depth[0] = axis_of(y->shape[0], x->strides[0], y->strides[0], 0);
    for (int i = 0; i < 2; i++) {
        c.p.rows[1 + i] = axis_of(w->shape[2 + i], 0, 0, w->strides[2 + i]);
        c.p.depth[1 + i] = axis_of(y->shape[2 + i], 0, y->strides[2 + i], 0);
    }
    slide_windows(&c.p, args, &c.p.depth[1], &c.p.rows[1]);
    return run(job, &c);
}

sb_status sbi_gpu_conv(sbi_job *job, const sbi_conv_args *args) {
    if (args->pass == SBI_CONV_WEIGHT_GRADIENT) {
        return weight_gradient(job, args);
    }
    sbi_view weight;
    SBI_TRY(arrange_weight(job, args, &weight));
    return args->pass == SBI_CONV_RESULT ? result(job, args, &weight)
                                         : input_gradient(job, args, &weight);
}
