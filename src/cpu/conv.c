/* The convolution primitive: putting each pass in the form that the drivers take. */
#include "base/args/conv.h"
#include "base/error.h"
#include "cpu/conv_form.h"
#include "cpu/primitives.h"

enum {
    PLANE_PIXELS = 96 /* a smaller plane wastes too many lanes for sbi_conv_pointwise */
};

static void swap(int64_t *a, int64_t *b) {
    const int64_t old = *a;
    *a = *b;
    *b = old;
}

/* Runs vectors across the groups if a group's outputs would leave half of one empty. */
static void choose_lanes(sbi_conv *c) {
    c->lanewise = 2 * c->columns <= c->kernels->lanes && c->units > c->columns;
    if (c->lanewise) {
        sbi_conv_operand *operands[] = {&c->x, &c->weight, &c->y, &c->bias};
        swap(&c->units, &c->columns);
        for (size_t i = 0; i < SBI_COUNT(operands); i++) {
            swap(&operands[i]->unit, &operands[i]->column);
        }
    }
}

/* x and y change places, and with them the weight's two kinds of channel. */
static void exchange_sides(sbi_conv *c) {
    const sbi_conv_operand x = c->x;
    c->x = c->y;
    c->y = x;
    swap(&c->x.column, &c->x.channel);
    swap(&c->y.column, &c->y.channel);
    swap(&c->weight.column, &c->weight.channel);
    swap(&c->columns, &c->channels);
}

/* Whether each result reads the input at its own position, and no other. */
static bool is_pointwise(const sbi_conv *c) {
    bool result = true;
    for (int i = 0; i < 2; i++) {
        const sbi_conv_axis *a = &c->axes[i];
        result &= a->taps == 1 && a->origin == 0 && a->stride == 1 && a->size == a->count;
    }
    return result;
}

static bool has_planes(const sbi_conv *c, const sbi_conv_operand *x) {
    const int64_t height = c->axes[0].count, width = c->axes[1].count;
    return sbi_conv_is_flat(x, height, width) && x->step[width > 1] == 1;
}

static sb_status forward(sbi_conv c) {
    if (is_pointwise(&c) && c.units == 1 && c.channels > 0 && sbi_conv_pixels(&c) >= PLANE_PIXELS &&
        has_planes(&c, &c.x) && has_planes(&c, &c.y)) {
        return sbi_conv_pointwise(&c);
    }
    choose_lanes(&c);
    return sbi_conv_forward(&c);
}

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        a %= b;
        swap(&a, &b);
    }
    return a;
}

/* The inputs phase, phase + stride, ... meet the same taps: every so many from some first one. So
 * their gradient is a convolution of y's with those taps, at stride 1, that walks backwards. */
static void select_phase(sbi_conv *c, int axis, int64_t phase) {
    const sbi_conv_axis a = c->axes[axis];
    const int64_t common = greatest_common_divisor(a.stride, a.dilation), every = a.stride / common;
    const int64_t candidates = sbi_min(every, a.taps);
    int64_t first = 0;
    while (first < candidates && (phase - a.origin - first * a.dilation) % a.stride != 0) {
        first++;
    }
    c->axes[axis] = (sbi_conv_axis){.size = a.count,
                                    .count = sbi_ceil_div(a.size - phase, a.stride),
                                    .stride = 1,
                                    .dilation = -a.dilation / common};
    if (first < candidates) {
        c->axes[axis].taps = sbi_ceil_div(a.taps - first, every);
        c->axes[axis].origin = (phase - a.origin - first * a.dilation) / a.stride;
        c->weight.data += first * c->weight.step[axis];
        c->weight.step[axis] *= every;
    }
    c->y.data += phase * c->y.step[axis];
    c->y.step[axis] *= a.stride;
}

static sb_status input_gradient(sbi_conv c) {
    exchange_sides(&c);
    for (int64_t row = 0; row < sbi_min(c.axes[0].stride, c.axes[0].size); row++) {
        for (int64_t column = 0; column < sbi_min(c.axes[1].stride, c.axes[1].size); column++) {
            sbi_conv phase = c;
            select_phase(&phase, 0, row);
            select_phase(&phase, 1, column);
            SBI_TRY(forward(phase));
        }
    }
    return SB_OK;
}

static sb_status weight_gradient(sbi_conv c) {
    /* Here the two sides are alike, and the one in y's place is packed: let it be the smaller. */
    if (is_pointwise(&c) && c.columns > c.channels && c.channels >= c.kernels->panel) {
        exchange_sides(&c);
    }
    choose_lanes(&c);
    return sbi_conv_weight_gradient(&c);
}

sb_status sbi_cpu_conv(const sbi_exec *exec, const sbi_conv_args *args) {
    const sbi_conv c = sbi_conv_describe(exec, args);
    return args->pass == SBI_CONV_RESULT           ? forward(c)
           : args->pass == SBI_CONV_INPUT_GRADIENT ? input_gradient(c)
                                                   : weight_gradient(c);
}
