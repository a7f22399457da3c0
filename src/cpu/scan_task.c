/* One thread's share of a scan: walking its environments through time, a block at a time. */
#include <string.h>

#include "base/flags.h"
#include "base/integer.h"
#include "base/memory.h"
#include "cpu/scan_plan.h"

typedef struct workspace {
    float terms[SBI_SCAN_TERMS * SBI_SCAN_GROUP * SBI_SCAN_PITCH];
    uint32_t flags[2 * SBI_SCAN_ROW];
    float state[SBI_SCAN_STATE];
    sbi_scan_buffers buffers;
    const float *streams[SBI_ROLES];
    float edge[SBI_SCAN_ROW];
    bool ended[SBI_SCAN_ROW]; /* the environment's last visible step has been marked */
    int64_t waiting;          /* how many have not */
} workspace;
_Static_assert(sizeof(workspace) <= SBI_SCRATCH_LIMIT, "it is a scratch buffer");

/* Where a block starts, and its size. */
typedef struct place {
    int64_t env, step, envs, steps;
    bool starts_group; /* it is its environments' first */
} place;

static sbi_operand operand_at(const sbi_scan_plan *p, sbi_operand x, int64_t env, int64_t step) {
    if (!x.data) {
        return x;
    }
    return p->time_major ? sbi_operand_at(x, step, env) : sbi_operand_at(x, env, step);
}

/* A task's n-th block: its groups of environments in turn, each in the scan's direction. Past the
 * last, `envs` is 0 or less. */
static place find_place(const sbi_scan_plan *p, int64_t first_env, int64_t n) {
    const int64_t blocks = sbi_ceil_div(p->steps, p->block_steps), nth = n % blocks;
    const int64_t env = first_env + n / blocks * p->block_envs,
                  end = sbi_min(first_env + p->task_envs, p->envs);
    const int64_t step =
        (sbi_scan_is_forward(p->args->kind) ? nth : blocks - 1 - nth) * p->block_steps;
    return (place){env, step, sbi_min(p->block_envs, end - env),
                   sbi_min(p->block_steps, p->steps - step), nth == 0};
}

static void read_edge(const sbi_scan_plan *p, workspace *w, const sbi_operand *operands, place at) {
    const sbi_operand edge = operand_at(p, operands[SBI_ROLE_EDGE], at.env, 0);
    p->kernels->to_float(
        w->edge, 1,
        (sbi_line){edge.data, p->time_major ? edge.column : edge.row, at.envs, edge.dtype});
}

static sb_status reset_state(const sbi_scan_plan *p, workspace *w, const sbi_operand *operands,
                             place at) {
    const int64_t lanes = p->kernels->lanes;
    memset(w->state, 0, (size_t)(sbi_round_up(at.envs, lanes) * p->slots) * sizeof(float));
    if (!operands[SBI_ROLE_EDGE].data || !sbi_scan_is_seeded(p->args->kind)) {
        return SB_OK;
    }
    read_edge(p, w, operands, at);
    for (int64_t env = 0; env < at.envs && p->args->kind == SBI_SCAN_SHIFT; env++) {
        SBI_TRY(sbi_check_flag(p->args->names[SBI_ROLE_EDGE], w->edge[env]));
    }
    for (int64_t env = 0; env < at.envs; env += lanes) {
        memcpy(w->state + env * p->slots, w->edge + env,
               (size_t)sbi_min(lanes, at.envs - env) * sizeof(float));
    }
    return SB_OK;
}

/* Points a role at a buffer of zeros that can be marked. */
static float *clear_role(sbi_scan_block *b, workspace *w, int role, bool one_row) {
    b->in[role] = (sbi_rows){w->buffers.roles[role], one_row ? 0 : b->columns};
    return memset(b->in[role].data, 0,
                  (size_t)(one_row ? 1 : b->rows) * (size_t)b->columns * sizeof(float));
}

/* Flags each environment's last visible step, and puts last_value there as its bootstrap value.
 * Returns how many environments have none so far. */
static int64_t mark_last_steps(const sbi_scan_plan *p, workspace *w, sbi_scan_block *b, place at) {
    const bool has_edge = p->operands[SBI_ROLE_EDGE].data != NULL,
               alike = !b->masked && !p->time_major;
    float *last = clear_role(b, w, SBI_ROLE_LAST, alike);
    if (alike && !has_edge) {
        last[at.steps - 1] = 1;
        return 0;
    }
    float *bootstrap = has_edge ? clear_role(b, w, SBI_ROLE_BOOTSTRAP, false) : NULL;
    const sbi_rows mask = b->in[SBI_ROLE_MASK];
    int64_t waiting = 0;
    for (int64_t env = 0; env < at.envs; env++) {
        for (int64_t step = at.steps - 1; step >= 0 && !w->ended[env]; step--) {
            const int64_t i = p->time_major ? step : env, j = p->time_major ? env : step;
            if (!b->masked || mask.data[i * mask.stride + j] != 0) {
                w->ended[env] = true;
                last[i * b->in[SBI_ROLE_LAST].stride + j] = 1;
                if (bootstrap) {
                    bootstrap[i * b->columns + j] = w->edge[env];
                }
            }
        }
        waiting += !w->ended[env];
    }
    return waiting;
}

