#include "formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifndef SBI_PORT
#include <sys/resource.h>
#endif

#include "base/error.h"
#include "formats/input.h"
#include "formats/paths.h"

enum {
    MAX_LINKS = 40,
    NAME_TRIES = 1000,
    LARGEST_WRITE = 1 << 30
};

struct sbi_output {
    int descriptor;
    bool direct;   /* written in place, with nothing to rename */
    uint64_t room; /* under the process's file-size limit */
    char target[PATH_MAX];
    char temporary[PATH_MAX + 64]; /* empty while the new file has no name */
};

static sb_status fail(int error) {
    return sbi_fail_system("can't write", error);
}

static int open_folder(const char *path, int flags, mode_t mode) {
    char folder[PATH_MAX + 2];
    snprintf(folder, sizeof folder, "%.*s.", (int)sbi_folder_length(path), path);
    return open(folder, flags | O_CLOEXEC, mode);
}

/* Such a name stands for a file that the caller holds open, as /dev/stdout does. */
static bool names_descriptor(const char *path) {
    return strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0;
}

/* Unlike realpath, this also follows a link whose file does not exist yet. */
static sb_status follow_links(const char *path, char target[PATH_MAX]) {
    size_t kept = 0;
    char link[PATH_MAX];
    for (int hop = 0; hop < MAX_LINKS; hop++) {
        const size_t length = strlen(path);
        if (kept + length >= PATH_MAX) {
            return fail(ENAMETOOLONG);
        }
        memcpy(target + kept, path, length + 1);
        const ssize_t got = names_descriptor(target) ? -1 : readlink(target, link, sizeof link - 1);
        if (got <= 0) {
            return SB_OK;
        }
        link[got] = '\0';
        kept = link[0] == '/' ? 0 : sbi_folder_length(target);
        path = link;
    }
    return fail(ELOOP);
}

/* Gives the new file a free name beside the target, creating it unless it is open already. */
static sb_status take_name(sbi_output *output, mode_t mode) {
    static atomic_uint counter;
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", output->descriptor);
    int result = -1, error = EEXIST;
    for (int attempt = 0; attempt < NAME_TRIES && result < 0 && error == EEXIST; attempt++) {
        snprintf(output->temporary, sizeof output->temporary, "%.*s.samebits-%ld-%u.tmp",
                 (int)sbi_folder_length(output->target), output->target, (long)getpid(), counter++);
        if (output->descriptor >= 0) {
            result = linkat(AT_FDCWD, unnamed, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW);
        } else {
            result = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
            output->descriptor = result;
        }
        error = errno;
    }
    if (result < 0) {
        output->temporary[0] = '\0';
        return sbi_fail_system("can't create a file in its folder", error);
    }
    return SB_OK;
}

/* Where the system allows, the file has no name until it is whole, so that even a process that is
 * killed leaves nothing behind. */
static sb_status create(sbi_output *output, mode_t mode) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) {
        output->descriptor = open_folder(output->target, O_TMPFILE | O_WRONLY, mode);
    }
#endif
    return output->descriptor >= 0 ? SB_OK : take_name(output, mode);
}

static void inherit(int descriptor, const struct stat *old) {
    mode_t mode = old->st_mode & 0777;
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0) {
        mode &= ~(mode_t)0070 | (mode << 3); /* another group gets no more than anyone had */
    }
    fchmod(descriptor, mode); /* file systems without permissions refuse */
}

static sb_status begin(sbi_output *output, const char *path) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || !*path)) {
        return fail(errno);
    }
    SBI_TRY(follow_links(path, output->target));
    output->direct = exists && (!S_ISREG(old.st_mode) || names_descriptor(output->target));
    if (output->direct) {
        const int append = S_ISREG(old.st_mode) ? O_APPEND : 0;
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | append);
        return output->descriptor < 0 ? fail(errno) : SB_OK;
    }
    if (exists && access(path, W_OK) != 0) {
        return fail(errno);
    }
#ifndef SBI_PORT
    /* A write past the limit would raise SIGXFSZ, which ends the process. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        output->room = limit.rlim_cur;
    }
#endif
    SBI_TRY(create(output, exists ? 0600 : 0666));
    if (exists) {
        inherit(output->descriptor, &old);
    }
    return SB_OK;
}

static sb_status commit(sbi_output *output) {
    if (!output->direct) {
        if (fsync(output->descriptor) != 0 && errno != EINVAL) {
            return fail(errno);
        }
        if (!output->temporary[0]) {
            SBI_TRY(take_name(output, 0));
        }
    }
    const int closed = close(output->descriptor);
    output->descriptor = -1;
    if (closed != 0 && errno != EINTR) {
        return fail(errno);
    }
    if (output->direct) {
        return SB_OK;
    }
    if (rename(output->temporary, output->target) != 0) {
        return fail(errno);
    }
    output->temporary[0] = '\0';
    /* The file is in place, whether or not the folder can be synced. */
    const int folder = open_folder(output->target, O_RDONLY, 0);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return SB_OK;
}

static sb_status produce(sbi_output *output, const char *path, sbi_writer writer,
                         const void *content) {
    SBI_TRY(begin(output, path));
    SBI_TRY(writer(output, content));
    return commit(output);
}

sb_status sbi_write_file(const char *path, sbi_writer writer, const void *content) {
    sbi_output output = {.descriptor = -1, .room = UINT64_MAX};
    const sb_status status = produce(&output, path, writer, content);
    if (output.descriptor >= 0) {
        close(output.descriptor);
    }
    if (output.temporary[0]) {
        unlink(output.temporary);
    }
    return sbi_name_file(status, path);
}

static sb_status write_text(sbi_output *output, const void *content) {
    const sb_text *text = content;
    return sbi_output_write(output, text->data, text->size);
}

sb_status sbi_write_text(const char *path, sb_text text) {
    return sbi_write_file(path, write_text, &text);
}

sb_status sbi_output_write(sbi_output *output, const void *data, size_t size) {
    if (size > output->room) {
        return sbi_fail_system("can't write: the file would pass the file-size limit", EFBIG);
    }
    output->room -= size;
    for (size_t done = 0; done < size;) {
        const size_t want = size - done < LARGEST_WRITE ? size - done : LARGEST_WRITE;
        const ssize_t count = write(output->descriptor, (const char *)data + done, want);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            return fail(count == 0 ? ENOSPC : errno);
        }
    }
    return SB_OK;
}
