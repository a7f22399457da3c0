/* Random draws, and dropout. */
#include "ops/random.h"

#include <inttypes.h>

#include "ops/frame.h"
#include "ops/rule.h"
#include "samebits/arithmetic.h"
#include "samebits/reduce.h"
#include "samebits/sort.h"

#define LARGEST_SCALAR 0x1p120

sb_status sbi_draw_check_scalar(const char *op, const char *name, double value) {
    if (!(value >= -LARGEST_SCALAR && value <= LARGEST_SCALAR)) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: %s is %g, but must be from -2^120 to 2^120", op, name,
                        value);
    }
    return SB_OK;
}

sb_status sbi_draw_check_size(const char *op, const char *name, double value) {
    if (value < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: %s is %g, but must not be negative", op, name, value);
    }
    return sbi_draw_check_scalar(op, name, value);
}

sb_status sbi_draw_check_probability(const char *op, const char *name, double value) {
    if (!(value >= 0 && value <= 1)) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: %s is %g, but must be from 0 to 1", op, name, value);
    }
    return SB_OK;
}

static sb_status advance(sb_generator *generator, sb_status status) {
    if (status == SB_OK) {
        generator->stream++;
    }
    return status;
}

static sb_status run(sbi_frame *frame, sb_tensor **out, int ndim, const int64_t *shape,
                     sbi_draw_args *args) {
    const sbi_view *view;
    const sb_dtype dtype = args->kind == SBI_DRAW_INTEGERS ? SB_INT64 : SB_FLOAT32;
    SBI_TRY(sbi_frame_output(frame, out, dtype, ndim, shape, &view));
    args->out = *view;
    return sbi_view_count(view) > 0 ? frame->call.backend->draw(&frame->call.exec, args) : SB_OK;
}

sb_status sbi_draw(sb_context *context, sb_tensor **out, sb_generator *generator, int ndim,
                   const int64_t *shape, sbi_draw_args *args) {
    SBI_REQUIRE(generator);
    if (ndim < 0 || ndim > SB_MAX_DIMS) {
        return SBI_FAIL(SB_ERROR_VALUE, "ndim is %d, but must be from 0 to %d", ndim, SB_MAX_DIMS);
    }
    if (ndim > 0) {
        SBI_REQUIRE(shape);
    }
    args->generator = *generator;
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return advance(generator, sbi_frame_end(&frame, run(&frame, out, ndim, shape, args)));
}

sb_status sb_random_uniform(sb_context *context, sb_tensor **out, sb_generator *generator, int ndim,
                            const int64_t *shape, double low, double high) {
    SBI_TRY(sbi_draw_check_scalar("uniform", "low", low));
    SBI_TRY(sbi_draw_check_scalar("uniform", "high", high));
    if (low > high) {
        return SBI_FAIL(SB_ERROR_VALUE, "uniform: low is %g, but must not be above high, %g", low,
                        high);
    }
    return sbi_draw(context, out, generator, ndim, shape,
                    &(sbi_draw_args){SBI_DRAW_UNIFORM, .a = low, .b = high});
}

sb_status sb_random_normal(sb_context *context, sb_tensor **out, sb_generator *generator, int ndim,
                           const int64_t *shape, double mean, double std) {
    SBI_TRY(sbi_draw_check_scalar("normal", "mean", mean));
    SBI_TRY(sbi_draw_check_size("normal", "std", std));
    return sbi_draw(context, out, generator, ndim, shape,
                    &(sbi_draw_args){SBI_DRAW_NORMAL, .a = mean, .b = std});
}

sb_status sb_random_integers(sb_context *context, sb_tensor **out, sb_generator *generator,
                             int ndim, const int64_t *shape, int64_t low, int64_t high) {
    if (low >= high) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "integers: low is %" PRId64 ", but must be below high, %" PRId64, low,
                        high);
    }
    sbi_draw_args args = {SBI_DRAW_INTEGERS, .low = low, .span = (uint64_t)high - (uint64_t)low};
    return sbi_draw(context, out, generator, ndim, shape, &args);
}

