/* Opening a vendor's library at run time. */
#ifndef SBI_GPU_DRIVERS_LIBRARY_H
#define SBI_GPU_DRIVERS_LIBRARY_H

#include <stddef.h>

#include "samebits/status.h"

typedef struct sbi_symbol {
    const char *name;
    void *pointer; /* to a function pointer */
} sbi_symbol;

/* An API is a list X(result, name, (parameters)). These give the fields of a struct of function
 * pointers, and the entries of its symbols, for a struct named `api`. Its constants are a list
 * X(name, value), for an enum. */
#define SBI_API_FIELD(result, name, parameters)                                                    \
    result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
#define SBI_API_CONSTANT(name, value) name = (value),
#define SBI_API_SYMBOL(result, name, parameters) {#name, &api.name},

/* Opens the first of `files` that the process already has, as it may from PyTorch, or else the
 * first that loads, and finds every symbol. Both lists end with NULL. */
sb_status sbi_library_open(const char *const *files, const sbi_symbol *symbols);

#endif
