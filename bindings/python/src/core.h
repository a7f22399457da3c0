/* What the files of samebits._core share. samebits/_core.pyi describes the module's functions. */
#ifndef SBI_PYTHON_CORE_H
#define SBI_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "samebits/samebits.h"

/* Raises the exception that stands for `status`, with sb_last_error's words. Returns NULL. */
PyObject *sbi_py_raise(sb_status status);

/* Runs a library call without the GIL. */
#define SBI_PY_UNLOCKED(status, call)                                                              \
    do {                                                                                           \
        PyThreadState *const sbi_thread = PyEval_SaveThread();                                     \
        (status) = (call);                                                                         \
        PyEval_RestoreThread(sbi_thread);                                                          \
    } while (0)

/* numpy.ndarray. */
extern PyObject *sbi_py_ndarray;

/* A tensor over a Python object's memory, for the length of one call. */
typedef struct sbi_py_operand {
    sb_tensor *tensor; /* NULL for None */
    Py_buffer buffer;  /* held if its obj is set */
    union {
        double real;
        int64_t integer;
    } number; /* the storage of a Python float or int */
} sbi_py_operand;

typedef enum sbi_py_opened {
    SBI_PY_OPEN,
    SBI_PY_FOREIGN, /* samebits._arrays must adapt the object first; no exception is set */
    SBI_PY_FAILED   /* an exception is set */
} sbi_py_opened;

/* Takes None, a Tensor, a float, an int, a plain ndarray of aligned native numbers, or a DLPack
 * capsule of host memory, which it borrows and does not consume. Close the operand whatever the
 * answer. */
sbi_py_opened sbi_py_open(sbi_py_operand *operand, const char *name, PyObject *object,
                          bool writable);
/* The same for an input that is already adapted. False with an exception set. */
bool sbi_py_open_adapted(sbi_py_operand *operand, const char *name, PyObject *object);
void sbi_py_close(sbi_py_operand *operand);

/* The tensor inside a samebits.Tensor, borrowed; NULL, with no exception, for any other object. */
sb_tensor *sbi_py_tensor(PyObject *object);

/* These three take over the reference. The first makes a samebits.Tensor, and the second an ndarray
 * over a host tensor. The third makes either: a Tensor for bfloat16, and a NumPy scalar for an
 * array without axes. */
PyObject *sbi_py_wrap_tensor(sb_tensor *tensor);
PyObject *sbi_py_array(sb_tensor *tensor, bool read_only);
PyObject *sbi_py_result(sb_tensor *tensor, bool as_tensor);

/* A tuple of the values times `scale`. */
PyObject *sbi_py_integers(int count, const int64_t *values, int64_t scale);

/* The matrix inside a _core.PackedMatrix; NULL, with no exception, for any other object. */
const sb_packed *sbi_py_packed(PyObject *object);

/* Frees an instance of one of the module's types. */
void sbi_py_free(PyObject *object);

/* Each adds one file's names to the module. False with an exception set. */
bool sbi_py_init_call(PyObject *module);
bool sbi_py_init_concat(PyObject *module);
bool sbi_py_init_tensor(PyObject *module);
bool sbi_py_init_inspect(PyObject *module);
bool sbi_py_init_layers(PyObject *module);
bool sbi_py_init_train(PyObject *module);
bool sbi_py_init_packed(PyObject *module);
bool sbi_py_init_result(PyObject *numpy);
bool sbi_py_init_settings(PyObject *module);

#endif
