/* DLPack's structures and numbers, as far as a "dltensor" capsule needs them. */
#ifndef SBI_PYTHON_DLPACK_H
#define SBI_PYTHON_DLPACK_H

#include "core.h"

#define SBI_PY_DLPACK_CAPSULE "dltensor"

/* The kinds of element. */
enum {
    KIND_INT = 0,
    KIND_UINT = 1,
    KIND_FLOAT = 2,
    KIND_BFLOAT = 4,
    KIND_BOOL = 6,
    KIND_OTHER = -1
};

/* DLTensor, with which the content of a capsule starts. */
typedef struct dlpack_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t kind, bits;
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL for C order */
    uint64_t byte_offset;
} dlpack_tensor;

bool sbi_py_find_dtype(int kind, Py_ssize_t bits, sb_dtype *dtype);

bool sbi_py_is_on_gpu(const dlpack_tensor *tensor);
/* Whether the library has the tensor's device and type. */
bool sbi_py_is_readable(const dlpack_tensor *tensor, sb_dtype *dtype);

/* For a tensor on the host, or on a CUDA or HIP device. It points at the tensor's own shape. */
dlpack_tensor sbi_py_describe(const sb_tensor *tensor);

/* For a tensor that was wrapped as if its address were the host's: says where it really is. False
 * with an exception set. */
bool sbi_py_settle_on_gpu(sb_tensor *tensor, const dlpack_tensor *from);

/* A capsule over a tensor on a CUDA or HIP device, which it keeps alive. */
PyObject *sbi_py_export_dlpack(sb_tensor *tensor);

#endif
