/* Reading a safetensors file from front to back, straight into its tensors. */
#include "formats/safetensors.h"

#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "tensor/tensor.h"

enum {
    PIECE_BYTES = 256 << 10 /* hashed while it is still in the cache */
};

typedef struct reader {
    sbi_call call;
    sbi_safetensors_file stored;
    sbi_bytes buffer;
    sb_tensor **tensors; /* in the header's order */
    const sbi_stored *seal;
    char sealed[SBI_SEAL_SIZE];
} reader;

static sb_status find_seal(reader *file, const char *seal) {
    for (size_t i = 0; seal && i < file->stored.header.count; i++) {
        const sbi_stored *tensor = file->stored.order[i];
        file->seal = strcmp(tensor->name, seal) == 0 ? tensor : file->seal;
    }
    if (file->seal && (file->seal->begin != file->stored.data_size - SBI_SEAL_SIZE ||
                       file->seal->end != file->stored.data_size)) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file is damaged, or another program rewrote it: \"%s\" is not its "
                        "last %d bytes",
                        seal, SBI_SEAL_SIZE);
    }
    return SB_OK;
}

/* Hashes some of a tensor's elements as the file has them, and turns them into the host's. */
static void take_piece(reader *file, const sbi_stored *tensor, uint8_t *data, size_t bytes) {
    if (tensor == file->seal) {
        memcpy(file->sealed, data, SBI_SEAL_SIZE);
    } else if (file->seal) {
        sbi_sha256_update(&file->stored.hash, data, bytes);
    }
    for (size_t i = 0; tensor->dtype == SB_BOOL && i < bytes; i++) {
        data[i] = data[i] != 0;
    }
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
        const size_t size = sb_dtype_size(tensor->dtype);
        sbi_reverse_bytes(data, (int64_t)(bytes / size), size);
    }
}

static sb_status read_in_place(reader *file, const sbi_stored *tensor, sb_tensor **out) {
    SBI_TRY(sbi_tensor_empty(&file->call, out, tensor->dtype, tensor->ndim, tensor->shape));
    for (int64_t at = tensor->begin; at < tensor->end; at += PIECE_BYTES) {
        uint8_t *piece = (uint8_t *)sb_tensor_data(*out) + (at - tensor->begin);
        const size_t bytes = (size_t)sbi_min(PIECE_BYTES, tensor->end - at);
        SBI_TRY(sbi_exec_check(&file->call.exec));
        SBI_TRY(sbi_safetensors_read(&file->stored, piece, bytes));
        take_piece(file, tensor, piece, bytes);
    }
    return SB_OK;
}

/* For another device; and for a pipe, where memory is taken only for bytes that have come. */
static sb_status read_staged(reader *file, const sbi_stored *tensor, sb_tensor **out) {
    sbi_bytes *staged = &file->buffer;
    SBI_TRY(sbi_safetensors_next(&file->stored, staged, tensor->end - tensor->begin));
    take_piece(file, tensor, (uint8_t *)staged->data, staged->size);
    return sb_tensor_create(file->call.context, out, tensor->dtype, tensor->ndim, tensor->shape,
                            staged->data);
}

static sb_status check_end(reader *file) {
    char digest[SB_DIGEST_SIZE];
    SBI_TRY(sbi_safetensors_finish(&file->stored, digest));
    if (file->seal && memcmp(digest, file->sealed, SBI_SEAL_SIZE) != 0) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file is damaged: its content does not match its SHA-256");
    }
    return SB_OK;
}

static sb_status read_file(reader *file, const char *path, const char *seal) {
    SBI_TRY(sbi_safetensors_open(&file->stored, path));
    SBI_TRY(find_seal(file, seal));
    const size_t count = file->stored.header.count;
    file->tensors = sbi_alloc(count * sizeof(void *));
    if (!file->tensors) {
        return SB_ERROR_MEMORY;
    }
    memset(file->tensors, 0, count * sizeof(void *));
    const bool in_place = file->stored.input.left >= 0 && file->call.exec.device->is_host;
    for (size_t i = 0; i < count; i++) {
        const sbi_stored *tensor = file->stored.order[i];
        sb_tensor **out = &file->tensors[tensor - file->stored.header.tensors];
        SBI_TRY((in_place ? read_in_place : read_staged)(file, tensor, out));
    }
    SBI_TRY(check_end(file));
    for (size_t i = 0; i < count; i++) {
        SBI_TRY(sb_state_add(file->stored.state, file->stored.header.tensors[i].name,
                             file->tensors[i]));
    }
    return SB_OK;
}

sb_status sbi_safetensors_load(sb_context *context, sb_state **out, const char *path,
                               const char *seal) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(path);
    reader file = {0};
    SBI_TRY(sbi_call_begin(&file.call, context));
    const sb_status status = read_file(&file, path, seal);
    if (status == SB_OK) {
        *out = file.stored.state;
        file.stored.state = NULL;
    }
    for (size_t i = 0; file.tensors && i < file.stored.header.count; i++) {
        sb_tensor_release(file.tensors[i]);
    }
    sbi_free(file.tensors);
    sbi_bytes_free(&file.buffer);
    sbi_safetensors_close(&file.stored);
    return sbi_name_file(status, path);
}

sb_status sb_safetensors_load(sb_context *context, sb_state **out, const char *path) {
    return sbi_safetensors_load(context, out, path, NULL);
}
