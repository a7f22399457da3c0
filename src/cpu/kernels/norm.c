/* The formulas of the norms. One that a kernel lacks a value for leaves that step out. */
#include "cpu/kernels/slab.h"
#include "cpu/norm_kernels.h"

enum {
    MEAN = SBI_NORM_MEAN,
    SCALE = SBI_NORM_SCALE,
    WEIGHT = SBI_NORM_WEIGHT,
    SHIFT = SBI_NORM_SHIFT,
    SLOPE = SBI_NORM_SLOPE
};

INLINE vf standardized(const operands *o) {
    return less(o, o->x, MEAN) * o->values[SCALE];
}

INLINE results itself(const operands *o) {
    return (results){.terms = {o->x}};
}

INLINE results square(const operands *o) {
    const vf deviation = less(o, o->x, MEAN);
    return (results){.terms = {deviation * deviation}};
}

INLINE results normalize(const operands *o) {
    const vf h = standardized(o), bias = o->values[SHIFT];
    if (!has_value(o, SHIFT)) {
        return stored(times(o, h, WEIGHT));
    }
    return has_value(o, WEIGHT) ? stored(vf_fma(h, o->values[WEIGHT], bias)) : stored(h + bias);
}

INLINE results moments(const operands *o) {
    const vf u = times(o, o->g, WEIGHT), h = standardized(o);
    return (results){.terms = {u * h, u}, .tallies = {o->g * h, o->g}};
}

/* What is left of u outside the directions that normalising removes. */
INLINE vf residual(const operands *o, vf u) {
    return vf_fma(-standardized(o), o->values[SLOPE], less(o, u, SHIFT));
}

INLINE results row_gradient(const operands *o) {
    return stored(residual(o, times(o, o->g, WEIGHT)) * o->values[SCALE]);
}

INLINE results channel_gradient(const operands *o) {
    return stored(times(o, residual(o, o->g), WEIGHT));
}

INLINE results scale(const operands *o) {
    return stored(times(o, o->x, WEIGHT));
}

#define RMS (BY_LINE(SCALE))
#define LAYER (BY_LINE(SCALE) | BY_LINE(MEAN))
#define WEIGHTED BY_COLUMN(WEIGHT)
#define BIASED BY_COLUMN(SHIFT)

#define SQUARES (FETCHES_X | FETCHES_OUT | FIRST_HALF)
#define NORMALIZE (FETCHES_X | FETCHES_OUT | SECOND_HALF)
#define BACKWARD (READS_G | FETCHES_X | FETCHES_G | FETCHES_OUT)

SLAB_KERNEL(rms_squares, sum_along, square, SQUARES)
SLAB_KERNEL(rms_plain, map, normalize, NORMALIZE | RMS)
SLAB_KERNEL(rms_weighted, map, normalize, NORMALIZE | RMS | WEIGHTED)
SLAB_KERNEL(layer_squares, sum_along, square, SQUARES | BY_LINE(MEAN))
SLAB_KERNEL(layer_plain, map, normalize, NORMALIZE | LAYER)
SLAB_KERNEL(layer_biased, map, normalize, NORMALIZE | LAYER | BIASED)
SLAB_KERNEL(layer_weighted, map, normalize, NORMALIZE | LAYER | WEIGHTED)
SLAB_KERNEL(layer_affine, map, normalize, NORMALIZE | LAYER | WEIGHTED | BIASED)

#define ROW_BACKWARD(name, form, sums, shift)                                                      \
    SLAB_KERNEL(name##_moments, sum_along, moments, BACKWARD | FIRST_HALF | (form) | (sums))       \
    SLAB_KERNEL(name##_tallies, sum_along, moments,                                                \
                BACKWARD | FIRST_HALF | TALLIES | (form) | (sums))                                 \
    SLAB_KERNEL(name##_gradient, map, row_gradient,                                                \
                BACKWARD | SECOND_HALF | BY_LINE(SLOPE) | (form) | (shift))
ROW_BACKWARD(rms_plain, RMS, 0, 0)
ROW_BACKWARD(rms_weighted, RMS | WEIGHTED, 0, 0)
ROW_BACKWARD(layer_plain, LAYER, TWO_SUMS, BY_LINE(SHIFT))
ROW_BACKWARD(layer_weighted, LAYER | WEIGHTED, TWO_SUMS, BY_LINE(SHIFT))
SLAB_KERNEL(rms_parameters, sum_down, moments, READS_G | RMS)
SLAB_KERNEL(layer_parameters, sum_down, moments, READS_G | LAYER | TWO_SUMS)

#define CHANNELS(way, sum, BY)                                                                     \
    SLAB_KERNEL(total_##way, sum, itself, 0)                                                       \
    SLAB_KERNEL(squares_##way, sum, square, BY(MEAN))                                              \
    SLAB_KERNEL(normalize_##way, map, normalize, BY(MEAN) | BY(SCALE) | BY(WEIGHT) | BY(SHIFT))    \
    SLAB_KERNEL(moments_##way, sum, moments, READS_G | TWO_SUMS | BY(MEAN) | BY(SCALE))            \
    SLAB_KERNEL(gradient_##way, map, channel_gradient,                                             \
                READS_G | BY(MEAN) | BY(SCALE) | BY(WEIGHT) | BY(SHIFT) | BY(SLOPE))               \
    SLAB_KERNEL(scale_##way, map, scale, BY(WEIGHT))
CHANNELS(along, sum_along, BY_LINE)
CHANNELS(down, sum_down, BY_COLUMN)

const struct sbi_norm_kernels KERNEL(norm_kernels) = {
    .sum = {total_along, total_down},
    .layer = {layer_squares,
              {{layer_plain, layer_biased}, {layer_weighted, layer_affine}},
              {{layer_plain_moments, layer_plain_tallies},
               {layer_weighted_moments, layer_weighted_tallies}},
              {layer_plain_gradient, layer_weighted_gradient},
              layer_parameters},
    .rms = {rms_squares,
            {{rms_plain}, {rms_weighted}},
            {{rms_plain_moments, rms_plain_tallies}, {rms_weighted_moments, rms_weighted_tallies}},
            {rms_plain_gradient, rms_weighted_gradient},
            rms_parameters},
    .squares = {squares_along, squares_down},
    .normalize = {normalize_along, normalize_down},
    .moments = {moments_along, moments_down},
    .gradient = {gradient_along, gradient_down},
    .scale = {scale_along, scale_down},
};
