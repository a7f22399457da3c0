/* Saving and verifying receipts. */
#ifndef SBI_PYTHON_RECEIPTS_H
#define SBI_PYTHON_RECEIPTS_H

#include "core.h"

/* A receipt's JSON, or its path. */
typedef struct sbi_py_receipt {
    const char *data;
    Py_ssize_t size;
    int is_path;
} sbi_py_receipt;

/* The verdict's difference, index and message. */
PyObject *sbi_py_verify(const sbi_py_site *site, sb_context *context, const sbi_py_receipt *receipt,
                        const sb_verify_options *options);

#endif
