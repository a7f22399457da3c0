/* DLPack's structures and numbers, as far as a "dltensor" capsule needs them. */
#ifndef SBI_PYTHON_DLPACK_H
#define SBI_PYTHON_DLPACK_H

#include "core.h"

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

/* Borrows the memory of a capsule, which it does not consume. */
sbi_py_opened sbi_py_open_dlpack(sbi_py_operand *operand, const char *name, PyObject *capsule);

/* A capsule over a tensor on a CUDA or HIP device, which it keeps alive. */
PyObject *sbi_py_export_dlpack(sb_tensor *tensor);

#endif
