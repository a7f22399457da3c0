#include "cpu/conv_stage.h"

#include <string.h>

/* `step` is the floats that an input takes. */
static sbi_stage_axis plan_axis(const sbi_conv_axis *a, int64_t count, int64_t step) {
    const int64_t reach = (a->taps - 1) * a->dilation;
    const int64_t span = (count - 1) * a->stride + sbi_abs(reach) + 1;
    if (sbi_times(a->taps, count) < span) {
        return (sbi_stage_axis){a->taps, count, a->stride, 0, step, step, sbi_times(count, step)};
    }
    /* Here the stride and the dilation are less than the span, or are never used. */
    return (sbi_stage_axis){.runs = 1,
                            .length = span,
                            .spacing = 1,
                            .low = sbi_min(0, reach),
                            .step = step,
                            .result = sbi_times(a->stride, step),
                            .tap = sbi_times(sbi_abs(a->dilation), step) * (reach < 0 ? -1 : 1)};
}

static int64_t axis_floats(const sbi_stage_axis *a) {
    return sbi_times(sbi_times(a->runs, a->length), a->step);
}

sbi_stage sbi_stage_plan(const sbi_conv *c, int64_t height, int64_t width, bool planar) {
    /* An extra cache line keeps neighbouring pixels of many channels from sharing a set. */
    const int64_t pitch = c->channels + (c->channels > 0 && c->channels % 128 == 0 ? 16 : 0);
    const int64_t element = c->lanewise ? c->kernels->panel : 1;
    sbi_stage s;
    s.axes[1] = plan_axis(&c->axes[1], width, planar ? element : pitch);
    s.axes[0] = plan_axis(&c->axes[0], height, axis_floats(&s.axes[1]));
    s.channel = planar ? axis_floats(&s.axes[0]) : 1;
    s.sample = sbi_times(axis_floats(&s.axes[0]), planar ? c->channels : 1);
    s.first = sbi_times(-s.axes[0].low, s.axes[0].step) + sbi_times(-s.axes[1].low, s.axes[1].step);
    return s;
}

sbi_stage sbi_stage_in_place(const sbi_conv *c) {
    sbi_stage s = {.sample = c->x.sample, .channel = c->x.channel};
    for (int i = 0; i < 2; i++) {
        s.axes[i].result = c->axes[i].stride * c->x.step[i];
        s.axes[i].tap = c->axes[i].dilation * c->x.step[i];
        s.first += c->axes[i].origin * c->x.step[i];
    }
    return s;
}

/* The part of a run that lies inside x: its length and strides, and where it starts. */
typedef struct run {
    sbi_move_axis axis;
    int64_t near, far;
} run;

static run clip_run(const sbi_conv *c, const sbi_stage *stage, int axis, int64_t result,
                    int64_t number) {
    const sbi_conv_axis *a = &c->axes[axis];
    const sbi_stage_axis *s = &stage->axes[axis];
    const int64_t start = a->origin + result * a->stride + s->low + number * a->dilation;
    const int64_t skip = sbi_ceil_div(sbi_max(0, -start), s->spacing);
    const int64_t end = sbi_min(s->length, sbi_ceil_div(sbi_max(0, a->size - start), s->spacing));
    if (skip >= end) {
        return (run){0};
    }
    return (run){{end - skip, s->step, s->spacing * c->x.step[axis]},
                 (number * s->length + skip) * s->step,
                 (start + skip * s->spacing) * c->x.step[axis]};
}

static bool has_padding(const sbi_conv *c, const sbi_stage *stage, const sbi_stage_part *part) {
    for (int axis = 0; axis < 2; axis++) {
        const sbi_stage_axis *s = &stage->axes[axis];
        if (clip_run(c, stage, axis, part->result[axis], 0).axis.n < s->length ||
            clip_run(c, stage, axis, part->result[axis], s->runs - 1).axis.n < s->length) {
            return true;
        }
    }
    return false;
}

static void fill_sample(const sbi_conv *c, const sbi_stage *stage, float *to,
                        const sbi_stage_part *part, int64_t sample) {
    const int64_t columns = c->lanewise ? sbi_min(c->kernels->panel, c->columns - part->column) : 1;
    if (has_padding(c, stage, part) || (c->lanewise && columns < c->kernels->panel)) {
        const int64_t floats =
            part->channels == c->channels ? stage->sample : part->channels * stage->channel;
        memset(to, 0, (size_t)floats * sizeof *to);
    }
    for (int64_t i = 0; i < stage->axes[0].runs; i++) {
        const run down = clip_run(c, stage, 0, part->result[0], i);
        for (int64_t j = 0; j < stage->axes[1].runs && down.axis.n > 0; j++) {
            const run across = clip_run(c, stage, 1, part->result[1], j);
            if (across.axis.n == 0) {
                continue;
            }
            float *from = sbi_conv_at(&c->x, part->unit, part->column) + sample * c->x.sample +
                          part->channel * c->x.channel;
            sbi_move_in(c->kernels, (sbi_box){to + down.near + across.near,
                                              from + down.far + across.far,
                                              {{columns, 1, c->x.column},
                                               {part->channels, stage->channel, c->x.channel},
                                               down.axis,
                                               across.axis}});
        }
    }
}

void sbi_stage_fill(const sbi_conv *c, const sbi_stage *stage, float *to, sbi_stage_part part) {
    for (int64_t i = 0; i < part.samples && stage->sample > 0; i++) {
        fill_sample(c, stage, to + i * stage->sample, &part, part.sample + i);
    }
}

void sbi_count_offsets(int64_t *offsets, sbi_counters counters, int64_t first, int64_t count) {
    if (count == 0) {
        return;
    }
    const int64_t *n = counters.n, *step = counters.step;
    int64_t i = first / n[2] / n[1], j = first / n[2] % n[1], k = first % n[2];
    for (const int64_t *end = offsets + count; offsets < end; k = 0) {
        const int64_t base = i * step[0] + j * step[1];
        for (const int64_t stop = sbi_min(n[2], k + (end - offsets)); k < stop; k++) {
            *offsets++ = base + k * step[2];
        }
        if (++j == n[1]) {
            j = 0;
            i++;
        }
    }
}

sbi_chunks sbi_chunks_cut(const sbi_conv *c, int64_t pixels) {
    sbi_chunks x = {.extent = {c->samples, c->axes[0].count, c->axes[1].count}, .pixels = 1};
    for (int i = 2; i >= 0; i--) {
        x.count[i] = sbi_ceil_div(x.extent[i], sbi_max(1, pixels));
        x.size[i] = sbi_ceil_div(x.extent[i], x.count[i]);
        x.pixels *= x.size[i];
        pixels /= x.extent[i];
    }
    x.stage = sbi_stage_plan(c, x.size[1], x.size[2], c->lanewise);
    return x;
}

int64_t sbi_chunks_find(const sbi_chunks *chunks, int64_t index, int64_t start[3],
                        int64_t size[3]) {
    for (int i = 2; i >= 0; index /= chunks->count[i--]) {
        start[i] = index % chunks->count[i] * chunks->size[i];
        size[i] = sbi_min(chunks->size[i], chunks->extent[i] - start[i]);
    }
    return index;
}

void sbi_chunks_offsets(const sbi_chunks *chunks, int64_t *offsets) {
    const sbi_stage *s = &chunks->stage;
    const sbi_counters pixels = {{chunks->size[0], chunks->size[1], chunks->size[2]},
                                 {s->sample, s->axes[0].result, s->axes[1].result}};
    sbi_count_offsets(offsets, pixels, 0, chunks->pixels);
}
