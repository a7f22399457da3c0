/* Users' paths, and open_basedir. */
#include <string.h>

#include "extension.h"

sb_status sbi_php_absolute(const char *path, char absolute[MAXPATHLEN]) {
    if (!*path) {
        return SBI_FAIL(SB_ERROR_VALUE, "the path is empty");
    }
    if (strstr(path, "://")) {
        return SBI_FAIL(SB_ERROR_VALUE, "'%.200s' is a URL, but must be a local path", path);
    }
    /* Not PHP's expansion, which drops "x/.." though x may be a link. */
    char folder[MAXPATHLEN] = "";
    if (*path != '/' && !VCWD_GETCWD(folder, sizeof folder)) {
        return SBI_FAIL(SB_ERROR_IO, "'%.200s' is relative, and there is no current folder", path);
    }
    return snprintf(absolute, MAXPATHLEN, "%s%s%s", folder, *folder ? "/" : "", path) < MAXPATHLEN
               ? SB_OK
               : SBI_FAIL(SB_ERROR_VALUE, "the path '%.200s...' is too long", path);
}

sb_status sbi_php_allow(const char *path) {
    if (!PG(open_basedir) || !*PG(open_basedir)) {
        return SB_OK;
    }
    /* The file that the system would open; or one that does not exist yet, by a plain route. */
    char real[MAXPATHLEN];
    const char *target = realpath(path, real) ? real : strstr(path, "/../") ? NULL : path;
    return target && php_check_open_basedir_ex(target, 0) == 0
               ? SB_OK
               : SBI_FAIL(SB_ERROR_IO, "'%.600s' lies outside open_basedir", path);
}
