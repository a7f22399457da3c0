/* Strided elements in a device's memory: what back ends take in place of tensors. */
#ifndef SBI_BASE_VIEW_H
#define SBI_BASE_VIEW_H

#include "samebits/tensor.h"

#define SBI_DTYPES 13

typedef struct sbi_view {
    void *memory;   /* the device's handle; on the CPU, an address */
    int64_t offset; /* of the first element; like the strides, in elements */
    sb_dtype dtype;
    int ndim;
    int64_t shape[SB_MAX_DIMS];
    int64_t strides[SB_MAX_DIMS];
} sbi_view;

bool sbi_dtype_is_float(sb_dtype dtype);
/* False for bool too. */
bool sbi_dtype_is_integer(sb_dtype dtype);
/* True for the signed integer types alone. */
bool sbi_dtype_is_signed(sb_dtype dtype);

/* The elements of a shape, which must be one that a tensor can have, or a part of one. */
int64_t sbi_shape_count(int ndim, const int64_t *shape);
int64_t sbi_view_count(const sbi_view *view);
bool sbi_view_has_shape(const sbi_view *view, int ndim, const int64_t *shape);
/* The first element of a view in host memory. */
void *sbi_view_address(const sbi_view *view);
void sbi_view_set_c_order(sbi_view *view);
bool sbi_view_is_c_order(const sbi_view *view);
void sbi_view_swap_axes(sbi_view *view, int axis0, int axis1);

/* The lowest and highest element of a non-empty view, counted from its first. False if they don't
 * fit 64 bits. */
bool sbi_view_extent(const sbi_view *view, int64_t *low, int64_t *high);

/* How far position `index` of the first `axes` axes, counted in C order, is from the first. */
int64_t sbi_view_locate(const sbi_view *view, int axes, int64_t index);

/* A shape as NumPy prints it, for messages: `sbi_shape_text(...).text`. */
typedef struct sbi_text {
    char text[SB_MAX_DIMS * 22 + 4];
} sbi_text;

sbi_text sbi_shape_text(int ndim, const int64_t *shape);

#define SBI_SHAPE(view) (sbi_shape_text((view)->ndim, (view)->shape).text)

#endif
