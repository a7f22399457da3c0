#include "ops/rl_request.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "ops/frame.h"

/* Actions are compared as float32, and tested for being whole by adding 2^23. */
#define MAX_ACTIONS (1 << 23)

static sb_status check_number(bool used, const char *name, double value, bool is_fraction) {
    if (used && !(value >= 0 && (!is_fraction || value <= 1))) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s is %.15g, but must be %s", name, value,
                        is_fraction ? "in [0, 1]" : "0 or more");
    }
    return SB_OK;
}

static sb_status take_numbers(sbi_scan_args *args, unsigned takes, const sb_rl_options *o) {
    SBI_TRY(check_number(takes & SBI_TAKES_GAMMA, "gamma", o->gamma, true));
    SBI_TRY(check_number(takes & SBI_TAKES_LAMBDA, "lambda_", o->lambda, true));
    SBI_TRY(check_number(takes & SBI_TAKES_BARS, "rho_bar", o->rho_bar, false));
    SBI_TRY(check_number(takes & SBI_TAKES_BARS, "c_bar", o->c_bar, false));
    args->gamma = takes & SBI_TAKES_GAMMA ? o->gamma : 1;
    args->lambda = takes & SBI_TAKES_LAMBDA ? o->lambda : 1;
    args->rho_bar = o->rho_bar;
    args->c_bar = o->c_bar;
    return SB_OK;
}

static sb_status take_tensors(sbi_rl_request *r, const sb_rl_options *o) {
    const struct {
        sbi_rl_input given;
        sbi_scan_role role;
        bool allowed, is_successor;
    } optional[] = {
        {{"mask", o->mask}, SBI_ROLE_MASK, true, false},
        {{"truncateds", o->truncateds}, SBI_ROLE_TRUNCATED, r->takes & SBI_TAKES_TRUNCATEDS, false},
        {{"bootstrap_values", o->bootstrap_values},
         SBI_ROLE_BOOTSTRAP,
         r->takes & SBI_TAKES_BOOTSTRAP,
         true},
        {{"last_value", o->last_value}, SBI_ROLE_EDGE, r->takes & SBI_TAKES_BOOTSTRAP, true},
        {{"next_values", o->next_values},
         SBI_ROLE_NEXT_VALUES,
         r->takes & SBI_TAKES_NEXT_VALUES,
         true},
        {{"seed_values", o->seed_values}, SBI_ROLE_EDGE, r->takes & SBI_TAKES_SEED, false},
        {{"next_action_probs_target", o->next_action_probs_target},
         SBI_ROLE_NEXT_POLICY,
         r->takes & SBI_TAKES_NEXT_POLICY,
         false},
    };
    const char *successor = NULL;
    for (size_t i = 0; i < SBI_COUNT(optional); i++) {
        const sbi_rl_input given = optional[i].given;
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

static sb_status declare_inputs(sbi_frame *frame, sbi_scan_args *args, const sbi_rl_request *r,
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

static sb_status scan(sbi_frame *frame, sbi_rl_request *r, const sb_rl_options *options) {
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

sb_status sbi_rl_run(sb_context *context, sbi_rl_request *request, const sb_rl_options *options) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, scan(&frame, request, options));
}
