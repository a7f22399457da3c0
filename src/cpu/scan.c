/* Planning a scan: its axes of environments, which way its memory runs, and its blocks' shape. */
#include "base/integer.h"
#include "base/pool.h"
#include "cpu/primitives.h"
#include "cpu/scan_plan.h"

enum {
    GROUP = SBI_SCAN_GROUP,
    USUAL_BLOCK = 4096,               /* elements */
    TIME_MAJOR_ROW = USUAL_BLOCK / 4, /* four steps then share a load and a store of the carry */
    THREAD_ELEMENTS = 1 << 14,
    UNCACHED_BYTES = 16 << 20
};

/* Whether, in every operand, `axis` steps over exactly `count` positions of `inner`. */
static bool continues(const sbi_scan_args *args, int axis, int inner, int64_t count) {
    for (int role = 0; role < SBI_ROLES; role++) {
        const int64_t *strides = args->views[role].strides;
        if (args->names[role] && strides[axis] != count * strides[inner]) {
            return false;
        }
    }
    return true;
}

/* The environments are the longest run of batch axes that acts as one. Returns its last axis. */
static int find_environments(sbi_scan_plan *p) {
    const int64_t *shape = p->args->views[SBI_ROLE_RESULT].shape;
    const int time = p->args->axes - 1;
    int best_first = 0, best_last = -1;
    p->envs = p->outer = 1;
    for (int last = time - 1; last >= 0; last--) {
        int first = last;
        int64_t count = shape[last];
        while (first > 0 && (shape[first - 1] == 1 || continues(p->args, first - 1, last, count))) {
            count *= shape[--first];
        }
        if (shape[last] > 1 && count > p->envs) {
            p->envs = count;
            best_first = first;
            best_last = last;
        }
    }
    for (int axis = 0; axis < time; axis++) {
        p->outer_axis[axis] = axis < best_first || axis > best_last;
        p->outer *= p->outer_axis[axis] ? shape[axis] : 1;
    }
    p->steps = shape[time];
    return best_last;
}

static void orient_operands(sbi_scan_plan *p, int env_axis) {
    const sbi_scan_args *args = p->args;
    const int time = args->axes - 1;
    p->lead = args->names[SBI_ROLE_REWARDS] ? SBI_ROLE_REWARDS : SBI_ROLE_TERMINATED;
    const int64_t *lead = args->views[p->lead].strides;
    p->time_major =
        env_axis >= 0 && (p->steps == 1 || sbi_abs(lead[env_axis]) < sbi_abs(lead[time]));
    for (int role = 0; role < SBI_ROLES; role++) {
        const sbi_view *view = &args->views[role];
        if (args->names[role]) {
            const int64_t env = env_axis >= 0 ? view->strides[env_axis] : 0,
                          step = view->strides[time];
            p->operands[role] =
                (sbi_operand){sbi_view_address(view),
                              view->dtype,
                              (int64_t)sb_dtype_size(view->dtype),
                              p->time_major ? step : env,
                              p->time_major ? env : step,
                              view->ndim > args->axes ? view->strides[args->axes] : 0};
        }
    }
}

static int64_t count_bytes(const sbi_scan_plan *p) {
    int64_t bytes = 0;
    for (int role = 0; role < SBI_ROLES; role++) {
        if (p->args->names[role]) {
            bytes += sbi_view_count(&p->args->views[role]) * p->operands[role].size;
        }
    }
    return bytes;
}

/* Rows are long, since memory is fastest in long runs. */
static void shape_blocks(sbi_scan_plan *p) {
    const int64_t most_envs = sbi_min(p->task_envs, SBI_SCAN_STATE / p->slots / GROUP * GROUP);
    if (p->time_major) {
        p->block_envs = sbi_min(most_envs, TIME_MAJOR_ROW);
        p->block_steps = USUAL_BLOCK / p->block_envs;
        if (p->operands[SBI_ROLE_RESULT].column != 1) { /* the results will be transposed */
            p->block_steps = sbi_round_up(p->block_steps, GROUP);
        }
    } else {
        const int64_t lanes = p->kernels->lanes;
        p->block_steps = sbi_min(SBI_SCAN_ROW, sbi_round_up(p->steps, GROUP));
        p->block_envs =
            sbi_min(most_envs, sbi_max(USUAL_BLOCK / lanes / p->block_steps, 1) * lanes);
    }
}

sb_status sbi_cpu_scan(const sbi_exec *exec, const sbi_scan_args *args) {
    sbi_scan_plan p = {.exec = exec, .kernels = sbi_cpu_kernels(exec), .args = args};
    orient_operands(&p, find_environments(&p));
    p.slots = args->kind == SBI_SCAN_N_STEP ? args->window : sbi_scan_carried(args->kind);
    p.uncached = count_bytes(&p) > UNCACHED_BYTES;
    const int threads = sbi_threads_for(exec, p.outer * p.envs * p.steps, THREAD_ELEMENTS);
    p.task_envs = sbi_round_up(sbi_ceil_div(p.envs, sbi_ceil_div(threads, p.outer)), GROUP);
    shape_blocks(&p);
    return sbi_parallel_for(threads, p.outer * sbi_ceil_div(p.envs, p.task_envs), sbi_scan_task,
                            &p);
}
