/* Finding what a receipt names, without trusting the name. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "verify/receipts/receipt.h"

/* A pipe or a device could hang a reader, and so could the kernel's files, whose size is 0. */
static bool is_at(char path[SBI_PATH_SIZE], const char *folder, const char *name, bool is_folder) {
    struct stat about;
    return *name && snprintf(path, SBI_PATH_SIZE, "%s%s", folder, name) < SBI_PATH_SIZE &&
           stat(path, &about) == 0 &&
           (is_folder ? S_ISDIR(about.st_mode) : S_ISREG(about.st_mode) && about.st_size > 0);
}

/* With any slashes that follow it. */
static const char *last_part(const char *name) {
    const char *at = name + strlen(name);
    while (at > name && at[-1] == '/') {
        at--;
    }
    while (at > name && at[-1] != '/') {
        at--;
    }
    return at;
}

bool sbi_receipt_locate(char path[SBI_PATH_SIZE], const sb_receipt *receipt, const json_t *name,
                        bool is_folder) {
    const char *given = json_string_value(name);
    return given && ((*given != '/' && is_at(path, receipt->folder, given, is_folder)) ||
                     is_at(path, "", given, is_folder) ||
                     is_at(path, receipt->folder, last_part(given), is_folder));
}
