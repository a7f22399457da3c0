/* Strided views as kernel parameters. The host compiles this too. A struct of parameters holds only
 * 64-bit and 32-bit numbers, has no hidden padding, and is at most 1000 bytes. */
#ifndef SBI_GPU_KERNELS_LAYOUT_H
#define SBI_GPU_KERNELS_LAYOUT_H

#include <stdint.h>

#define GPU_DIMS 16

/* At least one axis. */
typedef struct gpu_shape {
    int64_t ndim, count;
    int64_t sizes[GPU_DIMS];
} gpu_shape;

/* In elements, from the start of the buffer. */
typedef struct gpu_strides {
    int64_t dtype, offset;
    int64_t steps[GPU_DIMS];
} gpu_strides;

#ifdef SBI_GPU
/* 64-bit division is many times slower than 32-bit, and rarely needed. For a >= 0 and b > 0. */
INLINE int64_t quotient(int64_t a, int64_t b) {
    return (a | b) >> 32 ? a / b : (int64_t)((uint32_t)a / (uint32_t)b);
}

/* Where position `index` of the shape's C order lies. */
INLINE int64_t locate(const gpu_shape *shape, const gpu_strides *view, int64_t index) {
    int64_t at = view->offset;
    for (int axis = (int)shape->ndim - 1; axis > 0; axis--) {
        const int64_t outer = quotient(index, shape->sizes[axis]);
        at += (index - outer * shape->sizes[axis]) * view->steps[axis];
        index = outer;
    }
    return at + index * view->steps[0];
}
#endif

#endif
