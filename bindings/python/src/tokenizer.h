/* What src/tokenizer.c offers the module's other files. */
#ifndef SBI_PYTHON_TOKENIZER_H
#define SBI_PYTHON_TOKENIZER_H

#include "core.h"
#include "samebits/tokenizer.h"

/* A _core.TokenizerHandle with its own reference, for samebits._tokenizer.Tokenizer to take. NULL
 * with an exception set. */
PyObject *sbi_py_wrap_tokenizer(const sb_tokenizer *tokenizer);

#endif
