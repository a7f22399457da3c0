#include "formats/paths.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "formats/input.h"

sb_status sbi_path_join(char path[SBI_PATH_SIZE], const char *folder, const char *name) {
    const size_t length = strlen(folder), more = strlen(name);
    const size_t slash = length > 0 && folder[length - 1] != '/';
    if (length + slash + more >= SBI_PATH_SIZE) {
        return sbi_name_file(sbi_fail_system("can't open", ENAMETOOLONG), folder);
    }
    memmove(path, folder, length + 1);
    path[length] = '/';
    memcpy(path + length + slash, name, more + 1);
    return SB_OK;
}

bool sbi_path_exists(const char *path) {
    struct stat about;
    return lstat(path, &about) == 0;
}

sb_status sbi_check_regular(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0) {
        return sbi_fail_system("can't open", errno);
    }
    return S_ISREG(about.st_mode) ? SB_OK : SBI_FAIL(SB_ERROR_FORMAT, "this is not a regular file");
}

bool sbi_path_is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

size_t sbi_folder_length(const char *path) {
#ifdef _WIN32
    static const char slashes[] = "/\\";
#else
    static const char slashes[] = "/";
#endif
    size_t length = strlen(path);
    while (length > 0 && !strchr(slashes, path[length - 1])) {
        length--;
    }
    return length;
}
