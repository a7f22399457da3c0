/* The bytes of a regular file or of memory, read in order. */
#ifndef SBI_FORMATS_ONNX_SOURCE_H
#define SBI_FORMATS_ONNX_SOURCE_H

#include <stdio.h>

#include "base/sha256.h"
#include "samebits/status.h"

typedef struct sbi_onnx_source {
    FILE *file; /* NULL for memory */
    const uint8_t *memory;
    uint64_t at, size;
    sbi_sha256 *hash; /* NULL, or what gets every byte that is read */
} sbi_onnx_source;

/* Refuses a folder, a pipe or a device, without waiting for it. */
sb_status sbi_onnx_source_open(sbi_onnx_source *source, const char *path);
void sbi_onnx_source_close(sbi_onnx_source *source);

/* Both fail if the bytes end first. */
sb_status sbi_onnx_source_read(sbi_onnx_source *source, void *to, uint64_t bytes);
sb_status sbi_onnx_source_seek(sbi_onnx_source *source, uint64_t at);

#endif
