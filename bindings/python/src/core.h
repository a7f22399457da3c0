/* What the files of samebits._core share, each using only those before it. samebits/_core.pyi
 * describes the module's functions. */
#ifndef SBI_PYTHON_CORE_H
#define SBI_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "samebits/samebits.h"
#include "tensor/tensor.h"

/* Runs a library call without the GIL. */
#define SBI_PY_UNLOCKED(status, call)                                                              \
    do {                                                                                           \
        PyThreadState *const sbi_thread = PyEval_SaveThread();                                     \
        (status) = (call);                                                                         \
        PyEval_RestoreThread(sbi_thread);                                                          \
    } while (0)

/* objects.c */

/* Raises the exception that stands for `status`, with sb_last_error's words. Returns NULL. */
PyObject *sbi_py_raise(sb_status status);
/* The same, but an OSError has its errno and this path. */
PyObject *sbi_py_raise_for_file(sb_status status, PyObject *path);
/* None, or the exception for a failure. */
PyObject *sbi_py_none(sb_status status);

/* A str as UTF-8, borrowed. NULL, with an exception set, for anything else or if it has a NUL. */
const char *sbi_py_text(const char *what, PyObject *text);
/* For PyArg_ParseTuple's "O&": sb_tokens that borrow the bytes of an array of int64. */
int sbi_py_to_tokens(PyObject *object, void *tokens);

/* Takes over the item, which may be NULL. After a failure the list is gone, and NULL. */
void sbi_py_append(PyObject **list, PyObject *item);
/* A tuple of the values times `scale`. */
PyObject *sbi_py_integers(int count, const int64_t *values, int64_t scale);
PyObject *sbi_py_token_list(const int64_t *tokens, int64_t count);

typedef struct sbi_py_handle_type {
    const char *name;
    void (*destroy)(void *handle);
} sbi_py_handle_type;

/* A capsule that owns what a call made; or, with that destroyed, the exception for a failure. */
PyObject *sbi_py_wrap_handle(sb_status status, const sbi_py_handle_type *type, void *handle);

/* Frees an instance of one of the module's types. */
void sbi_py_free(PyObject *object);

/* holder.c */

typedef struct sbi_py_holder {
    PyObject base;
    sb_tensor *tensor;
} sbi_py_holder;

/* The first is TensorBase, and the latest is the type of results. False with an exception set. */
bool sbi_py_set_tensor_type(PyObject *type);
/* The tensor inside a samebits.Tensor, borrowed; NULL, with no exception, for any other object. */
sb_tensor *sbi_py_tensor(PyObject *object);
/* Both take over the reference. The second makes a samebits.Tensor. */
PyObject *sbi_py_hold(PyTypeObject *type, sb_tensor *tensor);
PyObject *sbi_py_wrap_tensor(sb_tensor *tensor);

/* site.c */

/* Where a call runs: on the device of its Tensors and of other libraries' GPU tensors, or with none
 * of those on the default device. Starts as {0}. */
typedef struct sbi_py_site {
    sbi_place place;
    const char *chooser; /* the name of the operand that settled the device */
} sbi_py_site;

/* Runs a library call there, without the GIL. */
#define SBI_PY_AT(site, status, call)                                                              \
    do {                                                                                           \
        const sbi_place sbi_before = sbi_place_set((site)->place);                                 \
        SBI_PY_UNLOCKED(status, call);                                                             \
        sbi_place_set(sbi_before);                                                                 \
    } while (0)

/* The first fails if the site has another device. The second opens a device, or takes the default
 * one for NULL. False with an exception set. */
bool sbi_py_site_add(sbi_py_site *site, const char *name, const sbi_device *device);
bool sbi_py_site_named(sbi_py_site *site, const char *name);

/* Replaces a reference with one to the tensor on `device`, or with NULL. It needs no GIL. */
sb_status sbi_py_move(sb_tensor **tensor, const sbi_device *device);

/* result.c */

extern PyObject *sbi_py_ndarray; /* numpy.ndarray */

/* Both take over the reference. The first makes an ndarray over a host tensor. The second makes a
 * Tensor if `as_tensor`, and otherwise the result comes to the host, where bfloat16 gives a Tensor,
 * and an array without axes a NumPy scalar. */
PyObject *sbi_py_array(sb_tensor *tensor, bool read_only);
PyObject *sbi_py_result(const sbi_py_site *site, sb_tensor *tensor, bool as_tensor);

/* operand.c */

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

/* Takes None, a Tensor, a float, an int, a plain ndarray of aligned native numbers, a DLPack
 * capsule of host memory, or the pair of a GPU's capsule and its stream, and adds it to the site.
 * Close the operand whatever the answer. */
sbi_py_opened sbi_py_open(sbi_py_site *site, sbi_py_operand *operand, const char *name,
                          PyObject *object, bool writable);
/* The same for an input that is already adapted. False with an exception set. */
bool sbi_py_open_adapted(sbi_py_site *site, sbi_py_operand *operand, const char *name,
                         PyObject *object);
void sbi_py_close(sbi_py_operand *operand);

/* Opens an operand over host memory. */
sbi_py_opened sbi_py_wrap(sbi_py_operand *operand, const char *name, sb_dtype dtype, int ndim,
                          const int64_t *shape, const int64_t *strides, void *data);

/* Opens one over another library's memory, on the host or a GPU. */
struct dlpack_tensor;
sbi_py_opened sbi_py_open_described(sbi_py_operand *operand, const char *name,
                                    const struct dlpack_tensor *from);

/* Whether a tensor is a number's or a host array's, and so goes wherever its call runs. */
static inline bool sbi_py_travels(const sb_tensor *tensor) {
    return tensor->device->is_host && sbi_tensor_is_wrapped(tensor);
}

/* Takes those that travel to the call's device. It needs no GIL. */
sb_status sbi_py_bring(sbi_py_operand *operands, size_t count);

/* SBI_PY_AT, after bringing the operands. */
#define SBI_PY_WITH(site, operands, count, status, call)                                           \
    SBI_PY_AT(site, status, ((status) = sbi_py_bring(operands, count)) == SB_OK ? (call) : (status))

/* packed.c */

/* The matrix inside a _core.PackedMatrix; NULL, with no exception, for any other object. */
const sb_packed *sbi_py_packed(PyObject *object);
const sbi_device *sbi_py_packed_device(PyObject *packed);

/* For module.c: each adds one file's names to the module. False with an exception set. */
typedef bool sbi_py_init(PyObject *module);
sbi_py_init sbi_py_init_result, sbi_py_init_site, sbi_py_init_tensor, sbi_py_init_packed;
sbi_py_init sbi_py_init_call, sbi_py_init_concat, sbi_py_init_inspect, sbi_py_init_settings;
sbi_py_init sbi_py_init_layers, sbi_py_init_clipping, sbi_py_init_optimizers, sbi_py_init_files;
sbi_py_init sbi_py_init_tokenizer, sbi_py_init_llm, sbi_py_init_llm_batch, sbi_py_init_receipts;
sbi_py_init sbi_py_init_onnx, sbi_py_init_aten;

#endif
