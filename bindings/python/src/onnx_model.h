/* What src/onnx*.c share. samebits/_stubs/onnx.pyi describes their methods. */
#ifndef SBI_PYTHON_ONNX_MODEL_H
#define SBI_PYTHON_ONNX_MODEL_H

#include "core.h"
#include "samebits/onnx.h"

typedef struct onnx_model {
    PyObject base;
    sb_onnx_model *model;
    sb_context *context; /* NULL unless it has its own number of threads */
} onnx_model;

PyObject *sbi_py_onnx_record(PyObject *self, PyObject *args);
PyObject *sbi_py_onnx_verify(PyObject *self, PyObject *args);

#endif
