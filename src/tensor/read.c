#include "tensor/read.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "tensor/tensor.h"

enum {
    PIECE_BYTES = 256 << 10
};

/* A tensor is read by the device that holds it, whichever the context names. */
static sb_status begin_read(sbi_call *call, sb_context *context, const sb_tensor *tensor) {
    SBI_REQUIRE(tensor);
    SBI_TRY(sbi_call_begin(call, context));
    *call = sbi_call_on(call, tensor->device);
    return SB_OK;
}

sb_status sb_tensor_read(sb_context *context, const sb_tensor *tensor, void *buffer, size_t bytes) {
    sbi_call call;
    SBI_TRY(begin_read(&call, context, tensor));
    const int64_t count = sbi_view_count(&tensor->view);
    const uint64_t needed = (uint64_t)count * sb_dtype_size(tensor->view.dtype);
    if (bytes != needed) {
        return SBI_FAIL(SB_ERROR_VALUE, "bytes is %zu, but the tensor holds %" PRIu64, bytes,
                        needed);
    }
    if (count == 0) {
        return SB_OK;
    }
    SBI_REQUIRE(buffer);
    return call.backend->read(&call.exec, &tensor->view, 0, count, buffer);
}

sb_status sbi_tensor_stream(sb_context *context, const sb_tensor *tensor, sbi_sink sink,
                            void *state) {
    sbi_call call;
    SBI_TRY(begin_read(&call, context, tensor));
    const size_t size = sb_dtype_size(tensor->view.dtype);
    const int64_t total = sbi_view_count(&tensor->view);
    const int64_t step = sbi_min(total, (int64_t)(PIECE_BYTES / size));
    uint8_t *piece = sbi_alloc((uint64_t)step * size);
    sb_status status = piece ? SB_OK : SB_ERROR_MEMORY;
    for (int64_t first = 0; first < total && status == SB_OK; first += step) {
        const int64_t count = sbi_min(step, total - first);
        status = call.backend->read(&call.exec, &tensor->view, first, count, piece);
        if (status == SB_OK && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
            sbi_reverse_bytes(piece, count, size);
        }
        if (status == SB_OK) {
            status = sink(state, piece, (size_t)count * size);
        }
    }
    sbi_free(piece);
    return status;
}

static sb_status hash_piece(void *hash, const void *data, size_t bytes) {
    sbi_sha256_update(hash, data, bytes);
    return SB_OK;
}

sb_status sbi_tensor_hash(sb_context *context, const sb_tensor *tensor, sbi_sha256 *hash) {
    return sbi_tensor_stream(context, tensor, hash_piece, hash);
}

sb_status sb_digest(sb_context *context, const sb_tensor *tensor, char digest[SB_DIGEST_SIZE]) {
    SBI_REQUIRE(digest);
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    SBI_TRY(sbi_tensor_hash(context, tensor, &hash));
    sbi_sha256_finish(&hash, digest);
    return SB_OK;
}
