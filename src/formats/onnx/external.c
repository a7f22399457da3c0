#include "formats/onnx/external.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "formats/input.h"
#include "formats/paths.h"

#ifndef PATH_MAX
#define PATH_MAX 4096
#endif

/* Tensors may share bytes, but a small file must not stand for a huge model. */
enum {
    MOST_REUSE = 8
};

/* One file, by whatever names tensors give it. */
typedef struct file_use {
    uint64_t taken; /* the bytes that they have asked for */
    char digest[SB_DIGEST_SIZE];
} file_use;

static bool climbs(const char *location) {
    for (const char *part = location; *part; part += strspn(part, "/\\")) {
        const size_t length = strcspn(part, "/\\");
        if (length == 2 && strncmp(part, "..", 2) == 0) {
            return true;
        }
        part += length;
    }
    return location[0] == '/' || location[0] == '\\';
}

static bool is_under(const char *path, const char *folder, size_t length) {
    length -= length > 0 && folder[length - 1] == '/';
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

/* The real path of `name` in the folder of the external data. */
static sb_status resolve(const sbi_onnx_externals *e, const char *name, char real[PATH_MAX]) {
    const char *folder = e->data_folder ? e->data_folder : e->model_path;
    const size_t length = e->data_folder ? strlen(folder) : sbi_folder_length(folder);
    char path[PATH_MAX];
    if (length >= sizeof path || snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder,
                                          length ? "/" : "", name) >= (int)sizeof path) {
        return sbi_fail_system("can't open", ENAMETOOLONG);
    }
    return realpath(path, real) ? SB_OK : sbi_fail_system("can't open", errno);
}

static sb_status locate(const sbi_onnx_externals *e, const char *location, char real[PATH_MAX]) {
    if (!e->data_folder && !e->model_path) {
        return SBI_FAIL(SB_ERROR_VALUE, "a model in memory has no folder to find it in: load the "
                                        "model from its path, or name the folder");
    }
    if (!climbs(location)) {
        char root[PATH_MAX] = "";
        SBI_TRY(resolve(e, location, real));
        SBI_TRY(resolve(e, ".", root));
        if (is_under(real, root, strlen(root)) || (e->model_path && realpath(e->model_path, root) &&
                                                   is_under(real, root, sbi_folder_length(root)))) {
            return SB_OK;
        }
    }
    return SBI_FAIL(SB_ERROR_FORMAT, "it lies outside the model's folder");
}

static sb_status hash_file(sbi_onnx_source *source, char digest[SB_DIGEST_SIZE]) {
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    for (char block[16 << 10]; source->at < source->size;) {
        const size_t bytes = (size_t)sbi_min((int64_t)(source->size - source->at), sizeof block);
        SBI_TRY(sbi_onnx_source_read(source, block, bytes));
        sbi_sha256_update(&hash, block, bytes);
    }
    sbi_sha256_finish(&hash, digest);
    return SB_OK;
}

static sb_status find_use(sbi_onnx_externals *e, sbi_onnx_source *source, const char *real,
                          file_use **use) {
    const sbi_named *known = sbi_names_find(&e->uses, real);
    if (known) {
        *use = known->value;
        return SB_OK;
    }
    SBI_ARENA_NEW(&e->store->arena, *use, 1);
    SBI_TRY(sbi_names_add(&e->uses, real, *use));
    return e->digests ? hash_file(source, (*use)->digest) : SB_OK;
}

static sb_status list_file(sbi_onnx_externals *e, const char *location, uint64_t bytes,
                           const char *digest) {
    if (sbi_names_find(&e->files, location)) {
        return SB_OK;
    }
    sb_onnx_file_info *info;
    SBI_ARENA_NEW(&e->store->arena, info, 1);
    info->bytes = bytes;
    memcpy(info->digest, digest, SB_DIGEST_SIZE);
    SBI_TRY(sbi_onnx_text(e->store, &info->name, location));
    return sbi_names_add(&e->files, location, info);
}

sb_status sbi_onnx_external_open(sbi_onnx_externals *externals, sbi_onnx_source *source,
                                 const char *location, uint64_t offset, uint64_t bytes) {
    *source = (sbi_onnx_source){0};
    char real[PATH_MAX] = "";
    SBI_TRY(locate(externals, location, real));
    SBI_TRY(sbi_onnx_source_open(source, real));
    if (offset > source->size || bytes > source->size - offset) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "it is cut off: it has %" PRIu64 " bytes, but %" PRIu64
                        " should follow byte %" PRIu64,
                        source->size, bytes, offset);
    }
    file_use *use;
    SBI_TRY(find_use(externals, source, real, &use));
    SBI_TRY(list_file(externals, location, source->size, use->digest));
    use->taken += bytes;
    if (use->taken / MOST_REUSE > source->size + (1 << 20)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "tensors take its bytes more than %d times over",
                        MOST_REUSE);
    }
    return sbi_onnx_source_seek(source, offset);
}
