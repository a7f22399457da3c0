/* What llm.c offers the other files that samebits/_stubs/llm.pyi describes. */
#ifndef SBI_PYTHON_LLM_H
#define SBI_PYTHON_LLM_H

#include "core.h"

/* Converters for PyArg_ParseTuple's "O&": the sb_context and the sb_llm of a handle, borrowed. */
int sbi_py_to_context(PyObject *handle, void *context);
int sbi_py_to_llm(PyObject *handle, void *model);

#endif
