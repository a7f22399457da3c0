/* The files that a model was loaded from, as they were then. */
#ifndef SBI_PHP_WATCH_H
#define SBI_PHP_WATCH_H

#include <stdbool.h>

#include "base/bytes.h"

/* Start from {0}. */
typedef struct sbi_php_watch {
    sbi_bytes stamps, paths;
    int64_t began; /* in nanoseconds, when the first was added */
} sbi_php_watch;

/* These fail outside open_basedir. The second adds a folder, whose own time tells of new files, and
 * those in it whose names end in .json or .safetensors. A file may be added after it was read. */
sb_status sbi_php_watch_file(sbi_php_watch *watch, const char *path);
sb_status sbi_php_watch_folder(sbi_php_watch *watch, const char *folder);

/* Fails if a file lies outside this request's open_basedir. */
sb_status sbi_php_watch_allow(const sbi_php_watch *watch);
bool sbi_php_watch_has_changed(const sbi_php_watch *watch);
/* The first path that was added. */
const char *sbi_php_watch_root(const sbi_php_watch *watch);

void sbi_php_watch_free(sbi_php_watch *watch);

#endif
