/* What src/train_*.c share. samebits/_stubs/train.pyi describes their functions. */
#ifndef SBI_PYTHON_TRAIN_H
#define SBI_PYTHON_TRAIN_H

#include "core.h"

extern const sbi_py_handle_type sbi_py_optimizer_type;

/* These two are converters for PyArg_ParseTuple's "O&". The first gives the sb_optimizer of a
 * handle, borrowed. The second makes an sb_state, for the caller to destroy, of a dict of Tensors.
 */
int sbi_py_to_optimizer(PyObject *handle, void *optimizer);
int sbi_py_to_state(PyObject *tensors, void *state);

/* Adds a parameter to the site if it has a gradient. False with an exception set. */
bool sbi_py_site_add_learner(sbi_py_site *site, const sb_tensor *parameter);

#endif
