/* Deviations from the mean of each group, scaled. Each pass reads a group a piece at a time. */
#include <math.h>

#include "base/args/center.h"
#include "base/flags.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/lines.h"
#include "cpu/primitives.h"
#include "cpu/sum.h"

enum {
    PIECE = 2048,
    TASK_ELEMENTS = 1 << 14
};

typedef struct plan {
    const sbi_exec *exec;
    const sbi_center_args *args;
    int64_t groups, groups_per_task;
} plan;

typedef struct workspace {
    const plan *plan;
    const sbi_kernels *kernels;
    int64_t first, n, visible; /* the piece held; its visible values are at the front of x */
    float x[PIECE], mask[PIECE], terms[PIECE];
    sbi_sum sum;
} workspace;

static void read_floats(const workspace *w, float *to, const sbi_view *from) {
    for (int64_t done = 0; done < w->n;) {
        const sbi_line line = sbi_line_at(from, w->first + done, w->n - done);
        w->kernels->to_float(to + done, 1, line);
        done += line.n;
    }
}

static sb_status load_piece(workspace *w, int64_t first, int64_t end) {
    const sbi_center_args *args = w->plan->args;
    if (w->first == first) {
        return SB_OK;
    }
    w->first = first;
    w->n = w->visible = sbi_min(PIECE, end - first);
    read_floats(w, w->x, &args->x);
    if (args->masked) {
        read_floats(w, w->mask, &args->mask);
        int64_t visible = 0;
        for (int64_t i = 0; i < w->n; i++) {
            SBI_TRY(sbi_check_flag("mask", w->mask[i]));
            w->x[visible] = w->x[i];
            visible += w->mask[i] != 0;
        }
        w->visible = visible;
    }
    return sbi_exec_check(w->plan->exec);
}

/* The mean is found twice: relative to the first value, so that equal ones give exact zeros, and
 * then relative to that estimate, so that an outlier in first place costs no accuracy. */
typedef struct moments {
    int64_t count;
    float origin, mean, scale;
} moments;

static sb_status find_mean(workspace *w, int64_t start, int64_t end, moments *m, bool from_first) {
    m->count = 0;
    sbi_sum_start(&w->sum, w->kernels);
    for (int64_t first = start; first < end; first += PIECE) {
        SBI_TRY(load_piece(w, first, end));
        const float origin = m->origin = from_first && m->count == 0 ? w->x[0] : m->origin;
        for (int64_t i = 0; i < w->visible; i++) {
            w->terms[i] = w->x[i] - origin;
        }
        sbi_sum_add(&w->sum, w->terms, w->visible);
        m->count += w->visible;
    }
    m->mean = sbi_sum_finish(&w->sum) / (float)m->count;
    return SB_OK;
}

static void find_deviations(workspace *w, moments m) {
    for (int64_t i = 0; i < w->visible; i++) {
        w->terms[i] = (w->x[i] - m.origin) - m.mean;
    }
}

/* What the deviations are divided by. */
static sb_status find_scale(workspace *w, int64_t start, int64_t end, moments *m) {
    const sb_rl_scaling scaling = w->plan->args->scaling;
    const float all = (float)m->count, others = (float)sbi_max(m->count - 1, 1);
    if (scaling == SB_RL_UNSCALED || scaling == SB_RL_LEAVE_ONE_OUT) {
        m->scale = scaling == SB_RL_UNSCALED ? 1 : others / all;
        return SB_OK;
    }
    sbi_sum_start(&w->sum, w->kernels);
    for (int64_t first = start; first < end; first += PIECE) {
        SBI_TRY(load_piece(w, first, end));
        find_deviations(w, *m);
        for (int64_t i = 0; i < w->visible; i++) {
            w->terms[i] *= w->terms[i];
        }
        sbi_sum_add(&w->sum, w->terms, w->visible);
    }
    const float variance = sbi_sum_finish(&w->sum) / (scaling == SB_RL_SAMPLE_STD ? others : all);
    m->scale = sqrtf(variance) + (float)w->plan->args->eps;
    return SB_OK;
}

static void write_piece(workspace *w, moments m) {
    const sbi_center_args *args = w->plan->args;
    find_deviations(w, m);
    for (int64_t i = 0; i < w->visible; i++) {
        w->terms[i] = m.scale == 0 ? 0 : w->terms[i] / m.scale;
    }
    for (int64_t i = w->n, next = w->visible; next < i; i--) { /* back to their places */
        w->terms[i - 1] = w->mask[i - 1] != 0 ? w->terms[--next] : 0;
    }
    for (int64_t done = 0; done < w->n;) {
        const sbi_line to = sbi_line_at(&args->out, w->first + done, w->n - done);
        w->kernels->to_float((float *)to.data, to.stride,
                             (sbi_line){w->terms + done, 1, to.n, SB_FLOAT32});
        done += to.n;
    }
}

static sb_status center_groups(const void *argument, int64_t index) {
    const plan *p = argument;
    workspace *w = sbi_scratch(SBI_SCRATCH_TASK, sizeof *w);
    if (!w) {
        return SB_ERROR_MEMORY;
    }
    w->plan = p;
    w->kernels = sbi_cpu_kernels(p->exec);
    w->first = -1;
    for (int64_t group = index * p->groups_per_task;
         group < sbi_min((index + 1) * p->groups_per_task, p->groups); group++) {
        const int64_t start = group * p->args->length, end = start + p->args->length;
        moments m = {0};
        SBI_TRY(find_mean(w, start, end, &m, true));
        m.origin += m.mean;
        SBI_TRY(find_mean(w, start, end, &m, false));
        SBI_TRY(find_scale(w, start, end, &m));
        for (int64_t first = start; first < end; first += PIECE) {
            SBI_TRY(load_piece(w, first, end));
            write_piece(w, m);
        }
    }
    return SB_OK;
}

sb_status sbi_cpu_center(const sbi_exec *exec, const sbi_center_args *args) {
    const plan p = {exec, args, sbi_view_count(&args->x) / args->length,
                    sbi_ceil_div(TASK_ELEMENTS, args->length)};
    return sbi_parallel_for(exec->threads, sbi_ceil_div(p.groups, p.groups_per_task), center_groups,
                            &p);
}
