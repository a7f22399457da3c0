/* Planning a scan: every operand becomes [environments, steps], in place where its strides allow.
 */
#include <string.h>

#include "gpu/flags.h"
#include "gpu/kernels/scan_params.h"
#include "gpu/primitives.h"

#define SAME_KIND(name) _Static_assert((int)SCAN_##name == (int)SBI_SCAN_##name, #name);
SBI_SCAN_KINDS(SAME_KIND)

enum {
    ENOUGH_GROUPS = 256,
    SECTOR = 8 /* the floats that memory gives at a time */
};

typedef struct plan {
    const sbi_scan_args *args;
    scan_params p;
    sbi_view views[SBI_ROLES]; /* what the kernels read and write */
} plan;

static scan_operand *operand_of(scan_params *p, int role) {
    scan_operand *const operands[SBI_ROLES] = {
        &p->rewards,     &p->values,     &p->next_values, &p->bootstrap, &p->target, &p->behavior,
        &p->actions,     &p->terminated, &p->truncated,   &p->mask,      &p->edge,   &p->policy,
        &p->next_policy, &p->next_q,     &p->result,      &p->advantages};
    return operands[role];
}

/* False unless the batch axes of the role's view act as one. */
static bool describe(plan *s, int role) {
    const sbi_view *view = &s->views[role];
    const int time = s->args->axes - 1;
    gpu_shape batch;
    gpu_strides strides;
    sbi_gpu_layout(&batch, &strides, &view, 1, 0, time);
    scan_operand *x = operand_of(&s->p, role);
    *x = (scan_operand){view->offset,         strides.steps[0],
                        view->strides[time],  view->ndim > time + 1 ? view->strides[time + 1] : 0,
                        (int32_t)view->dtype, true};
    if (!sbi_scan_is_forward(s->args->kind)) {
        x->offset += (view->shape[time] - 1) * x->step;
        x->step = -x->step;
    }
    return batch.ndim == 1;
}

static sb_status take_operand(sbi_job *job, plan *s, int role) {
    sbi_view *view = &s->views[role];
    *view = s->args->views[role];
    if (role == SBI_ROLE_EDGE) {
        view->shape[view->ndim - 1] = 1;
    }
    const bool is_flag = role >= SBI_ROLE_TERMINATED && role <= SBI_ROLE_MASK;
    const bool keeps_type = role == SBI_ROLE_ACTIONS ||
                            (is_flag && (view->dtype == SB_BOOL || view->dtype == SB_UINT8));
    const sb_dtype dtype = keeps_type ? view->dtype : SB_FLOAT32;
    if (!describe(s, role) || dtype != view->dtype) {
        SBI_TRY(role >= SBI_ROLE_RESULT
                    ? sbi_job_temporary(job, view, dtype, view->ndim, view->shape)
                    : sbi_gpu_dense(job, view, view, dtype));
        describe(s, role);
    }
    return SB_OK;
}

/* A tile has SCAN_STEPS steps, or fewer if that is all. It trades environments for steps while
 * there are too few groups, since then the time is that of one group's loads and chains in a row.
 */
static int choose_env_bits(const sbi_job *job, const scan_params *p) {
    const int64_t steps = sbi_min(p->steps, job->tiles->SCAN_STEPS),
                  fewest = p->time_major ? sbi_min(SECTOR, p->envs) : 1;
    int bits = 0;
    while (2 << bits <= SCAN_MOST_ENVS && SCAN_TILE >> (bits + 1) >= steps) {
        bits++;
    }
    while (bits > 0 && 1 << (bits - 1) >= fewest && p->envs >> bits < ENOUGH_GROUPS &&
           SCAN_TILE >> bits < p->steps) {
        bits--;
    }
    return bits;
}

#define MEMORY(role) s->views[SBI_ROLE_##role].memory

