/* The RL scans: each names its tensors by role, and one routine checks and runs them. */
#include "samebits/rl.h"

#include <inttypes.h>

#include "base/args/scan.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "ops/frame.h"

/* Actions are compared as float32, and tested for being whole by adding 2^23. */
#define MAX_ACTIONS (1 << 23)

typedef struct named {
    const char *name;
    const sb_tensor *tensor;
} named;

/* The roles that a call's options may fill, and the numbers that it uses. */
enum {
    TAKES_GAMMA = 1,
    TAKES_LAMBDA = 2,
    TAKES_BARS = 4,
    TAKES_TRUNCATEDS = 8,
    TAKES_BOOTSTRAP = 16,
    TAKES_NEXT_VALUES = 32,
    TAKES_SEED = 64,
    TAKES_NEXT_POLICY = 128,
    RETURNS = TAKES_GAMMA | TAKES_TRUNCATEDS
};

typedef struct request {
    sbi_scan_kind kind;
    unsigned takes;
    named inputs[SBI_ROLE_RESULT]; /* a role with a name is required */
    sb_tensor **outputs[2];
    int64_t window;
} request;

static sb_status check_number(bool used, const char *name, double value, bool is_fraction) {
    if (used && !(value >= 0 && (!is_fraction || value <= 1))) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s is %.15g, but must be %s", name, value,
                        is_fraction ? "in [0, 1]" : "0 or more");
    }
    return SB_OK;
}

static sb_status take_numbers(sbi_scan_args *args, unsigned takes, const sb_rl_options *o) {
    SBI_TRY(check_number(takes & TAKES_GAMMA, "gamma", o->gamma, true));
    SBI_TRY(check_number(takes & TAKES_LAMBDA, "lambda_", o->lambda, true));
    SBI_TRY(check_number(takes & TAKES_BARS, "rho_bar", o->rho_bar, false));
    SBI_TRY(check_number(takes & TAKES_BARS, "c_bar", o->c_bar, false));
    args->gamma = takes & TAKES_GAMMA ? o->gamma : 1;
    args->lambda = takes & TAKES_LAMBDA ? o->lambda : 1;
    args->rho_bar = o->rho_bar;
    args->c_bar = o->c_bar;
    return SB_OK;
}

static sb_status take_tensors(request *r, const sb_rl_options *o) {
    const struct {
        named given;
        sbi_scan_role role;
        bool allowed, is_successor;
    } optional[] = {
        {{"mask", o->mask}, SBI_ROLE_MASK, true, false},
        {{"truncateds", o->truncateds}, SBI_ROLE_TRUNCATED, r->takes & TAKES_TRUNCATEDS, false},
        {{"bootstrap_values", o->bootstrap_values},
         SBI_ROLE_BOOTSTRAP,
         r->takes & TAKES_BOOTSTRAP,
         true},
        {{"last_value", o->last_value}, SBI_ROLE_EDGE, r->takes & TAKES_BOOTSTRAP, true},
        {{"next_values", o->next_values}, SBI_ROLE_NEXT_VALUES, r->takes & TAKES_NEXT_VALUES, true},
        {{"seed_values", o->seed_values}, SBI_ROLE_EDGE, r->takes & TAKES_SEED, false},
        {{"next_action_probs_target", o->next_action_probs_target},
         SBI_ROLE_NEXT_POLICY,
         r->takes & TAKES_NEXT_POLICY,
         false},
    };
    const char *successor = NULL;
    for (size_t i = 0; i < SBI_COUNT(optional); i++) {
        const named given = optional[i].given;
        if (!given.tensor) {
            continue;
        }
        if (!optional[i].allowed) {
            return SBI_FAIL(SB_ERROR_VALUE, "options has %s, which this call does not take",
                            given.name);
        }
        if (optional[i].is_successor && successor) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "%s and %s both give the successor's value; pass only one", successor,
                            given.name);
        }
        successor = optional[i].is_successor ? given.name : successor;
        r->inputs[optional[i].role] = given;
    }
    if (o->next_values) {
        r->kind = r->kind == SBI_SCAN_GAE ? SBI_SCAN_GAE_NEXT : SBI_SCAN_VTRACE_NEXT;
    } else if (o->next_action_probs_target) {
        r->kind = SBI_SCAN_RETRACE_NEXT;
    }
    return SB_OK;
}

