/* The map primitive. It is bound by memory, so one kernel serves every function: all threads take
 * the same branch, and each has several loads in flight before it. */
#include "gpu/kernels/map_elements.h"
#include "math/functions.h"
#include "math/integers.h"
#include "math/simple.h"

static __attribute__((noinline)) float apply(int op, float a, float b, float c, float d) {
    switch (op) {
#define EXACT(name, inputs)                                                                        \
    case SBI_MAP_##name: return vf_map_##name SBI_ARGUMENTS_##inputs;
        SBI_ARITHMETIC(CANONICAL)
        SBI_FUNCTIONS(CANONICAL)
        SBI_SELECTIONS(EXACT)
    default: return a;
    }
}

INLINE int64_t apply_to_integers(int op, int64_t a, int64_t b, int64_t c) {
    switch (op) {
#define WRAPPING(name, value)                                                                      \
    case SBI_MAP_##name: return (int64_t)(value);
        SBI_INTEGER_FUNCTIONS(WRAPPING)
    default: return a;
    }
}

KERNEL(map_floats, MAP_THREADS, map_params, OPERANDS){MAP_ELEMENTS(apply)}

/* The usual case: one axis, and float32 throughout. */
KERNEL(map_line, MAP_THREADS, map_params, OPERANDS) {
    const int64_t start = GROUP * MAP_EACH * MAP_THREADS + THREAD;
    float x[MAP_EACH][4];
#define LINE(view, buffer)                                                                         \
    ((GLOBAL float *)(buffer))[p.views[view].offset +                                              \
                               (start + i * MAP_THREADS) * p.views[view].steps[0]]
    UNROLL
    for (int i = 0; i < MAP_EACH; i++) {
        const int inputs = start + i * MAP_THREADS < p.shape.count ? p.inputs : 0;
        x[i][0] = inputs > 0 ? LINE(1, a) : 0;
        x[i][1] = inputs > 1 ? LINE(2, b) : 0;
        x[i][2] = inputs > 2 ? LINE(3, c) : 0;
        x[i][3] = inputs > 3 ? LINE(4, d) : 0;
    }
    UNROLL
    for (int i = 0; i < MAP_EACH; i++) {
        if (start + i * MAP_THREADS < p.shape.count) {
            LINE(0, out) = apply(p.op, x[i][0], x[i][1], x[i][2], x[i][3]);
        }
    }
}

KERNEL(map_integers, MAP_THREADS, map_params, OPERANDS) {
    for (int i = 0; i < MAP_EACH; i++) {
        const int64_t index = (GROUP * MAP_EACH + i) * MAP_THREADS + THREAD;
        if (index < p.shape.count) {
            const int64_t y =
                apply_to_integers(p.op, LOAD(load_integer, 1, a, index),
                                  LOAD(load_integer, 2, b, index), LOAD(load_integer, 3, c, index));
            store_bits(out, AT(0, index), p.views[0].dtype == BOOL ? y != 0 : (uint64_t)y);
        }
    }
}
