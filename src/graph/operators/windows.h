/* The windows of a convolution or a pool, over x of (batch, channels, 1 to 3 spatial axes). */
#ifndef SBI_GRAPH_OPERATORS_WINDOWS_H
#define SBI_GRAPH_OPERATORS_WINDOWS_H

#include "graph/operators/work.h"

#define SBI_WINDOW_AXES 3

#define WINDOW_ATTRIBUTES "auto_pad:s dilations:I pads:I strides:I "
#define WINDOW_RULES                                                                               \
    "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations=1.. kernel_shape=1.. pads=0.. "         \
    "strides=1.. group=1.. "

typedef enum sbi_auto_pad {
    SBI_PAD_AS_GIVEN,
    SBI_PAD_VALID,
    SBI_PAD_SAME_UPPER,
    SBI_PAD_SAME_LOWER
} sbi_auto_pad;

typedef struct sbi_window_axis {
    int64_t size, kernel, stride, dilation, before, after;
    int64_t span;  /* of the dilated kernel */
    int64_t count; /* of windows */
} sbi_window_axis;

typedef struct sbi_windows {
    int ndim;
    sbi_auto_pad auto_pad;
    sbi_window_axis axes[SBI_WINDOW_AXES];
} sbi_windows;

/* For a recipe's `check`: the lists must agree on the number of axes. */
sb_status sbi_windows_check(const sbi_onnx_node *node);

/* The attributes as they stand, without counts. The kernel's shape is that of `weight`, if any. */
sb_status sbi_windows_read(const sbi_work *w, sbi_windows *windows, const sbi_view *x,
                           const sbi_view *weight);

/* The same, with auto_pad and ceil_mode applied, and counts. */
sb_status sbi_windows_place(const sbi_work *w, sbi_windows *windows, const sbi_view *x,
                            const sbi_view *weight);

/* x as (batch, channels, windows..., taps...), with `fill` outside it, or 0 for NULL. */
sbi_ref sbi_unfolded(sbi_work *w, const sbi_windows *windows, sbi_ref x, sbi_ref fill);

#endif
