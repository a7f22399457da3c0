#include "gpu/layout.h"

#include "base/integer.h"

void sbi_gpu_layout(gpu_shape *shape, gpu_strides *strides, const sbi_view *const *views, int count,
                    int first, int end) {
    *shape = (gpu_shape){.count = 1, .sizes = {1}};
    for (int i = 0; i < count; i++) {
        strides[i] = (gpu_strides){.dtype = views[i]->dtype, .offset = views[i]->offset};
    }
    for (int axis = first; axis < end; axis++) {
        const int64_t size = views[0]->shape[axis];
        bool joins = shape->ndim > 0;
        for (int i = 0; i < count && joins; i++) {
            joins = strides[i].steps[shape->ndim - 1] == views[i]->strides[axis] * size;
        }
        if (size != 1) {
            shape->ndim += !joins;
            shape->sizes[shape->ndim - 1] = joins ? shape->sizes[shape->ndim - 1] * size : size;
            shape->count *= size;
            for (int i = 0; i < count; i++) {
                strides[i].steps[shape->ndim - 1] = views[i]->strides[axis];
            }
        }
    }
    shape->ndim = sbi_max(shape->ndim, 1);
}
