/* Convolution as an implicit matrix product; see conv_params.h. The places of a block's 256 k are
 * worked out once, into the group's memory, so the inner loops have no division. */
#include "gpu/kernels/conv_params.h"
#include "gpu/kernels/digits.h"

#define DEPTH 8 /* the steps of k between barriers */
#define THREAD_COLUMNS 4
#define IMAGE_LOADS (GEMM_ROWS * DEPTH / CONV_THREADS)
#define FACTOR_LOADS (CONV_COLUMNS * DEPTH / CONV_THREADS)
#define TOTALS (GEMM_THREAD_ROWS * THREAD_COLUMNS)

INLINE conv_place moved(conv_place from, conv_place stride, int64_t count) {
    from.image += stride.image * (uint64_t)count;
    from.factor += stride.factor * (uint64_t)count;
    from.out += stride.out * (uint64_t)count;
    from.at[0] += stride.at[0] * (uint64_t)count;
    from.at[1] += stride.at[1] * (uint64_t)count;
    return from;
}

INLINE conv_place place_of(conv_place from, const conv_axis *axes, int64_t index) {
    from = moved(from, axes[2].stride, take_digit(&index, axes[2].size));
    from = moved(from, axes[1].stride, take_digit(&index, axes[1].size));
    return moved(from, axes[0].stride, index);
}

/* The number of k in a block. */
INLINE int length_of(const conv_params *p, int64_t block) {
    return (int)least(CONV_BLOCK, p->depth_count - block * CONV_BLOCK);
}

INLINE void place_block(const conv_params *p, LOCAL conv_place *places, int64_t block) {
    const conv_place zero = {0, 0, 0, {0, 0}};
    if (THREAD < length_of(p, block)) {
        places[THREAD] = place_of(zero, p->depth, block * CONV_BLOCK + THREAD);
    }
}

INLINE float image_at(const conv_params *p, GLOBAL const float *image, conv_place row,
                      conv_place k) {
    const bool inside = (row.at[0] + k.at[0] < p->extent[0]) & (row.at[1] + k.at[1] < p->extent[1]);
    return inside ? image[row.image + k.image] : 0;
}

INLINE float finished(const conv_params *p, GLOBAL const float *bias, int64_t channel,
                      float total) {
    return vf_canonical(p->has_bias ? total + bias[p->bias_offset + channel * p->bias_step]
                                    : total);
}

/* The rows are padded so that stores along k spread over the banks. */
typedef struct tile_room {
    float image[DEPTH][GEMM_ROWS + 4], factor[DEPTH][CONV_COLUMNS + 4];
    conv_place rows[GEMM_ROWS], depth[CONV_BLOCK];
} tile_room;

/* Where a thread's load number i lies in a tile of `width`. Neighbouring threads take neighbouring
 * k if `along`, and otherwise neighbouring rows or columns: whichever is consecutive in memory. */
INLINE int load_depth(bool along, int width, int i) {
    return along ? THREAD % DEPTH : THREAD / width + i * (CONV_THREADS / width);
}

INLINE int load_side(bool along, int width, int i) {
    return along ? THREAD / DEPTH + i * (CONV_THREADS / DEPTH) : THREAD % width;
}

typedef struct tile_source {
    GLOBAL const float *image, *factor;
    uint64_t factor_origin;
    int columns; /* that exist */
    bool along;
} tile_source;

/* Steps `first` onwards of a block. Past its end both operands are +0. That can only turn a chain
 * of -0 into +0, as adding it to the total does anyway. */
INLINE void fetch(const conv_params *p, const tile_source *from, LOCAL const tile_room *room,
                  int first, int count, float *images, float *factors) {
    UNROLL
    for (int i = 0; i < IMAGE_LOADS; i++) {
        const int k = first + load_depth(from->along, GEMM_ROWS, i),
                  row = load_side(from->along, GEMM_ROWS, i);
        images[i] = k < count ? image_at(p, from->image, room->rows[row], room->depth[k]) : 0;
    }
    UNROLL
    for (int i = 0; i < FACTOR_LOADS; i++) {
        const int k = first + load_depth(from->along, CONV_COLUMNS, i),
                  column = load_side(from->along, CONV_COLUMNS, i);
        const uint64_t at = from->factor_origin + (uint64_t)column * p->column.stride.factor;
        factors[i] =
            k < count && column < from->columns ? from->factor[at + room->depth[k].factor] : 0;
    }
}