/* The shape that all the tensors are held to, and who has it. */
typedef struct model {
    const char *name;
    const sbi_view *view;
    int time;
} model;

/* Moves the time axis behind the batch axes; an axis of actions stays last. */
static void put_time_last(sbi_view *to, const sbi_view *from, const model *m) {
    *to = *from;
    for (int axis = m->time; axis < m->view->ndim - 1; axis++) {
        sbi_view_swap_axes(to, axis, axis + 1);
    }
}

/* One value an environment. Axes of size 1 don't count, so [N, 1] and [1, N] stand for [N]. */
static sb_status fit_edge(sbi_view *to, const char *name, const sbi_view *from, const model *m) {
    put_time_last(to, m->view, m);
    to->memory = from->memory;
    to->offset = from->offset;
    to->dtype = from->dtype;
    const int time = to->ndim - 1;
    int own = 0;
    bool fits = true;
    for (int axis = 0; axis <= time; axis++) {
        while (own < from->ndim && from->shape[own] == 1) {
            own++;
        }
        to->strides[axis] = 0;
        if (axis < time && to->shape[axis] != 1) {
            fits = fits && own < from->ndim && from->shape[own] == to->shape[axis];
            to->strides[axis] = fits ? from->strides[own++] : 0;
        }
    }
    if (!fits || own < from->ndim) {
        return SBI_FAIL(
            SB_ERROR_VALUE,
            "%s has shape %s, but must be %s: the shape of %s, %s, without its time axis %d", name,
            SBI_SHAPE(from), sbi_shape_text(time, to->shape).text, m->name, SBI_SHAPE(m->view),
            m->time);
    }
    return SB_OK;
}

static sb_status fit_steps(sbi_view *to, const char *name, const sbi_view *from, const model *m,
                           bool has_actions) {
    const int axes = m->view->ndim;
    if (from->ndim != axes + has_actions || !sbi_view_has_shape(m->view, axes, from->shape)) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s has shape %s, but must have the shape of %s, %s%s",
                        name, SBI_SHAPE(from), m->name, SBI_SHAPE(m->view),
                        has_actions ? ", and then an axis of actions" : "");
    }
    put_time_last(to, from, m);
    return SB_OK;
}

static sb_status check_actions(const sbi_scan_args *args, bool empty) {
    const int64_t actions = args->views[SBI_ROLE_POLICY].shape[args->axes];
    for (int role = SBI_ROLE_NEXT_POLICY; role <= SBI_ROLE_NEXT_Q; role++) {
        if (args->names[role] && args->views[role].shape[args->axes] != actions) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "%s has %" PRId64 " actions, but action_probs_target has %" PRId64,
                            args->names[role], args->views[role].shape[args->axes], actions);
        }
    }
    if (!empty && (actions < 1 || actions > MAX_ACTIONS)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "action_probs_target has %" PRId64 " actions, but must have 1 to %d",
                        actions, MAX_ACTIONS);
    }
    return SB_OK;
}

