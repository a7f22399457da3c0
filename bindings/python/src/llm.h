/* What src/llm*.c share. samebits/_stubs/llm.pyi describes their functions. */
#ifndef SBI_PYTHON_LLM_H
#define SBI_PYTHON_LLM_H

#include "core.h"
#include "samebits/receipt.h"

/* Converters for PyArg_ParseTuple's "O&": the sb_context and the sb_llm of a handle, borrowed. */
int sbi_py_to_context(PyObject *handle, void *context);
int sbi_py_to_llm(PyObject *handle, void *model);

/* A list of ints, and one of floats. */
PyObject *sbi_py_token_list(const int64_t *tokens, int64_t count);
PyObject *sbi_py_float_list(const float *values, int64_t count);

/* A receipt's JSON, or its path. */
typedef struct sbi_py_receipt {
    const char *data;
    Py_ssize_t size;
    int is_path;
} sbi_py_receipt;

/* The verdict's difference, index and message. */
PyObject *sbi_py_verify(const sbi_py_site *site, sb_context *context, const sbi_py_receipt *receipt,
                        const sb_verify_options *options);

bool sbi_py_init_llm_batch(PyObject *module);
bool sbi_py_init_llm_receipts(PyObject *module);

#endif
