/* A convolution's input, copied with its padding so that no tap needs a test. */
#ifndef SBI_CPU_CONV_STAGE_H
#define SBI_CPU_CONV_STAGE_H

#include "cpu/conv_form.h"

/* An axis holds `runs` runs of `length` inputs, `spacing` apart in x. That is one run of all that
 * the results span, or, where a stride or dilation would leave most unread, a run for each tap. */
typedef struct sbi_stage_axis {
    int64_t runs, length, spacing;
    int64_t low;         /* where the first run starts, counted from the first result's first tap */
    int64_t step;        /* in floats, like the next two */
    int64_t result, tap; /* from one to the next */
} sbi_stage_axis;

typedef struct sbi_stage {
    sbi_stage_axis axes[2];
    int64_t sample, channel; /* strides; lanewise columns have 1 */
    int64_t first;           /* the offset of the first result's first tap */
} sbi_stage;

/* The layout for height x width results a sample. Channels come last, or each has a plane. */
sbi_stage sbi_stage_plan(const sbi_conv *c, int64_t height, int64_t width, bool planar);

/* x's own layout. Only for an x that is not empty, and that no tap falls outside. */
sbi_stage sbi_stage_in_place(const sbi_conv *c);

/* A part of the input. It has some of the channels only in a planar stage of one sample. */
typedef struct sbi_stage_part {
    int64_t unit, column; /* a lanewise stage holds the panel that starts at this column */
    int64_t sample, samples, channel, channels;
    int64_t result[2]; /* the first that it serves */
} sbi_stage_part;

void sbi_stage_fill(const sbi_conv *c, const sbi_stage *stage, float *to, sbi_stage_part part);

/* The results cut into boxes, each of consecutive pixels: by samples, rows and columns. */
typedef struct sbi_chunks {
    int64_t extent[3], size[3], count[3];
    int64_t pixels; /* of a whole chunk */
    sbi_stage stage;
} sbi_chunks;

/* Chunks of at most `pixels`, all much alike. Only the outermost axis that is cut can fall short in
 * the last, so its pixels' offsets are the first of a whole chunk's. */
sbi_chunks sbi_chunks_cut(const sbi_conv *c, int64_t pixels);

static inline int64_t sbi_chunks_count(const sbi_chunks *chunks) {
    return chunks->count[0] * chunks->count[1] * chunks->count[2];
}

static inline int64_t sbi_chunks_floats(const sbi_chunks *chunks) {
    return sbi_times(chunks->stage.sample, chunks->size[0]);
}

/* Finds chunk `index`, and returns what is left of the index beyond the count. */
int64_t sbi_chunks_find(const sbi_chunks *chunks, int64_t index, int64_t start[3], int64_t size[3]);

/* Where a whole chunk's pixels lie in the stage. */
void sbi_chunks_offsets(const sbi_chunks *chunks, int64_t *offsets);

/* Three nested counters, outermost first, and what each adds to an offset. */
typedef struct sbi_counters {
    int64_t n[3], step[3];
} sbi_counters;

/* The offsets of `count` positions from `first`. */
void sbi_count_offsets(int64_t *offsets, sbi_counters counters, int64_t first, int64_t count);

#endif