INLINE void stash(LOCAL tile_room *room, bool along, const float *images, const float *factors) {
    UNROLL
    for (int i = 0; i < IMAGE_LOADS; i++) {
        room->image[load_depth(along, GEMM_ROWS, i)][load_side(along, GEMM_ROWS, i)] = images[i];
    }
    UNROLL
    for (int i = 0; i < FACTOR_LOADS; i++) {
        room->factor[load_depth(along, CONV_COLUMNS, i)][load_side(along, CONV_COLUMNS, i)] =
            factors[i];
    }
}

/* The threads form a square of 16 by 16. Each has a quad of columns, and one of every 64 rows. */
INLINE int own_row(int i) {
    return i / 4 * 64 + THREAD % 16 * 4 + i % 4;
}

INLINE int own_column(int j) {
    return THREAD / 16 * THREAD_COLUMNS + j;
}

INLINE void add_products(float *chains, float a, quad b) {
    chains[0] = vf_fma(a, b.x, chains[0]);
    chains[1] = vf_fma(a, b.y, chains[1]);
    chains[2] = vf_fma(a, b.z, chains[2]);
    chains[3] = vf_fma(a, b.w, chains[3]);
}

/* Unrolled further, it tempts compilers to hold a whole tile in registers. */
INLINE void multiply(LOCAL const tile_room *room, float *chains) {
#pragma unroll 2
    for (int k = 0; k < DEPTH; k++) {
        const quad b = *(LOCAL const quad *)&room->factor[k][own_column(0)];
        UNROLL
        for (int i = 0; i < GEMM_THREAD_ROWS; i += 4) {
            const quad a = *(LOCAL const quad *)&room->image[k][own_row(i)];
            add_products(chains + i * THREAD_COLUMNS, a.x, b);
            add_products(chains + (i + 1) * THREAD_COLUMNS, a.y, b);
            add_products(chains + (i + 2) * THREAD_COLUMNS, a.z, b);
            add_products(chains + (i + 3) * THREAD_COLUMNS, a.w, b);
        }
    }
}

/* The next steps are on their way to registers while these are multiplied. */
INLINE void add_block(const conv_params *p, const tile_source *from, LOCAL tile_room *room,
                      int64_t block, float *totals) {
    const int count = length_of(p, block);
    float chains[TOTALS] = {0}, images[IMAGE_LOADS], factors[FACTOR_LOADS];
    place_block(p, room->depth, block);
    BARRIER();
    fetch(p, from, room, 0, count, images, factors);
    int first = 0;
    do {
        stash(room, from->along, images, factors);
        BARRIER();
        first += DEPTH;
        fetch(p, from, room, first, count, images, factors);
        multiply(room, chains);
        BARRIER();
    } while (first < count);
    UNROLL
    for (int i = 0; i < TOTALS; i++) {
        totals[i] += chains[i];
    }
}

/* Groups count through shares, units, tiles of rows and tiles of columns. There is at least one k.
 */
