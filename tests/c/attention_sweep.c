/* Attention and its gradients against the oracle: random shapes, layouts, masks and values. */
#include <stdlib.h>

#include "support/support.h"

enum {
    Q,
    K,
    V,
    MASK,
    BIAS,
    INPUTS,
    ALL_GRADIENTS = 1 << Q | 1 << K | 1 << V | 1 << BIAS
};

typedef struct sizes {
    int64_t batch, key_heads, group, queries, keys, dim, width;
} sizes;

static sbi_random stream;

static int64_t below(int64_t limit) {
    return random_below(&stream, limit);
}

static arrangement any_arrangement(void) {
    return (arrangement[]){PLAIN, PLAIN, TRANSPOSED, ANY_STRIDES}[below(4)];
}

static const sbi_values *any_values(void) {
    static const sbi_values rare[] = {
        {sbi_fill_nans, SB_FLOAT32, 700, -4, 1}, {sbi_fill_infinities, SB_FLOAT32, 500, -4, 1},
        {sbi_fill_floats, SB_FLOAT32, 0, -2, 5}, {sbi_fill_floats, SB_FLOAT32, 0, -150, -120},
        {sbi_fill_floats, SB_FLOAT16, 0, -4, 1}, {sbi_fill_floats, SB_FLOAT64, 0, -4, 1}};
    const int64_t pick = below(16);
    return pick < (int64_t)SBI_COUNT(rare) ? &rare[pick] : &ordinary;
}

/* Some of a bias's elements mask their keys, and some only just fail to. */
static uint64_t fill_bias(const sbi_values *values, sbi_random *random, int64_t index) {
    static const uint32_t low[] = {0xff800000, 0xff7fffff, 0xff7ffffe};
    return random_below(random, values->period) == 0 ? low[random_below(random, 3)]
                                                     : sbi_fill_floats(values, random, index);
}

/* A mask or a bias: the scores' last axes, of which any may be 1. */
static sb_tensor *new_gate(const sbi_values *values, int ndim, const int64_t *scores) {
    const int own = below(3) ? ndim : (int)below(ndim + 1);
    int64_t shape[SB_MAX_DIMS];
    for (int axis = 0; axis < own; axis++) {
        shape[axis] = below(axis == own - 1 ? 10 : 2) ? scores[ndim - own + axis] : 1;
    }
    return new_input(&stream, values, any_arrangement(), own, shape);
}

static void release(sb_tensor **inputs) {
    for (int i = 0; i < INPUTS; i++) {
        sb_tensor_release(inputs[i]);
    }
}

static void check(sb_tensor **inputs, const double *params, sizes s, unsigned wanted) {
    /* An exponential is worth 20 multiply-adds, and a tile has at least 8 lanes. */
    const int64_t work =
        s.batch * s.key_heads * s.group * sbi_max(s.queries, 8) * s.keys * (s.dim + s.width + 20);
    note("batch %d, %d key heads of %d, %d queries, %d keys, dims %d and %d, causal %g, top left "
         "%g, window %g, mask %d, bias %d, gradients %u",
         (int)s.batch, (int)s.key_heads, (int)s.group, (int)s.queries, (int)s.keys, (int)s.dim,
         (int)s.width, params[0], params[1], params[2], !!inputs[MASK], !!inputs[BIAS], wanted);
    check_op(&stream, "attention", inputs, params, any_arrangement(), 50 * work);
    if (wanted) {
        check_gradients(&stream, "attention", inputs, params, wanted, any_arrangement(),
                        150 * work);
    }
    release(inputs);
}

static void check_random(sizes s) {
    const int ndim = s.batch > 1                 ? 4
                     : s.key_heads * s.group > 1 ? 3 + (int)below(2)
                                                 : 2 + (int)below(4);
    const int64_t heads = s.key_heads * s.group;
    const int64_t shapes[][5] = {{1, s.batch, heads, s.queries, s.dim},
                                 {1, below(5) ? s.batch : 1, s.key_heads, s.keys, s.dim},
                                 {1, below(5) ? s.batch : 1, s.key_heads, s.keys, s.width},
                                 {1, s.batch, heads, s.queries, s.keys}};
    sb_tensor *inputs[SBI_MAX_INPUTS] = {NULL};
    for (int i = Q; i <= V; i++) {
        inputs[i] = new_input(&stream, any_values(), any_arrangement(), ndim, shapes[i] + 5 - ndim);
    }
    const int period = (int[]){2, 7, 150}[below(3)];
    if (below(3) == 0) {
        const sbi_values mask = {below(4) ? sbi_fill_mask : sbi_fill_flags, SB_BOOL, period};
        inputs[MASK] = new_gate(&mask, ndim, shapes[3] + 5 - ndim);
    }
    if (below(3) == 0) {
        const sbi_values bias = {fill_bias, SB_FLOAT32, period, -3, 2};
        inputs[BIAS] = new_gate(&bias, ndim, shapes[3] + 5 - ndim);
    }
    const bool causal = below(2);
    const double params[] = {causal, causal && below(3) == 0,
                             causal && below(3) == 0 ? (double)below(s.keys + 2) : 0, below(3) == 0,
                             (double)(below(9) - 2) / 7};
    const unsigned some = (unsigned)below(32) & ALL_GRADIENTS,
                   wanted = below(2) ? some : ALL_GRADIENTS;
    check(inputs, params, s, wanted & (inputs[BIAS] ? ~0u : ~(1u << BIAS)));
}

