/* What convolution and pooling share: tensors of (batch, channels, one or two spatial axes), whose
 * batch axis may be absent, and windows that slide over them. `op` starts a message. */
#ifndef SBI_OPS_IMAGES_H
#define SBI_OPS_IMAGES_H

#include "base/view.h"

sb_status sbi_image_check(const char *op, const sbi_view *x, int dims);

/* The view with four axes: an absent batch or width has size 1. */
sbi_view sbi_image_lift(const sbi_view *view, int dims);

/* x's shape with other channels, height and width. */
void sbi_image_shape(int64_t *shape, const sbi_view *x, int dims, const int64_t sizes[3]);

/* An option is from `least` to INT32_MAX. */
sb_status sbi_option_check(const char *op, const char *name, int64_t value, int64_t least);

typedef struct sbi_slide {
    int64_t size, kernel, stride, dilation, before, after;
    bool ceil_mode;
} sbi_slide;

/* Checks the numbers, and counts the windows, of which there must be one at least. */
sb_status sbi_slide_count(const char *op, sbi_slide slide, int64_t *count);

#endif