INLINE void run_tile(const conv_params *p, int64_t group, bool along, LOCAL tile_room *room,
                     GLOBAL float *out, GLOBAL const float *image, GLOBAL const float *factor,
                     GLOBAL const float *bias) {
    const int64_t left =
        take_digit(&group, (p->column.size + CONV_COLUMNS - 1) / CONV_COLUMNS) * CONV_COLUMNS;
    const int64_t top = take_digit(&group, (p->row_count + GEMM_ROWS - 1) / GEMM_ROWS) * GEMM_ROWS;
    const int64_t unit = take_digit(&group, p->unit.size), share = group;
    const conv_place corner = moved(moved(p->origin, p->unit.stride, unit), p->column.stride, left);
    const tile_source from = {image, factor, corner.factor,
                              (int)least(CONV_COLUMNS, p->column.size - left), along};
    if (THREAD < GEMM_ROWS) {
        room->rows[THREAD] = place_of(corner, p->rows, least(top + THREAD, p->row_count - 1));
    }
    float totals[TOTALS] = {0};
    int64_t block = 0;
    do {
        add_block(p, &from, room, p->first_block + share + block, totals);
    } while (++block < p->blocks);
    out += share * p->share_step;
    UNROLL
    for (int i = 0; i < TOTALS; i++) {
        const int row = own_row(i / THREAD_COLUMNS), column = own_column(i % THREAD_COLUMNS);
        if (top + row < p->row_count && column < from.columns) {
            out[room->rows[row].out + (uint64_t)column * p->column.stride.out] =
                finished(p, bias, unit * p->column.size + left + column, totals[i]);
        }
    }
}

#define BUFFERS                                                                                    \
    GLOBAL float *out, GLOBAL const float *image, GLOBAL const float *factor,                      \
        GLOBAL const float *bias

/* For the result and the input's gradient, whose rows are pixels. */
KERNEL(conv_pixels, CONV_THREADS, conv_params, BUFFERS) {
    SHARED tile_room room;
    run_tile(&p, GROUP, false, &room, out, image, factor, bias);
}

/* For the weight's gradient, whose k are pixels. */
KERNEL(conv_weights, CONV_THREADS, conv_params, BUFFERS) {
    SHARED tile_room room;
    run_tile(&p, GROUP, true, &room, out, image, factor, bias);
}

INLINE int64_t count_results(const conv_params *p) {
    return p->unit.size * p->column.size * p->row_count;
}

/* Results are numbered by unit, column and row. */
INLINE conv_place place_result(const conv_params *p, int64_t index, int64_t *channel) {
    const int64_t row = take_digit(&index, p->row_count);
    *channel = index;
    const int64_t column = take_digit(&index, p->column.size);
    return place_of(moved(moved(p->origin, p->unit.stride, index), p->column.stride, column),
                    p->rows, row);
}

/* A thread for each result, where a tile would be nearly empty, as in depthwise convolution. */
KERNEL(conv_direct, CONV_THREADS, conv_params, BUFFERS) {
    SHARED conv_place depth[CONV_BLOCK];
    const int64_t results = count_results(&p);
    int64_t share = GROUP, channel;
    const int64_t index =
        take_digit(&share, (results + CONV_THREADS - 1) / CONV_THREADS) * CONV_THREADS + THREAD;
    const conv_place own = place_result(&p, least(index, results - 1), &channel);
    float total = 0;
    for (int64_t i = 0; i < p.blocks; i++) {
        const int64_t block = p.first_block + share + i;
        place_block(&p, depth, block);
        BARRIER();
        const int count = index < results ? length_of(&p, block) : 0;
        float chain = 0;
#pragma unroll 2
        for (int k = 0; k < count; k++) {
            chain = vf_fma(image_at(&p, image, own, depth[k]), factor[own.factor + depth[k].factor],
                           chain);
        }
        total += chain;
        BARRIER();
    }
    if (index < results) {
        out[own.out + (uint64_t)(share * p.share_step)] = finished(&p, bias, channel, total);
    }
}

/* Adds chains[blocks, results], in order, to what the blocks before `first_block` left in out. */
KERNEL(conv_join, CONV_THREADS, conv_params, GLOBAL float *out, GLOBAL const float *chains,
       GLOBAL const float *bias) {
    const int64_t results = count_results(&p), index = GROUP * CONV_THREADS + THREAD;
    if (index < results) {
        int64_t channel;
        const uint64_t at = place_result(&p, index, &channel).out;
        float total = p.first_block > 0 ? out[at] : 0;
        for (int64_t block = 0; block < p.blocks; block++) {
            total += chains[block * results + index];
        }
        out[at] = finished(&p, bias, channel, total);
    }
}