static void check_plain(sizes s, bool causal, unsigned wanted) {
    sb_tensor *inputs[SBI_MAX_INPUTS] = {
        new_input(&stream, &ordinary, PLAIN, SHAPE(s.key_heads * s.group, s.queries, s.dim)),
        new_input(&stream, &ordinary, PLAIN, SHAPE(s.key_heads, s.keys, s.dim)),
        new_input(&stream, &ordinary, PLAIN, SHAPE(s.key_heads, s.keys, s.width))};
    check(inputs, (double[]){causal, 0, 0, 0, 0}, s, wanted);
}

static void sweep(void) {
    for (int i = 0; i < rounds(60); i++) { /* tiny, and often empty */
        check_random((sizes){1 + below(2), 1 + below(2), 1 + below(3), below(7), below(9), below(5),
                             below(5)});
    }
    for (int i = 0; i < rounds(20); i++) { /* the edges of tiles and of vectors */
        check_random((sizes){1, 1 + below(2), 1 + below(2), 5 + below(66), 1 + below(80),
                             1 + below(20), 1 + below(20)});
    }
    for (int i = 0; i < rounds(10); i++) { /* block edges, along the keys and along the queries */
        check_random(
            (sizes){1, 1, 1, 17 + below(60), 250 + below(400), 1 + below(3), 1 + below(9)});
        check_random((sizes){1, 1, 1, 250 + below(400), 5 + below(70), 1 + below(9), 1 + below(3)});
    }
    for (int i = 0; i < rounds(10); i++) { /* decoding */
        check_random((sizes){1, 1, 1 + below(i % 2 ? 10 : 2), 1 + below(2), 1 + below(1500),
                             1 + below(18), 1 + below(18)});
    }
    for (int i = 0; i < rounds(2); i++) { /* block edges within a row */
        check_random((sizes){1, 1, 1, 1 + 17 * (i % 2), 9, 250 + below(300), 250 + below(300)});
    }
}

static void large(void) {
    check_plain((sizes){1, 1, 2, 1, 3000, 40, 40}, true, 0);   /* threads share one query */
    check_plain((sizes){1, 3, 1, 70, 70, 32, 32}, true, 7);    /* a thread for each head */
    check_plain((sizes){1, 1, 2, 66, 66, 130, 132}, false, 7); /* GPU groups divide the columns */
    if (!is_brief()) {
        check_plain((sizes){1, 1, 1, 1024, 1024, 2, 2}, true, 7);
        check_plain((sizes){1, 1, 1, 17, 12500, 1, 1}, true, 0);    /* more scores than are held */
        check_plain((sizes){1, 1, 1, 17, 2, 4200, 4200}, false, 7); /* beyond a thread's scratch */
    }
}

static sb_tensor *zeros(sb_dtype dtype, int ndim, const int64_t *shape) {
    sb_tensor *x;
    OK(sb_tensor_create(NULL, &x, dtype, ndim, shape, NULL));
    return x;
}

static void bad_arguments(void) {
    sb_tensor *x[] = {zeros(SB_FLOAT32, SHAPE(2, 4, 3, 8)), zeros(SB_FLOAT32, SHAPE(2, 3, 3, 8)),
                      zeros(SB_FLOAT32, SHAPE(2, 4, 5, 7)), zeros(SB_BOOL, SHAPE(2, 3)),
                      zeros(SB_FLOAT32, SHAPE(3, 4, 3, 8))};
    sb_tensor *q = x[0], *out = NULL;
    note("bad arguments");
    FAILS(sb_attention(NULL, &out, q, NULL, q, NULL), SB_ERROR_VALUE, "k must not be NULL");
    FAILS(sb_attention(NULL, &out, q, x[3], q, NULL), SB_ERROR_VALUE, "same number of axes");
    FAILS(sb_attention(NULL, &out, q, x[1], x[1], NULL), SB_ERROR_VALUE, "multiple of k's");
    FAILS(sb_attention(NULL, &out, q, x[2], x[2], NULL), SB_ERROR_VALUE, "same last size");
    FAILS(sb_attention(NULL, &out, q, q, x[2], NULL), SB_ERROR_VALUE, "same heads and time");
    FAILS(sb_attention(NULL, &out, q, q, x[4], NULL), SB_ERROR_VALUE, "batch size");
    FAILS(sb_attention(NULL, &x[1], q, q, q, NULL), SB_ERROR_VALUE, "out has shape");
#define REFUSES(status, words, ...)                                                                \
    FAILS(sb_attention(NULL, &out, q, q, q,                                                        \
                       &(sb_attention_options){sizeof(sb_attention_options), __VA_ARGS__}),        \
          status, words)
    REFUSES(SB_ERROR_VALUE, "mask has shape (2, 3)", .mask = x[3]);
    REFUSES(SB_ERROR_VALUE, "bias has shape (2, 4, 3, 8)", .bias = q);
    REFUSES(SB_ERROR_TYPE, "mask is float32", .mask = q);
    REFUSES(SB_ERROR_TYPE, "bias is bool", .bias = x[3]);
    REFUSES(SB_ERROR_VALUE, "scale is 1e+39", .has_scale = true, .scale = 1e39);
    REFUSES(SB_ERROR_VALUE, "window is -1", .causal = true, .window = -1);
    REFUSES(SB_ERROR_VALUE, "window is set", .window = 2);
    REFUSES(SB_ERROR_VALUE, "top_left is set", .top_left = true);
    CHECK(!out, "a refused call gave a result");
    release(x);
}

int main(void) {
    stream = sbi_random_seeded(7);
    sweep();
    large();
    bad_arguments();
    return 0;
}
