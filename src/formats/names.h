/* A dictionary from strings to pointers that keeps the order of insertion. */
#ifndef SBI_FORMATS_NAMES_H
#define SBI_FORMATS_NAMES_H

#include <stddef.h>
#include <stdint.h>

#include "samebits/status.h"

typedef struct sbi_named {
    char *name;
    void *value;
    int32_t below[2]; /* in a balanced tree, which no choice of names can slow; -1 for none */
    int32_t level;
} sbi_named;

/* Starts as {0}. */
typedef struct sbi_names {
    sbi_named *entries;
    int32_t count, capacity, root;
} sbi_names;

/* NULL if there is none. Valid until the next entry is added. */
sbi_named *sbi_names_find(const sbi_names *names, const char *name);
/* Copies a name that is not there yet. */
sb_status sbi_names_add(sbi_names *names, const char *name, void *value);
/* Passes each value to `release`, if that is given. */
void sbi_names_clear(sbi_names *names, void (*release)(void *value));

/* A copy for sbi_free; NULL, with the message set, on failure. */
char *sbi_copy_string(const char *text);

#endif