static sb_status find_expectations(sbi_job *job, plan *s, int64_t groups, void *verdicts) {
    scan_params *p = &s->p;
    const int64_t count = p->envs * p->steps;
    SBI_TRY(sbi_job_temporary(job, &s->views[SBI_ROLE_NEXT_VALUES], SB_FLOAT32, 1, &count));
    SBI_TRY(sbi_job_temporary(job, &s->views[SBI_ROLE_TARGET], SB_FLOAT32, 1, &count));
    p->next_values = p->target = (scan_operand){
        .env = p->time_major ? 1 : p->steps, .step = p->time_major ? p->envs : 1, .present = true};
    if (!p->next_policy.present) {
        p->next_policy = p->policy;
        MEMORY(NEXT_POLICY) = MEMORY(POLICY);
    }
    return SBI_LAUNCH(job, "scan_expectations", groups, SCAN_THREADS, p, MEMORY(POLICY),
                      MEMORY(NEXT_POLICY), MEMORY(NEXT_Q), MEMORY(ACTIONS), MEMORY(MASK),
                      MEMORY(NEXT_VALUES), MEMORY(TARGET), verdicts);
}

static sb_status run(sbi_job *job, plan *s, sbi_view *verdicts) {
    scan_params *p = &s->p;
    const sbi_scan_kind kind = s->args->kind;
    const int64_t apart = kind == SBI_SCAN_N_STEP || sbi_scan_is_retrace(kind)
                              ? sbi_ceil_div(p->envs * p->steps, SCAN_THREADS)
                              : 0;
    const int64_t tiled = kind == SBI_SCAN_N_STEP ? 0 : sbi_ceil_div(p->envs, 1 << p->env_bits);
    SBI_TRY(sbi_job_temporary(job, verdicts, SB_UINT8, 1, (int64_t[]){apart + tiled}));
    if (kind == SBI_SCAN_N_STEP) {
        return SBI_LAUNCH(job, "scan_windows", apart, SCAN_THREADS, p, MEMORY(REWARDS),
                          MEMORY(NEXT_VALUES), MEMORY(TERMINATED), MEMORY(TRUNCATED), MEMORY(MASK),
                          MEMORY(RESULT), verdicts->memory);
    }
    if (apart > 0) {
        SBI_TRY(find_expectations(job, s, apart, verdicts->memory));
    }
    p->first_verdict = apart;
    return SBI_LAUNCH(job, sbi_scan_outputs(kind) == 2 ? "scan_off_policy" : "scan_returns", tiled,
                      SCAN_THREADS, p, MEMORY(REWARDS), MEMORY(VALUES), MEMORY(NEXT_VALUES),
                      MEMORY(BOOTSTRAP), MEMORY(TARGET), MEMORY(BEHAVIOR), MEMORY(TERMINATED),
                      MEMORY(TRUNCATED), MEMORY(MASK), MEMORY(EDGE), MEMORY(RESULT),
                      MEMORY(ADVANTAGES), verdicts->memory);
}

sb_status sbi_gpu_scan(sbi_job *job, const sbi_scan_args *args) {
    const sbi_view *result = &args->views[SBI_ROLE_RESULT];
    const int64_t steps = result->shape[args->axes - 1];
    plan s = {.args = args,
              .p = {.envs = sbi_view_count(result) / steps,
                    .steps = steps,
                    .action_count = sbi_scan_is_retrace(args->kind)
                                        ? args->views[SBI_ROLE_POLICY].shape[args->axes]
                                        : 0,
                    .kind = (int32_t)args->kind,
                    .window = args->window,
                    .gamma = (float)args->gamma,
                    .lambda = (float)args->lambda,
                    .rho_bar = (float)args->rho_bar,
                    .c_bar = (float)args->c_bar}};
    for (int role = 0; role < SBI_ROLES; role++) {
        SBI_TRY(args->names[role] ? take_operand(job, &s, role) : SB_OK);
    }
    const scan_operand *lead = s.p.rewards.present ? &s.p.rewards : &s.p.terminated;
    s.p.time_major = s.p.envs > 1 && (steps == 1 || sbi_abs(lead->env) < sbi_abs(lead->step));
    s.p.env_bits = choose_env_bits(job, &s.p);
    sbi_view verdicts;
    SBI_TRY(run(job, &s, &verdicts));
    for (int role = SBI_ROLE_RESULT; role < SBI_ROLES; role++) {
        if (args->names[role] && s.views[role].memory != args->views[role].memory) {
            SBI_TRY(sbi_gpu_copy(job, &args->views[role], &s.views[role]));
        }
    }
    const char *flags[SBI_ROLES];
    memcpy(flags, args->names, sizeof flags);
    flags[SBI_ROLE_EDGE] = args->kind == SBI_SCAN_SHIFT ? flags[SBI_ROLE_EDGE] : NULL;
    return sbi_gpu_check_flags(job, &verdicts, flags, args->views, s.p.action_count);
}
