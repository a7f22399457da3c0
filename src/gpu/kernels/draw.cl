/* The draw primitive. A thread takes one counter, whose words make four floats or two integers. */
#include "gpu/kernels/draw_params.h"
#include "gpu/kernels/elements.h"
#include "math/philox.h"

INLINE void words_at(const draw_params *p, int64_t counter, vu words[4]) {
    words[0] = (vu)counter;
    words[1] = (vu)(counter >> 32);
    words[2] = (vu)p->stream;
    words[3] = (vu)(p->stream >> 32);
    vu_philox(words, (vu)p->seed, (vu)(p->seed >> 32));
}

/* Whether the four elements from `first` on exist, and are an aligned quad. */
INLINE bool is_quad(const gpu_shape *shape, const gpu_strides *view, GLOBAL const void *buffer,
                    int64_t first) {
    return shape->ndim == 1 && view->steps[0] == 1 && view->dtype == FLOAT32 &&
           first + 4 <= shape->count && ((uint64_t)buffer + 4 * (uint64_t)view->offset) % 16 == 0;
}

INLINE void read_four(const draw_params *p, GLOBAL const void *x, int64_t first, float y[4]) {
    if (is_quad(&p->shape, &p->x, x, first)) {
        const quad four = *(GLOBAL const quad *)((GLOBAL const float *)x + p->x.offset + first);
        y[0] = four.x, y[1] = four.y, y[2] = four.z, y[3] = four.w;
        return;
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        y[i] = load_float(x, locate(&p->shape, &p->x, least(first + i, p->shape.count - 1)),
                          (int)p->x.dtype);
    }
}

INLINE void write_four(const draw_params *p, GLOBAL float *out, int64_t first, const float y[4]) {
    if (is_quad(&p->shape, &p->out, out, first)) {
        quad four;
        four.x = y[0], four.y = y[1], four.z = y[2], four.w = y[3];
        *(GLOBAL quad *)(out + p->out.offset + first) = four;
        return;
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        if (first + i < p->shape.count) {
            out[locate(&p->shape, &p->out, first + i)] = y[i];
        }
    }
}

/* y is the element of x, or a standard normal. */
INLINE float distribute(const draw_params *p, vu word, float y) {
    switch ((int)p->kind) {
    case DRAW_UNIFORM: return vf_uniform(word, p->a, p->b);
    case DRAW_NORMAL: return vf_canonical(vf_fma(y, p->b, p->a));
    case DRAW_DROPOUT: return vf_dropout(word, y, p->a, p->b);
    default: return vf_canonical(y + vf_gumbel(word));
    }
}

KERNEL(draw_floats, DRAW_THREADS, draw_params, GLOBAL float *out, GLOBAL const void *x) {
    const int64_t counter = GROUP * DRAW_THREADS + THREAD, first = 4 * counter;
    if (first >= p.shape.count) {
        return;
    }
    float y[4] = {0, 0, 0, 0};
    if (p.kind == DRAW_DROPOUT || p.kind == DRAW_GUMBEL) {
        read_four(&p, x, first, y);
    }
    vu words[4];
    words_at(&p, counter, words);
    if (p.kind == DRAW_NORMAL) {
        vf_normal_pair(y, words[0], words[1]);
        vf_normal_pair(y + 2, words[2], words[3]);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        y[i] = distribute(&p, words[i], y[i]);
    }
    write_four(&p, out, first, y);
}

KERNEL(draw_integers, DRAW_THREADS, draw_params, GLOBAL uint64_t *out) {
    const int64_t counter = GROUP * DRAW_THREADS + THREAD;
    vu words[4];
    words_at(&p, counter, words);
    UNROLL
    for (int i = 0; i < 2; i++) {
        if (2 * counter + i < p.shape.count) {
            out[locate(&p.shape, &p.out, 2 * counter + i)] =
                p.low + (words[2 * i] | (uint64_t)words[2 * i + 1] << 32) % p.span;
        }
    }
}
