#include "cpu/conv_form.h"

#include "cpu/grid.h"
#include "cpu/isa.h"

enum {
    MOVING_COST = 32 /* the multiply-adds that moving a result is worth */
};

/* The strides that can matter: those of axes with several elements. */
static sbi_view tidied(sbi_view view) {
    const bool empty = sbi_view_count(&view) == 0;
    for (int i = 0; i < view.ndim; i++) {
        view.strides[i] = view.shape[i] > 1 && !empty ? view.strides[i] : 0;
    }
    return view;
}

sbi_conv sbi_conv_describe(const sbi_exec *exec, const sbi_conv_args *args) {
    const sbi_view x = tidied(args->x), w = tidied(args->weight), y = tidied(args->y);
    const int64_t channels = w.shape[1], outputs = w.shape[0] / args->groups;
    sbi_conv c = {exec, sbi_cpu_kernels(exec), x.shape[0], args->groups, outputs, channels};
    c.x = (sbi_conv_operand){sbi_view_address(&x), x.strides[0], channels * x.strides[1],
                             .channel = x.strides[1]};
    c.y = (sbi_conv_operand){sbi_view_address(&y), y.strides[0], outputs * y.strides[1],
                             .column = y.strides[1]};
    c.weight = (sbi_conv_operand){sbi_view_address(&w), 0, outputs * w.strides[0], w.strides[0],
                                  w.strides[1]};
    if (args->bias) {
        const int64_t step = tidied(*args->bias).strides[0];
        c.bias = (sbi_conv_operand){sbi_view_address(args->bias), 0, outputs * step, step};
    }
    for (int i = 0; i < 2; i++) {
        c.axes[i] = (sbi_conv_axis){x.shape[2 + i],    y.shape[2 + i],  w.shape[2 + i],
                                    -args->padding[i], args->stride[i], args->dilation[i]};
        c.x.step[i] = x.strides[2 + i];
        c.y.step[i] = y.strides[2 + i];
        c.weight.step[i] = w.strides[2 + i];
    }
    return c;
}

int sbi_conv_threads(const sbi_conv *c) {
    const int64_t results = c->samples * sbi_conv_pixels(c) * c->units * c->columns;
    const int64_t each = c->channels * sbi_conv_taps(c) + MOVING_COST;
    return sbi_threads_for(c->exec, sbi_times(results, each), SBI_PRODUCT_GRAIN);
}
