/* Views as the kernels' parameters hold them. */
#ifndef SBI_GPU_LAYOUT_H
#define SBI_GPU_LAYOUT_H

#include "base/view.h"
#include "gpu/kernels/layout.h"

/* Describes axes `first` to `end - 1` of views that have the same sizes there, joining those that
 * continue each other in all of them. C order is kept. Each result has its view's offset. */
void sbi_gpu_layout(gpu_shape *shape, gpu_strides *strides, const sbi_view *const *views, int count,
                    int first, int end);

#endif
