/* Reference-counted, strided arrays on a device.
 *
 * Operations have one shape: sb_NAME(context, &out, inputs..., options). If out is NULL it is
 * allocated, in C order unless its header says otherwise, and the caller releases it; after a
 * failure it is still NULL. Any other out must have the result's type and shape and is written
 * into. It may overlap the inputs. Calls that only make a tensor (create, wrap, view, detach,
 * scalar, to_device, load) ignore what `out` held. */
#ifndef SAMEBITS_TENSOR_H
#define SAMEBITS_TENSOR_H

#include "context.h"

/* The most axes that a tensor can have. */
#define SB_MAX_DIMS 16

/* The numbers never change. Types after SB_BOOL are for storage: operations convert from them. */
typedef enum sb_dtype {
    SB_FLOAT32 = 0,
    SB_INT64 = 1,
    SB_INT32 = 2,
    SB_INT8 = 3,
    SB_UINT8 = 4,
    SB_BOOL = 5,
    SB_FLOAT16 = 6,
    SB_BFLOAT16 = 7,
    SB_FLOAT64 = 8,
    SB_INT16 = 9,
    SB_UINT16 = 10,
    SB_UINT32 = 11,
    SB_UINT64 = 12
} sb_dtype;

/* Bytes per element and NumPy's name; 0 and NULL for a number that is no type. */
SB_API size_t sb_dtype_size(sb_dtype dtype);
SB_API const char *sb_dtype_name(sb_dtype dtype);

typedef struct sb_tensor sb_tensor;

/* A new C-order tensor on the context's device, holding a copy of `data`, or zeros for NULL. */
SB_API sb_status sb_tensor_create(sb_context *context, sb_tensor **out, sb_dtype dtype, int ndim,
                                  const int64_t *shape, const void *data);

/* A tensor over the caller's host memory, without a copy. `data` points at the first element and
 * is aligned to its size. Strides are in elements and may be zero or negative; NULL means C order.
 * release(owner), if given, runs when the last view goes, and not if this call fails. */
SB_API sb_status sb_tensor_wrap(sb_tensor **out, sb_dtype dtype, int ndim, const int64_t *shape,
                                const int64_t *strides, void *data, void (*release)(void *owner),
                                void *owner);

/* A view of base's storage, starting `offset` elements after base's first. It must stay inside.
 * It refuses a base that requires gradients; shape.h has views that record them. */
SB_API sb_status sb_tensor_view(sb_tensor **out, const sb_tensor *base, int ndim,
                                const int64_t *shape, const int64_t *strides, int64_t offset);

/* Both ignore NULL. */
SB_API sb_tensor *sb_tensor_retain(sb_tensor *tensor);
SB_API void sb_tensor_release(sb_tensor *tensor);

/* These take a valid tensor. What they point at lasts as long as it does. */
SB_API sb_dtype sb_tensor_dtype(const sb_tensor *tensor);
SB_API int sb_tensor_ndim(const sb_tensor *tensor);
SB_API const int64_t *sb_tensor_shape(const sb_tensor *tensor);
SB_API const int64_t *sb_tensor_strides(const sb_tensor *tensor);
SB_API int64_t sb_tensor_count(const sb_tensor *tensor);
SB_API const char *sb_tensor_device(const sb_tensor *tensor);
/* The first element of a tensor in host memory; NULL for one on another device. */
SB_API void *sb_tensor_data(const sb_tensor *tensor);

/* Copies the elements, in C order, into `buffer`, whose `bytes` must be exactly their size. */
SB_API sb_status sb_tensor_read(sb_context *context, const sb_tensor *tensor, void *buffer,
                                size_t bytes);

/* 64 lower-case hexadecimal digits and a NUL. */
#define SB_DIGEST_SIZE 65

/* SHA-256 of the elements in their own type, C order, little-endian. */
SB_API sb_status sb_digest(sb_context *context, const sb_tensor *tensor,
                           char digest[SB_DIGEST_SIZE]);

#endif
