/* Initialisers. They write through a view that requires no gradients. */
#include "base/integer.h"
#include "ops/random.h"
#include "ops/scope.h"
#include "samebits/arithmetic.h"
#include "samebits/autograd.h"
#include "samebits/matmul.h"
#include "samebits/shape.h"
#include "tensor/tensor.h"

static sb_status constant(sbi_scope *scope, sb_tensor *tensor, double value) {
    SBI_REQUIRE(tensor);
    sb_tensor **to = sbi_scope_slot(scope);
    SBI_TRY(sb_tensor_detach(to, tensor));
    SBI_LET(scope, scalar, sb_tensor_create, SB_FLOAT64, 0, NULL, &value);
    return sb_copy(scope->context, to, scalar);
}

sb_status sb_init_constant(sb_context *context, sb_tensor *tensor, double value) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, constant(&scope, tensor, value));
}

static sb_status open_target(const char *op, sb_tensor **to, const sb_tensor *tensor, int axes) {
    SBI_REQUIRE(tensor);
    if (tensor->view.dtype != SB_FLOAT32) {
        return SBI_FAIL(SB_ERROR_TYPE, "%s: tensor is %s, but must be float32", op,
                        sb_dtype_name(tensor->view.dtype));
    }
    if (tensor->view.ndim < axes) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: tensor has shape %s, but needs at least %d axes", op,
                        SBI_SHAPE(&tensor->view), axes);
    }
    return sb_tensor_detach(to, tensor);
}

sb_status sb_init_uniform(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                          double low, double high) {
    sb_tensor *to;
    SBI_TRY(open_target("uniform", &to, tensor, 0));
    const sb_status status =
        sb_random_uniform(context, &to, generator, to->view.ndim, to->view.shape, low, high);
    sb_tensor_release(to);
    return status;
}

sb_status sb_init_normal(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                         double mean, double std) {
    sb_tensor *to;
    SBI_TRY(open_target("normal", &to, tensor, 0));
    const sb_status status =
        sb_random_normal(context, &to, generator, to->view.ndim, to->view.shape, mean, std);
    sb_tensor_release(to);
    return status;
}

/* The bound or the deviation is gain * sqrt(spread / the sum of the fans that count). */
typedef struct scheme {
    const char *name;
    sbi_draw_kind kind;
    int spread;
    bool fan_in, fan_out;
} scheme;

static sb_status by_fan(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                        double gain, scheme how) {
    SBI_TRY(sbi_draw_check_size(how.name, "gain", gain));
    if (!how.fan_in && !how.fan_out) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: fan must be SB_FAN_IN or SB_FAN_OUT", how.name);
    }
    sb_tensor *to;
    SBI_TRY(open_target(how.name, &to, tensor, 2));
    const int64_t count = sbi_view_count(&to->view), *shape = to->view.shape;
    sbi_draw_args args = {how.kind, .a = how.kind == SBI_DRAW_UNIFORM ? -gain : 0, .b = gain,
                          .spread = how.spread};
    if (count > 0) {
        args.fan = (uint64_t)(how.fan_in ? count / shape[0] : 0) +
                   (uint64_t)(how.fan_out ? count / shape[1] : 0);
    }
    const sb_status status = sbi_draw(context, &to, generator, to->view.ndim, shape, &args);
    sb_tensor_release(to);
    return status;
}

sb_status sb_init_xavier_uniform(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                                 double gain) {
    return by_fan(context, tensor, generator, gain,
                  (scheme){"xavier_uniform", SBI_DRAW_UNIFORM, 6, true, true});
}

sb_status sb_init_xavier_normal(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                                double gain) {
    return by_fan(context, tensor, generator, gain,
                  (scheme){"xavier_normal", SBI_DRAW_NORMAL, 2, true, true});
}

sb_status sb_init_kaiming_uniform(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                                  double gain, sb_fan fan) {
    return by_fan(
        context, tensor, generator, gain,
        (scheme){"kaiming_uniform", SBI_DRAW_UNIFORM, 3, fan == SB_FAN_IN, fan == SB_FAN_OUT});
}

sb_status sb_init_kaiming_normal(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                                 double gain, sb_fan fan) {
    return by_fan(
        context, tensor, generator, gain,
        (scheme){"kaiming_normal", SBI_DRAW_NORMAL, 1, fan == SB_FAN_IN, fan == SB_FAN_OUT});
}

/* A step of Gram-Schmidt. One projection would leave an error that grows with the condition. */
static sb_status orthonormalise(sbi_scope *scope, sb_tensor *matrix, int64_t index) {
    SBI_LET(scope, done, sb_slice, matrix, 0, 0, index, 1);
    SBI_LET(scope, row, sb_select, matrix, 0, index);
    for (int pass = 0; pass < 2; pass++) {
        SBI_LET(scope, shares, sb_matmul, done, row);
        SBI_LET(scope, projection, sb_matmul, shares, done);
        SBI_TRY(sb_subtract(scope->context, row_slot, row, projection));
    }
    SBI_LET(scope, square, sb_matmul, row, row);
    SBI_LET(scope, length, sb_sqrt, square);
    return sb_divide(scope->context, row_slot, row, length);
}

static sb_status orthogonal(sbi_scope *scope, sb_tensor *tensor, sb_generator *generator,
                            double gain) {
    SBI_TRY(sbi_draw_check_size("orthogonal", "gain", gain));
    sb_tensor **to = sbi_scope_slot(scope);
    SBI_TRY(open_target("orthogonal", to, tensor, 2));
    const sbi_view *view = &tensor->view;
    const int64_t rows = view->shape[0], columns = rows > 0 ? sbi_view_count(view) / rows : 0;
    const int64_t shape[2] = {sbi_min(rows, columns), sbi_max(rows, columns)};
    SBI_LET(scope, matrix, sb_random_normal, generator, 2, shape, 0, 1);
    for (int64_t i = 0; i < shape[0]; i++) {
        sbi_scope step = {.context = scope->context};
        SBI_TRY(sbi_scope_end(&step, orthonormalise(&step, matrix, i)));
    }
    SBI_LET(scope, turned, sb_transpose, matrix, 0, rows > columns ? 1 : 0);
    SBI_LET(scope, unit, sb_reshape, turned, view->ndim, view->shape);
    SBI_LET(scope, factor, sb_tensor_create, SB_FLOAT64, 0, NULL, &gain);
    return sb_multiply(scope->context, to, unit, factor);
}

sb_status sb_init_orthogonal(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                             double gain) {
    SBI_REQUIRE(generator);
    sb_generator advanced = *generator;
    sbi_scope scope = {.context = context};
    SBI_TRY(sbi_scope_end(&scope, orthogonal(&scope, tensor, &advanced, gain)));
    *generator = advanced;
    return SB_OK;
}
