/* Users' paths, and open_basedir. */
#include <string.h>

#include "extension.h"
#include "formats/paths.h"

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

/* The file that the system would open, or else the first name on the way that does not exist.
 * False if that is a link which leads nowhere, since writing would follow it. */
static bool resolve(const char *path, char *real) {
    char known[MAXPATHLEN];
    const char *absent = NULL;
    if (strlcpy(known, path, sizeof known) >= sizeof known) {
        return false;
    }
    while (!realpath(*known ? known : "/", real)) {
        char *slash = strrchr(known, '/');
        if (!slash || sbi_path_exists(known)) {
            return false;
        }
        *slash = '\0';
        absent = slash + 1;
    }
    return !absent || sbi_path_join(real, real, absent) == SB_OK;
}

sb_status sbi_php_allow(const char *path) {
    if (!PG(open_basedir) || !*PG(open_basedir)) {
        return SB_OK;
    }
    char real[MAX(MAXPATHLEN, SBI_PATH_SIZE)];
    return resolve(path, real) && php_check_open_basedir_ex(real, 0) == 0
               ? SB_OK
               : SBI_FAIL(SB_ERROR_IO, "'%.600s' lies outside open_basedir", path);
}
