/* The parts of convolution that packed filters and the transposed one use too. */
#ifndef SBI_OPS_CONV_H
#define SBI_OPS_CONV_H

#include "base/args/conv.h"
#include "ops/frame.h"
#include "samebits/conv.h"

typedef struct sbi_conv_settings {
    const char *op;
    int dims;
    sb_conv_options options;
} sbi_conv_settings;

sb_status sbi_conv_settings_read(sbi_conv_settings *s, const sb_conv_options *options, int dims);

/* Checks the shapes and the options, and gives the result's shape. The bias may be NULL. */
sb_status sbi_conv_shape(const sbi_conv_settings *s, const sbi_view *x, const sbi_view *weight,
                         const sbi_view *bias, int64_t *shape);

/* The views are x, the weight and y. */
sbi_conv_args sbi_conv_pass_args(const sbi_conv_settings *s, sbi_conv_pass pass,
                                 const sbi_view *const views[3], const sbi_view *bias);

/* Writes views[own] from the other two. They are a rule's two factors, and then its result. */
typedef sb_status sbi_conv_writer(sbi_frame *frame, const sbi_conv_settings *s,
                                  const sbi_view *const views[3], int own);

/* The factors' gradients, in a rule whose state is its settings and that saved both as factors. */
sb_status sbi_conv_factor_gradients(sbi_backward *step, sbi_conv_writer *writer);

#endif
