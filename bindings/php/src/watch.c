#include "watch.h"

#include <dirent.h>
#include <sys/stat.h>
#include <time.h>

#include "extension.h"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

/* Any write moves a file's change time, which unlike its modification time can't be put back. */
typedef struct stamp {
    int64_t device, inode, size, changed;
} stamp;

enum {
    TICK = 10000000 /* files' times move in steps of up to this many nanoseconds */
};

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static stamp stamp_of(const char *path) {
    struct stat info;
    return stat(path, &info) != 0 ? (stamp){0}
                                  : (stamp){(int64_t)info.st_dev, (int64_t)info.st_ino,
                                            info.st_size, nanoseconds(info.st_ctim)};
}

static bool is_watched(const sbi_php_watch *watch, const char *path) {
    for (size_t at = 0; at < watch->paths.size; at += strlen(watch->paths.data + at) + 1) {
        if (strcmp(watch->paths.data + at, path) == 0) {
            return true;
        }
    }
    return false;
}

sb_status sbi_php_watch_file(sbi_php_watch *watch, const char *path) {
    if (is_watched(watch, path)) {
        return SB_OK;
    }
    SBI_TRY(sbi_php_allow(path));
    stamp seen = stamp_of(path);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    watch->began = watch->began ? watch->began : nanoseconds(now);
    /* So fresh a stamp may not stand for the bytes that were read, and must match no later one. */
    if (seen.changed >= watch->began - TICK && seen.changed <= nanoseconds(now)) {
        seen.size = -1;
    }
    SBI_TRY(sbi_bytes_append(&watch->stamps, &seen, sizeof seen));
    return sbi_bytes_append(&watch->paths, path, strlen(path) + 1);
}

static bool is_model_file(const char *name) {
    const char *suffix = strrchr(name, '.');
    return suffix && (strcmp(suffix, ".json") == 0 || strcmp(suffix, ".safetensors") == 0);
}

sb_status sbi_php_watch_folder(sbi_php_watch *watch, const char *folder) {
    SBI_TRY(sbi_php_watch_file(watch, folder));
    DIR *listing = opendir(folder);
    if (!listing) {
        return SBI_FAIL(SB_ERROR_IO, "%.600s: %s", folder, strerror(errno));
    }
    sb_status status = SB_OK;
    for (const struct dirent *item; status == SB_OK && (item = readdir(listing));) {
        char path[MAXPATHLEN];
        snprintf(path, sizeof path, "%s/%s", folder, item->d_name);
        status = is_model_file(item->d_name) ? sbi_php_watch_file(watch, path) : SB_OK;
    }
    closedir(listing);
    return status;
}

sb_status sbi_php_watch_allow(const sbi_php_watch *watch) {
    for (size_t at = 0; at < watch->paths.size; at += strlen(watch->paths.data + at) + 1) {
        SBI_TRY(sbi_php_allow(watch->paths.data + at));
    }
    return SB_OK;
}

bool sbi_php_watch_has_changed(const sbi_php_watch *watch) {
    const stamp *before = (const stamp *)watch->stamps.data;
    for (size_t at = 0; at < watch->paths.size; at += strlen(watch->paths.data + at) + 1) {
        const stamp now = stamp_of(watch->paths.data + at);
        if (memcmp(&now, before++, sizeof now) != 0) {
            return true;
        }
    }
    return false;
}

const char *sbi_php_watch_root(const sbi_php_watch *watch) {
    return watch->paths.data;
}

void sbi_php_watch_free(sbi_php_watch *watch) {
    sbi_bytes_free(&watch->stamps);
    sbi_bytes_free(&watch->paths);
}
