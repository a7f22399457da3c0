#include "gpu/cache.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/sha256.h"
#include "samebits/version.h"

enum {
    PATH_SIZE = 4096,
    DIGITS = 64,
    LARGEST = 1 << 28
};

/* A file is the digest of its name and content, and then the content. */
typedef struct entry {
    char name[DIGITS + 1], path[PATH_SIZE];
} entry;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static char kernel_flags[4096];

static void read_kernel_flags(void) {
    const char *flags = variable("SAMEBITS_KERNEL_FLAGS");
    snprintf(kernel_flags, sizeof kernel_flags, "%s", flags ? flags : "");
}

/* Read once: kernels are built when first needed, and must have the flags that were attested. */
const char *sbi_kernel_flags(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_kernel_flags);
    return kernel_flags;
}

static bool locate(entry *e, const sbi_gpu *gpu, const char *subject) {
    const char *parts[] = {"samebits cache 1",
                           SB_VERSION,
                           gpu->driver->name,
                           gpu->facts.hardware,
                           gpu->facts.architecture,
                           gpu->facts.driver,
                           gpu->facts.compiler,
                           sbi_kernel_flags(),
                           gpu->driver->flags,
                           gpu->tiles->name,
                           subject};
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    for (size_t i = 0; i < SBI_COUNT(parts); i++) {
        sbi_sha256_update(&hash, parts[i], strlen(parts[i]) + 1);
    }
    sbi_sha256_finish(&hash, e->name);
    static const char *const places[][2] = {
        {"SAMEBITS_CACHE", ""}, {"XDG_CACHE_HOME", "/samebits"}, {"HOME", "/.cache/samebits"}};
    for (size_t i = 0; i < SBI_COUNT(places); i++) {
        const char *folder = variable(places[i][0]);
        if (folder) {
            return snprintf(e->path, PATH_SIZE, "%s%s/%s", folder, places[i][1], e->name) <
                   PATH_SIZE;
        }
    }
    return false;
}

static void seal(const entry *e, const void *content, size_t bytes, char digest[DIGITS + 1]) {
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    sbi_sha256_update(&hash, e->name, DIGITS);
    sbi_sha256_update(&hash, content, bytes);
    sbi_sha256_finish(&hash, digest);
}

/* An entry is code that will run, so only the user's own files count. */
static bool read_entry(const entry *e, FILE *file, sbi_bytes *content) {
    struct stat info;
    if (fstat(fileno(file), &info) != 0 || !S_ISREG(info.st_mode) || info.st_uid != geteuid() ||
        info.st_size < DIGITS || info.st_size > LARGEST) {
        return false;
    }
    const size_t bytes = (size_t)info.st_size - DIGITS;
    char stored[DIGITS], digest[DIGITS + 1];
    if (sbi_bytes_reserve(content, bytes) != SB_OK || fread(stored, 1, DIGITS, file) != DIGITS ||
        fread(content->data, 1, bytes, file) != bytes) {
        return false;
    }
    seal(e, content->data, bytes, digest);
    const bool whole = memcmp(stored, digest, DIGITS) == 0;
    content->size = whole ? bytes : 0;
    return whole;
}

bool sbi_cache_read(const sbi_gpu *gpu, const char *subject, sbi_bytes *content) {
    entry e;
    const int descriptor =
        locate(&e, gpu, subject) ? open(e.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "rb") : NULL;
    const bool found = file && read_entry(&e, file, content);
    if (file) {
        fclose(file);
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    return found;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

void sbi_cache_write(const sbi_gpu *gpu, const char *subject, const void *content, size_t bytes) {
    entry e;
    if (!locate(&e, gpu, subject)) {
        return;
    }
    make_folders(e.path);
    char temporary[PATH_SIZE + 8], digest[DIGITS + 1];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", e.path);
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        return;
    }
    seal(&e, content, bytes, digest);
    const bool written = write(descriptor, digest, DIGITS) == DIGITS &&
                         write(descriptor, content, bytes) == (ssize_t)bytes;
    if (close(descriptor) != 0 || !written || rename(temporary, e.path) != 0) {
        unlink(temporary);
    }
}
