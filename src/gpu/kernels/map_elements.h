/* What the map primitive's programs share. */
#ifndef SBI_GPU_KERNELS_MAP_ELEMENTS_H
#define SBI_GPU_KERNELS_MAP_ELEMENTS_H

#include "base/args/map_ops.h"
#include "gpu/kernels/elements.h"
#include "gpu/kernels/map_params.h"

#define CANONICAL(name, inputs)                                                                    \
    case SBI_MAP_##name:                                                                           \
        return vf_canonical(vf_##name SBI_ARGUMENTS_##inputs);

#define OPERANDS                                                                                   \
    GLOBAL void *out, GLOBAL const void *a, GLOBAL const void *b, GLOBAL const void *c,            \
        GLOBAL const void *d

#define AT(view, index) locate(&p.shape, &p.views[view], index), (int)p.views[view].dtype
#define LOAD(as, view, buffer, index) (p.inputs >= (view) ? as(buffer, AT(view, index)) : 0)

INLINE void store_float(GLOBAL void *out, int64_t at, int dtype, float y) {
    store_bits(out, at, dtype,
               dtype == FLOAT32 ? vf_to_bits(y)
               : dtype == BOOL  ? y != 0
                                : cast_bits(vf_to_bits(y), FLOAT32, dtype));
}

/* The body of a kernel that gives function(op, a, b, c, d), for any types and strides. */
#define MAP_ELEMENTS(function)                                                                     \
    for (int i = 0; i < MAP_EACH; i++) {                                                           \
        const int64_t index = (GROUP * MAP_EACH + i) * MAP_THREADS + THREAD;                       \
        if (index < p.shape.count) {                                                               \
            const float y =                                                                        \
                function(p.op, LOAD(load_float, 1, a, index), LOAD(load_float, 2, b, index),       \
                         LOAD(load_float, 3, c, index), LOAD(load_float, 4, d, index));            \
            store_float(out, AT(0, index), y);                                                     \
        }                                                                                          \
    }

#endif
