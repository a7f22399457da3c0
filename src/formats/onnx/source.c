#include "formats/onnx/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "formats/input.h"

static sb_status adopt(sbi_onnx_source *source, int descriptor) {
    struct stat about;
    if (fstat(descriptor, &about) != 0) {
        return sbi_fail_system("can't open", errno);
    }
    if (S_ISDIR(about.st_mode)) {
        return sbi_fail_system("can't open", EISDIR);
    }
    if (!S_ISREG(about.st_mode)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "it is a pipe or a device, but must be a regular file");
    }
    source->size = (uint64_t)about.st_size;
    source->file = fdopen(descriptor, "rb");
    return source->file ? SB_OK : sbi_fail_system("can't open", errno);
}

sb_status sbi_onnx_source_open(sbi_onnx_source *source, const char *path) {
    *source = (sbi_onnx_source){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0) {
        return sbi_fail_system("can't open", errno);
    }
    const sb_status status = adopt(source, descriptor);
    if (status != SB_OK) {
        close(descriptor);
    }
    return status;
}

void sbi_onnx_source_close(sbi_onnx_source *source) {
    if (source->file) {
        fclose(source->file);
        source->file = NULL;
    }
}

static sb_status cut_off(const sbi_onnx_source *source) {
    return SBI_FAIL(SB_ERROR_FORMAT, "it is cut off after %" PRIu64 " bytes", source->size);
}

sb_status sbi_onnx_source_read(sbi_onnx_source *source, void *to, uint64_t bytes) {
    if (bytes > source->size - source->at) {
        return cut_off(source);
    }
    if (bytes == 0) {
        return SB_OK;
    }
    if (!source->file) {
        memcpy(to, source->memory + source->at, (size_t)bytes);
    } else if (fread(to, 1, (size_t)bytes, source->file) != bytes) {
        return ferror(source->file) ? sbi_fail_system("can't read", errno)
                                    : SBI_FAIL(SB_ERROR_FORMAT, "it shrank while it was read");
    }
    source->at += bytes;
    if (source->hash) {
        sbi_sha256_update(source->hash, to, (size_t)bytes);
    }
    return SB_OK;
}

sb_status sbi_onnx_source_seek(sbi_onnx_source *source, uint64_t at) {
    if (at > source->size) {
        return cut_off(source);
    }
    source->at = at;
    return source->file && fseeko(source->file, (off_t)at, SEEK_SET) != 0
               ? sbi_fail_system("can't read", errno)
               : SB_OK;
}
