/* Paths, and what lies at them. */
#ifndef SBI_FORMATS_PATHS_H
#define SBI_FORMATS_PATHS_H

#include <stdbool.h>
#include <stddef.h>

#include "samebits/status.h"

#define SBI_PATH_SIZE 4096

/* FOLDER/NAME, or NAME if the folder is "". `path` may be `folder`. */
sb_status sbi_path_join(char path[SBI_PATH_SIZE], const char *folder, const char *name);

/* A link that leads nowhere counts. */
bool sbi_path_exists(const char *path);

/* Refuses a pipe or a device, which opening or reading could hang on. */
sb_status sbi_check_regular(const char *path);

bool sbi_path_is_folder(const char *path);

/* The length of a path up to its last slash, with that slash. */
size_t sbi_folder_length(const char *path);

#endif