/* Sets the block's SBI_ROLE_LAST and its early columns. */
static void find_last_steps(const sbi_scan_plan *p, workspace *w, sbi_scan_block *b,
                            const sbi_operand *operands, place at) {
    b->in[SBI_ROLE_LAST] = (sbi_rows){(float *)sbi_scan_zeros, 0};
    b->early_columns = b->columns;
    if (sbi_scan_is_seeded(b->kind)) {
        return;
    }
    if (at.starts_group) {
        w->waiting = at.envs;
        memset(w->ended, 0, (size_t)at.envs);
        if (operands[SBI_ROLE_EDGE].data) {
            read_edge(p, w, operands, at);
        }
    }
    if (w->waiting > 0) {
        b->early_columns = b->masked || p->time_major ? 0 : b->columns - 1;
        w->waiting = mark_last_steps(p, w, b, at);
    }
}

static bool starts_lines(sbi_rows rows) {
    return (uintptr_t)rows.data % SBI_ALIGNMENT == 0 &&
           rows.stride * (int64_t)sizeof(float) % SBI_ALIGNMENT == 0;
}

/* Results bypass the cache only where a vector is a whole line of it. The arrays to prefetch are
 * the float32 ones that are laid out like the first. */
static void plan_memory(const sbi_scan_plan *p, sbi_scan_block *b, const sbi_operand *here,
                        place at, place next) {
    b->bypass_cache = p->uncached && p->kernels->lanes * sizeof(float) == SBI_ALIGNMENT;
    for (int i = 0; i < sbi_scan_outputs(b->kind); i++) {
        b->bypass_cache &=
            (char *)b->out[i].data == here[SBI_ROLE_RESULT + i].data && starts_lines(b->out[i]);
    }
    const int64_t stride = here[p->lead].row, envs = next.env - at.env, steps = next.step - at.step;
    b->stream_stride = stride;
    b->jump = p->time_major ? steps * stride + envs : envs * stride + steps;
    b->stream_count = 0;
    for (int role = 0; p->uncached && role < (b->bypass_cache ? SBI_ROLE_RESULT : SBI_ROLES);
         role++) {
        const sbi_operand x = here[role];
        if (x.data && x.dtype == SB_FLOAT32 && x.column == 1 && x.row == stride && x.action == 0) {
            b->streams[b->stream_count++] = (const float *)x.data;
        }
    }
}

static sb_status run_block(const sbi_scan_plan *p, workspace *w, sbi_scan_block *b,
                           const sbi_operand *operands, place at, place next) {
    b->rows = (int)(p->time_major ? at.steps : at.envs);
    b->columns = (int)(p->time_major ? at.envs : at.steps);
    sbi_operand here[SBI_ROLES];
    for (int role = 0; role < SBI_ROLES; role++) {
        here[role] = operand_at(p, operands[role], at.env, at.step);
    }
    sbi_scan_fetch(p->kernels, b, here, &w->buffers);
    find_last_steps(p, w, b, operands, at);
    plan_memory(p, b, here, at, next);
    if (at.starts_group) {
        SBI_TRY(reset_state(p, w, operands, at));
    }
    if (!p->kernels->scan(b)) {
        return sbi_scan_explain(b, p->args->names);
    }
    sbi_scan_deliver(p->kernels, b, here);
    return SB_OK;
}

/* The operands at the n-th position along the outer axes. */
static void find_operands(const sbi_scan_plan *p, int64_t n, sbi_operand operands[SBI_ROLES]) {
    const sbi_view *views = p->args->views;
    memcpy(operands, p->operands, sizeof p->operands);
    for (int axis = p->args->axes - 2; n > 0; axis--) {
        const int64_t size = p->outer_axis[axis] ? views[SBI_ROLE_RESULT].shape[axis] : 1;
        for (int role = 0; role < SBI_ROLES; role++) {
            if (operands[role].data) {
                operands[role].data += n % size * views[role].strides[axis] * operands[role].size;
            }
        }
        n /= size;
    }
}

/* What all of a task's blocks share. */
static sbi_scan_block blank_block(const sbi_scan_plan *p, workspace *w) {
    const sbi_scan_args *args = p->args;
    const bool has_actions = sbi_scan_is_retrace(args->kind);
    return (sbi_scan_block){
        .kind = args->kind,
        .gamma = (float)args->gamma,
        .lambda = (float)args->lambda,
        .rho_bar = (float)args->rho_bar,
        .c_bar = (float)args->c_bar,
        .actions = has_actions ? (float)args->views[SBI_ROLE_POLICY].shape[args->axes] : 0,
        .time_major = p->time_major,
        .masked = args->names[SBI_ROLE_MASK] != NULL,
        .has_truncations = args->names[SBI_ROLE_TRUNCATED] != NULL,
        .state = w->state,
        .slots = p->slots,
        .terms = w->terms,
        .flags = w->flags,
        .streams = w->streams};
}

static sb_status run_blocks(const sbi_scan_plan *p, workspace *w, const sbi_operand *operands,
                            int64_t first_env) {
    sbi_scan_block b = blank_block(p, w);
    place at = find_place(p, first_env, 0);
    for (int64_t n = 1; at.envs > 0; n++) {
        const place next = find_place(p, first_env, n);
        SBI_TRY(sbi_exec_check(p->exec));
        SBI_TRY(run_block(p, w, &b, operands, at, next));
        at = next;
    }
    return SB_OK;
}

sb_status sbi_scan_task(const void *plan, int64_t index) {
    const sbi_scan_plan *p = plan;
    workspace *w = sbi_scratch(SBI_SCRATCH_TASK, sizeof *w);
    if (!w) {
        return SB_ERROR_MEMORY;
    }
    const int64_t parts = sbi_ceil_div(p->envs, p->task_envs), first = index % parts * p->task_envs;
    sbi_operand operands[SBI_ROLES];
    find_operands(p, index / parts, operands);
    const sb_status status = run_blocks(p, w, operands, first);
    if (p->uncached) {
        p->kernels->scan(NULL);
    }
    return status;
}