static sb_status permutation(sbi_scope *scope, sb_tensor **out, sb_generator generator, int64_t n) {
    if (n < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "permutation: n is %" PRId64 ", but must not be negative",
                        n);
    }
    SBI_LET(scope, keys, sb_random_integers, &generator, 1, &n, 0, INT64_C(1) << 62);
    return sb_argsort(scope->context, out, keys, 0, false);
}

sb_status sb_random_permutation(sb_context *context, sb_tensor **out, sb_generator *generator,
                                int64_t n) {
    SBI_REQUIRE(generator);
    sbi_scope scope = {.context = context};
    return advance(generator, sbi_scope_end(&scope, permutation(&scope, out, *generator, n)));
}

/* A draw that changes each element of x. Only dropout is recorded. */
static sb_status perturb(sbi_frame *frame, sb_tensor **out, const sb_tensor *x,
                         const sbi_record *record, sbi_draw_args *args) {
    frame->elementwise = true;
    SBI_TRY(sbi_frame_input(frame, "x", x, &args->x));
    if (record) {
        SBI_TRY(sbi_frame_record(frame, record));
    }
    return run(frame, out, args->x->ndim, args->x->shape, args);
}

static sb_status add_gumbel(sb_context *context, sb_tensor *x, sb_generator generator) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    sbi_draw_args args = {SBI_DRAW_GUMBEL, generator};
    return sbi_frame_end(&frame, perturb(&frame, &x, x, NULL, &args));
}

static sb_status check_maxima(sb_context *context, const sbi_view *maxima) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    double least = 0, greatest = 0;
    if (sbi_view_count(maxima) > 0) {
        SBI_TRY(call.backend->range(&call.exec, maxima, &least, &greatest));
    }
    if (!__builtin_isfinite(least) || !__builtin_isfinite(greatest)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "categorical: a row of logits has the maximum %g, but it must be finite",
                        __builtin_isfinite(least) ? greatest : least);
    }
    return SB_OK;
}

/* The Gumbel-max trick. Shifting first keeps large logits from swallowing the noise. */
static sb_status categorical(sbi_scope *scope, sb_tensor **out, sb_generator generator,
                             const sb_tensor *logits) {
    const sbi_view *view = &logits->view;
    if (view->ndim == 0 || view->shape[view->ndim - 1] == 0) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "categorical: logits has shape %s, but needs at least one class",
                        SBI_SHAPE(view));
    }
    const int last = -1;
    sb_reduce_options along = {sizeof along, &last, 1, true};
    SBI_LET(scope, x, sb_cast, logits, SB_FLOAT32);
    SBI_LET(scope, maxima, sb_max, x, &along);
    SBI_TRY(check_maxima(scope->context, &maxima->view));
    SBI_TRY(sb_subtract(scope->context, x_slot, x, maxima));
    SBI_TRY(add_gumbel(scope->context, x, generator));
    along.keepdims = false;
    return sb_argmax(scope->context, out, x, &along);
}

sb_status sb_random_categorical(sb_context *context, sb_tensor **out, sb_generator *generator,
                                const sb_tensor *logits) {
    SBI_REQUIRE(generator);
    SBI_REQUIRE(logits);
    sbi_scope scope = {.context = context};
    const sbi_tape_mode mode = sbi_tape_set_mode(SBI_TAPE_OFF);
    const sb_status status = sbi_scope_end(&scope, categorical(&scope, out, *generator, logits));
    sbi_tape_set_mode(mode);
    return advance(generator, status);
}

typedef struct mask {
    sb_generator generator;
    double p;
} mask;

static sb_status dropout_rule(sbi_backward *step) {
    mask again = *(const mask *)step->state;
    return sb_dropout(step->context, &step->grads[0], &again.generator, step->grad, again.p);
}

sb_status sb_dropout(sb_context *context, sb_tensor **out, sb_generator *generator,
                     const sb_tensor *x, double p) {
    SBI_REQUIRE(generator);
    SBI_TRY(sbi_draw_check_probability("dropout", "p", p));
    const mask state = {*generator, p};
    const sbi_record record = {"dropout", dropout_rule, SBI_INPUTS(x), SBI_STATE(&state)};
    sbi_draw_args args = {SBI_DRAW_DROPOUT, *generator, .a = p};
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return advance(generator, sbi_frame_end(&frame, perturb(&frame, out, x, &record, &args)));
}
