/* What the oracles of convolution and pooling share. */
#ifndef ORACLE_IMAGES_H
#define ORACLE_IMAGES_H

#include "oracle.h"

/* A tensor's sizes, with a batch of 1 if it has none. A 1-D image is one row. */
typedef struct image {
    int64_t batch, channels, size[2];
} image;

static inline image image_of(const sb_tensor *tensor, int dims) {
    const int ndim = sb_tensor_ndim(tensor);
    const int64_t *shape = sb_tensor_shape(tensor);
    return (image){ndim == dims + 2 ? shape[0] : 1,
                   shape[ndim - dims - 1],
                   {dims == 2 ? shape[ndim - 2] : 1, shape[ndim - 1]}};
}

/* The position in C order, or -1 outside the image. */
static inline int64_t image_index(image m, int64_t n, int64_t c, int64_t h, int64_t w) {
    const bool inside = h >= 0 && h < m.size[0] && w >= 0 && w < m.size[1];
    return inside ? ((n * m.channels + c) * m.size[0] + h) * m.size[1] + w : -1;
}

typedef struct position {
    int64_t n, c, h, w;
} position;

static inline position image_position(image m, int64_t index) {
    const int64_t plane = index / m.size[1] / m.size[0];
    return (position){plane / m.channels, plane % m.channels, index / m.size[1] % m.size[0],
                      index % m.size[1]};
}

/* Zeros in the image's shape, with as many axes as `like`. */
static inline oracle_array image_new(image m, const sb_tensor *like, int dims) {
    const int64_t shape[] = {m.batch, m.channels, m.size[dims == 1], m.size[1]};
    const int ndim = sb_tensor_ndim(like);
    return oracle_array_new(SB_FLOAT32, ndim, shape + (ndim == dims + 1));
}

/* The axis's number from a pair of parameters. */
static inline int64_t pair_item(const double *pair, int dims, int axis, int64_t absent) {
    return dims == 2 ? (int64_t)pair[axis] : axis == 1 ? (int64_t)pair[0] : absent;
}

typedef struct slide {
    int64_t stride, dilation, before, after;
} slide;

static inline slide slide_of(const double *params, int dims, int axis) {
    return (slide){pair_item(params, dims, axis, 1), pair_item(params + 2, dims, axis, 1),
                   pair_item(params + 4, dims, axis, 0), pair_item(params + 6, dims, axis, 0)};
}

#define POOLINGS(X)                                                                                \
    X(max_pool1d)                                                                                  \
    X(max_pool2d) X(avg_pool1d) X(avg_pool2d) X(adaptive_avg_pool1d) X(adaptive_avg_pool2d)

#define DECLARE_POOLING(name)                                                                      \
    oracle_op oracle_##name;                                                                       \
    oracle_rule oracle_##name##_rule;
POOLINGS(DECLARE_POOLING)

#endif
