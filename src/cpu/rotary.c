/* Rotary embedding on the CPU. x's leading axes are split into those along which the position
 * varies and those, such as heads, along which it repeats. A task finds the factors of a few
 * positions, and applies them to every repeat. */
#include "base/args/rotary.h"

#include "base/error.h"
#include "base/pool.h"
#include "cpu/attention_kernels.h"
#include "cpu/cast.h"
#include "cpu/lines.h"
#include "cpu/primitives.h"
#include "cpu/space.h"

enum {
    MOST_ROWS = 32,     /* a task's positions, where their rows are adjacent... */
    SCATTERED_ROWS = 8, /* ...and where each is a stream of its own */
    GRAIN = 1 << 16
};

/* A view's axes of each kind. */
typedef struct split {
    sbi_view varying, repeating;
} split;

typedef struct plan {
    const sbi_exec *exec;
    const sbi_rotary_args *args;
    const sbi_rotary_kernels *kernels;
    split x, out;
    sbi_view positions; /* by the varying axes */
    int64_t position_count, repeats, rows, parts, dim, pitch;
    const float *frequencies;
} plan;

static split split_axes(const sbi_view *view, const sbi_view *positions) {
    split s = {0};
    for (int axis = 0; axis < positions->ndim; axis++) {
        sbi_view *side = positions->strides[axis] != 0 ? &s.varying : &s.repeating;
        side->shape[side->ndim] = view->shape[axis];
        side->strides[side->ndim++] = view->strides[axis];
    }
    return s;
}

static int64_t locate(const sbi_view *view, int64_t index) {
    return sbi_view_locate(view, view->ndim, index);
}

static float position_at(const plan *p, int64_t index) {
    const int64_t at = locate(&p->positions, index);
    const int64_t own =
        p->args->positions ? ((const int64_t *)sbi_view_address(p->args->positions))[at] : at;
    return (float)(int64_t)((uint64_t)own + (uint64_t)p->args->offset);
}

/* Rows whose elements are not contiguous pass through `room`, one at a time. */
static void rotate_scattered(const plan *p, const sbi_rotation *r, float *room) {
    const int last = p->args->x.ndim - 1;
    const sbi_line staged = {room, 1, p->dim, SB_FLOAT32};
    const int64_t zero = 0;
    for (int64_t i = 0; i < r->rows; i++) {
        sbi_move_line(staged, (sbi_line){r->from + r->from_offsets[i], p->args->x.strides[last],
                                         p->dim, SB_FLOAT32});
        p->kernels->rotate(&(sbi_rotation){room, room, r->factors + 2 * i * r->pitch, &zero, &zero,
                                           1, r->pairs, r->dim, r->pitch, r->interleaved});
        sbi_move_line(
            (sbi_line){r->to + r->to_offsets[i], p->args->out.strides[last], p->dim, SB_FLOAT32},
            staged);
    }
}

static sb_status run_rows(const plan *p, int64_t first, int64_t part, float *factors) {
    const sbi_rotary_args *args = p->args;
    const int last = args->x.ndim - 1;
    int64_t to_offsets[MOST_ROWS], from_offsets[MOST_ROWS];
    sbi_rotation r = {.factors = factors,
                      .to_offsets = to_offsets,
                      .from_offsets = from_offsets,
                      .rows = sbi_min(p->rows, p->position_count - first),
                      .pairs = args->pairs,
                      .dim = p->dim,
                      .pitch = p->pitch,
                      .interleaved = args->interleaved};
    for (int64_t i = 0; i < r.rows; i++) {
        to_offsets[i] = locate(&p->out.varying, first + i);
        from_offsets[i] = locate(&p->x.varying, first + i);
        p->kernels->factors(factors + 2 * i * p->pitch, p->pitch, p->frequencies, args->pairs,
                            position_at(p, first + i), args->inverse ? -1 : 1, args->interleaved);
    }
    float *out = sbi_view_address(&args->out);
    const float *x = sbi_view_address(&args->x);
    const int64_t share = sbi_ceil_div(p->repeats, p->parts);
    for (int64_t i = part * share; i < sbi_min(p->repeats, (part + 1) * share); i++) {
        r.to = out + locate(&p->out.repeating, i);
        r.from = x + locate(&p->x.repeating, i);
        if (args->x.strides[last] == 1 && args->out.strides[last] == 1) {
            p->kernels->rotate(&r);
        } else {
            rotate_scattered(p, &r, factors + 2 * p->rows * p->pitch);
        }
        SBI_TRY(i % 64 == 0 ? sbi_exec_check(p->exec) : SB_OK);
    }
    return SB_OK;
}

static sb_status run_task(const void *argument, int64_t index) {
    const plan *p = argument;
    sbi_space space = {0};
    SBI_TRY(sbi_space_open_floats(&space, 2 * p->rows + 1, sbi_max(p->pitch, p->dim)));
    return sbi_space_close(
        &space, run_rows(p, index / p->parts * p->rows, index % p->parts, (float *)space.memory));
}

static sb_status run(plan *p, float *frequencies) {
    const sbi_rotary_args *args = p->args;
    if (args->inv_freq) {
        for (int64_t i = args->pairs; i < p->pitch; i++) {
            frequencies[i] = 0;
        }
        sbi_move_line((sbi_line){frequencies, 1, args->pairs, SB_FLOAT32},
                      sbi_line_at(args->inv_freq, 0, args->pairs));
    } else {
        p->kernels->frequencies(frequencies, args->pairs, (float)args->base);
    }
    p->frequencies = frequencies;
    const int threads = sbi_threads_for(p->exec, sbi_view_count(&args->x), GRAIN);
    const int64_t bands = sbi_ceil_div(p->position_count, p->rows);
    p->parts = threads > 1 ? sbi_min(p->repeats, sbi_ceil_div(4 * threads, bands)) : 1;
    return sbi_parallel_for(threads, bands * p->parts, run_task, p);
}

sb_status sbi_cpu_rotary(const sbi_exec *exec, const sbi_rotary_args *args) {
    const int last = args->x.ndim - 1;
    sbi_view positions = args->positions ? *args->positions : args->x;
    for (int axis = 0; !args->positions && axis < last; axis++) {
        positions.strides[axis] = axis == last - 1; /* so that a row's offset is its time */
    }
    positions.ndim = last;
    plan p = {.exec = exec,
              .args = args,
              .kernels = sbi_cpu_kernels(exec)->attention->rotary,
              .x = split_axes(&args->x, &positions),
              .out = split_axes(&args->out, &positions),
              .positions = split_axes(&positions, &positions).varying,
              .dim = args->x.shape[last],
              .pitch = sbi_round_up(args->pairs, SBI_ROTARY_PADDING) * (args->interleaved ? 2 : 1)};
    p.position_count = sbi_view_count(&p.x.varying);
    p.repeats = sbi_view_count(&p.x.repeating);
    p.rows = sbi_min(p.position_count,
                     args->out.strides[last - 1] == p.dim ? MOST_ROWS : SCATTERED_ROWS);
    sbi_space space = {.shared = true};
    SBI_TRY(sbi_space_open_floats(&space, 1, p.pitch));
    return sbi_space_close(&space, run(&p, (float *)space.memory));
}