static sb_status declare_inputs(sbi_frame *frame, sbi_scan_args *args, const request *r,
                                int64_t time_axis, model *m) {
    *m = (model){0};
    for (int role = 0; role < SBI_ROLE_RESULT; role++) {
        const char *name = args->names[role] = r->inputs[role].name;
        const sbi_view *view;
        if (!name) {
            continue;
        }
        SBI_TRY(sbi_frame_input(frame, name, r->inputs[role].tensor, &view));
        if (!m->name) {
            if (time_axis < -view->ndim || time_axis >= view->ndim) {
                return SBI_FAIL(SB_ERROR_VALUE, "time_axis is %" PRId64 ", but %s has shape %s",
                                time_axis, name, SBI_SHAPE(view));
            }
            *m = (model){name, view, (int)((time_axis + view->ndim) % view->ndim)};
            args->axes = view->ndim;
        }
        SBI_TRY(role == SBI_ROLE_EDGE
                    ? fit_edge(&args->views[role], name, view, m)
                    : fit_steps(&args->views[role], name, view, m, role > SBI_ROLE_EDGE));
    }
    SBI_REQUIRE(m->view);
    return sbi_scan_is_retrace(r->kind) ? check_actions(args, sbi_view_count(m->view) == 0) : SB_OK;
}

static sb_status scan(sbi_frame *frame, request *r, const sb_rl_options *options) {
    sb_rl_options settings = SB_RL_DEFAULTS;
    if (r->kind == SBI_SCAN_RETRACE) {
        settings.lambda = 1;
    }
    SBI_TRY(sbi_options_read(&settings, sizeof settings,
                             SBI_SIZE_THROUGH(sb_rl_options, next_action_probs_target), options));
    sbi_scan_args args;
    model m;
    SBI_TRY(take_numbers(&args, r->takes, &settings));
    SBI_TRY(take_tensors(r, &settings));
    SBI_TRY(declare_inputs(frame, &args, r, settings.time_axis, &m));
    const int64_t window = sbi_min(r->window, m.view->shape[m.time]);
    if (r->kind == SBI_SCAN_N_STEP && (r->window < 1 || window > SBI_SCAN_MAX_WINDOW)) {
        return SBI_FAIL(SB_ERROR_VALUE, "n is %" PRId64 ", but must be 1 to %d", r->window,
                        SBI_SCAN_MAX_WINDOW);
    }
    args.kind = r->kind;
    args.window = (int)window;
    args.names[SBI_ROLE_ADVANTAGES] = NULL;
    for (int i = 0; i < sbi_scan_outputs(r->kind); i++) {
        const sbi_view *view;
        SBI_TRY(
            sbi_frame_output(frame, r->outputs[i], SB_FLOAT32, m.view->ndim, m.view->shape, &view));
        put_time_last(&args.views[SBI_ROLE_RESULT + i], view, &m);
        args.names[SBI_ROLE_RESULT + i] = "out";
    }
    return sbi_view_count(m.view) > 0 ? frame->call.backend->scan(&frame->call.exec, &args) : SB_OK;
}

static sb_status run(sb_context *context, request *r, const sb_rl_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, scan(&frame, r, options));
}

#define AS(role, tensor) [SBI_ROLE_##role] = {#tensor, tensor}

sb_status sb_rl_gae(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                    const sb_tensor *values, const sb_tensor *terminateds,
                    const sb_rl_options *options) {
    request r = {SBI_SCAN_GAE,
                 RETURNS | TAKES_LAMBDA | TAKES_BOOTSTRAP | TAKES_NEXT_VALUES,
                 {AS(REWARDS, rewards), AS(VALUES, values), AS(TERMINATED, terminateds)},
                 {out},
                 0};
    return run(context, &r, options);
}

sb_status sb_rl_vtrace(sb_context *context, sb_tensor **targets, sb_tensor **advantages,
                       const sb_tensor *log_pi_target, const sb_tensor *log_pi_behavior,
                       const sb_tensor *values, const sb_tensor *rewards,
                       const sb_tensor *terminateds, const sb_rl_options *options) {
    request r = {SBI_SCAN_VTRACE,
                 RETURNS | TAKES_BARS | TAKES_BOOTSTRAP | TAKES_NEXT_VALUES,
                 {AS(REWARDS, rewards), AS(VALUES, values), AS(TARGET, log_pi_target),
                  AS(BEHAVIOR, log_pi_behavior), AS(TERMINATED, terminateds)},
                 {targets, advantages},
                 0};
    return run(context, &r, options);
}

