/* What the files of samebits._core.train share. samebits/_train.py describes its functions. */
#ifndef SBI_PYTHON_TRAIN_H
#define SBI_PYTHON_TRAIN_H

#include "core.h"

/* These two are converters for PyArg_ParseTuple's "O&". The first gives the sb_optimizer of a
 * handle, borrowed. The second makes an sb_state, for the caller to destroy, of a dict of Tensors.
 */
int sbi_py_to_optimizer(PyObject *handle, void *optimizer);
int sbi_py_to_state(PyObject *tensors, void *state);

/* A str as UTF-8, borrowed. NULL, with an exception set, for anything else or if it has a NUL. */
const char *sbi_py_text(const char *what, PyObject *text);

/* Adds a parameter to the site if it has a gradient. False with an exception set. */
bool sbi_py_site_add_learner(sbi_py_site *site, const sb_tensor *parameter);

/* None, or the exception for a failure. */
PyObject *sbi_py_none(sb_status status);

bool sbi_py_init_optimizers(PyObject *train);
bool sbi_py_init_files(PyObject *train);

#endif
