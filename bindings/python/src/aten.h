/* What the files behind samebits.torch share. They reach PyTorch's tensors through DLPack's table
 * of C functions, so they need none of its headers. samebits/_stubs/aten.pyi describes the names
 * that they add to the module. */
#ifndef SBI_PYTHON_ATEN_H
#define SBI_PYTHON_ATEN_H

#include "dlpack.h"
#include "ops/list.h"

/* Results under this size get PyTorch's memory. Larger ones keep the library's, which is reused
 * without the page faults that PyTorch pays for each. */
#define SBI_ATEN_SMALL_BYTES (128 << 10)

bool sbi_aten_is_tensor(PyObject *object);
/* Both give -1 with an exception set. A negated tensor's memory holds its values' negatives. */
int sbi_aten_is_negated(PyObject *tensor);
int sbi_aten_requires_grad(PyObject *tensor);

/* False, with no exception, for a tensor that is not dense, has no memory, or has a type or device
 * that the library lacks. */
bool sbi_aten_describe(PyObject *tensor, dlpack_tensor *described, sb_dtype *dtype);

/* The type that torch.get_default_dtype gives. False with an exception set. */
bool sbi_aten_default_dtype(sb_dtype *dtype);

/* The operands of one call, which runs on their GPU and PyTorch's current stream, or on the CPU. */
typedef struct sbi_aten_call {
    sbi_py_site site;
    PyObject *model; /* borrowed: a tensor on that device, or NULL */
    bool has_host_array;
    bool is_product; /* set before opening the factors of a matrix product */
    int count;
    sbi_py_operand operands[SBI_MAX_INPUTS + SBI_MAX_OUTPUTS];
    void *homes[SBI_MAX_INPUTS + SBI_MAX_OUTPUTS]; /* where a stand-in is copied back, or NULL */
} sbi_aten_call;

void sbi_aten_begin(sbi_aten_call *call);
/* Takes a tensor, a number or None, which gives NULL. False with an exception set. */
bool sbi_aten_open(sbi_aten_call *call, PyObject *object, sb_tensor **tensor);
/* The same for one that is to be written. */
bool sbi_aten_open_output(sbi_aten_call *call, PyObject *object, sb_tensor **tensor);
/* Closes the operands, and returns `result`. */
PyObject *sbi_aten_end(sbi_aten_call *call, PyObject *result);

/* A PyTorch tensor over the library's, which it keeps alive. */
PyObject *sbi_aten_share(sb_tensor *tensor);
/* New, uninitialised PyTorch tensors: on the model's device, and on the call's. */
PyObject *sbi_aten_empty_like(PyObject *model, const sbi_view *layout);
PyObject *sbi_aten_empty(const sbi_aten_call *call, const sbi_view *layout);
/* A result as a PyTorch tensor, or None for NULL. It takes over the reference. */
PyObject *sbi_aten_deliver(sbi_aten_call *call, sb_tensor *tensor);
/* A tuple of those. */
PyObject *sbi_aten_deliver_all(sbi_aten_call *call, sb_tensor **tensors, int count);

/* An operation of the library's list or of aten_operations.c. NULL with an exception set. */
const sbi_op *sbi_aten_find(PyObject *name);
extern const sbi_op_family sbi_aten_ops;
extern const sbi_device sbi_aten_stage;

/* Both take a tuple with an item for each of the operation's names, but that optional inputs may
 * be left off its end. False with an exception set. */
bool sbi_aten_read_params(const sbi_op *op, PyObject *tuple, double params[SBI_MAX_PARAMS]);
bool sbi_aten_open_inputs(sbi_aten_call *call, const sbi_op *op, PyObject *tuple,
                          sb_tensor *inputs[SBI_MAX_INPUTS]);

/* The module's functions, which take an array or a tuple. */
typedef PyObject *sbi_aten_function(PyObject *module, PyObject *const *args, Py_ssize_t count);
sbi_aten_function sbi_aten_setup, sbi_aten_map, sbi_aten_record, sbi_aten_replay;
sbi_aten_function sbi_aten_differentiate, sbi_aten_update;

typedef PyObject *sbi_aten_tuple_function(PyObject *module, PyObject *tuple);
sbi_aten_tuple_function sbi_aten_link, sbi_aten_survey, sbi_aten_has_negated, sbi_aten_front;
sbi_aten_tuple_function sbi_aten_forward;

#endif