sb_status sb_rl_retrace(sb_context *context, sb_tensor **targets, sb_tensor **advantages,
                        const sb_tensor *action_probs_target,
                        const sb_tensor *action_probs_behavior, const sb_tensor *q_values,
                        const sb_tensor *next_q_values_all, const sb_tensor *actions,
                        const sb_tensor *rewards, const sb_tensor *terminateds,
                        const sb_rl_options *options) {
    request r = {SBI_SCAN_RETRACE,
                 RETURNS | TAKES_LAMBDA | TAKES_BARS | TAKES_NEXT_POLICY,
                 {AS(REWARDS, rewards), AS(VALUES, q_values), AS(BEHAVIOR, action_probs_behavior),
                  AS(ACTIONS, actions), AS(TERMINATED, terminateds),
                  AS(POLICY, action_probs_target), AS(NEXT_Q, next_q_values_all)},
                 {targets, advantages},
                 0};
    return run(context, &r, options);
}

sb_status sb_rl_lambda_returns(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                               const sb_tensor *next_values, const sb_tensor *terminateds,
                               const sb_rl_options *options) {
    request r = {SBI_SCAN_LAMBDA,
                 RETURNS | TAKES_LAMBDA | TAKES_BOOTSTRAP,
                 {AS(REWARDS, rewards), AS(NEXT_VALUES, next_values), AS(TERMINATED, terminateds)},
                 {out},
                 0};
    return run(context, &r, options);
}

sb_status sb_rl_discounted_returns(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                                   const sb_tensor *terminateds, const sb_rl_options *options) {
    request r = {SBI_SCAN_DISCOUNTED,
                 RETURNS | TAKES_BOOTSTRAP,
                 {AS(REWARDS, rewards), AS(TERMINATED, terminateds)},
                 {out},
                 0};
    return run(context, &r, options);
}

sb_status sb_rl_n_step_returns(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                               const sb_tensor *next_values, const sb_tensor *terminateds,
                               int64_t n, const sb_rl_options *options) {
    request r = {SBI_SCAN_N_STEP,
                 RETURNS,
                 {AS(REWARDS, rewards), AS(NEXT_VALUES, next_values), AS(TERMINATED, terminateds)},
                 {out},
                 n};
    return run(context, &r, options);
}

sb_status sb_rl_eligibility_traces(sb_context *context, sb_tensor **out, const sb_tensor *gradients,
                                   const sb_tensor *dones, const sb_rl_options *options) {
    request r = {SBI_SCAN_ENDS_AT,
                 TAKES_GAMMA | TAKES_LAMBDA | TAKES_SEED,
                 {AS(REWARDS, gradients), AS(TERMINATED, dones)},
                 {out},
                 0};
    return run(context, &r, options);
}

sb_status sb_rl_episodic_prefix_sum(sb_context *context, sb_tensor **out, const sb_tensor *inputs,
                                    const sb_tensor *dones, sb_rl_boundary boundary,
                                    const sb_rl_options *options) {
    if (boundary != SB_RL_ENDS_AT && boundary != SB_RL_STARTS_AT) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "boundary is %d, but must be SB_RL_ENDS_AT or SB_RL_STARTS_AT",
                        (int)boundary);
    }
    request r = {boundary == SB_RL_ENDS_AT ? SBI_SCAN_ENDS_AT : SBI_SCAN_STARTS_AT,
                 TAKES_SEED,
                 {AS(REWARDS, inputs), AS(TERMINATED, dones)},
                 {out},
                 0};
    return run(context, &r, options);
}

sb_status sb_rl_terminateds_from_starts(sb_context *context, sb_tensor **out,
                                        const sb_tensor *episode_starts, const sb_tensor *last_done,
                                        const sb_rl_options *options) {
    request r = {
        SBI_SCAN_SHIFT, 0, {AS(TERMINATED, episode_starts), AS(EDGE, last_done)}, {out}, 0};
    return run(context, &r, options);
}
