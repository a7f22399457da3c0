/* What owns a model's strings, lists and tensors. */
#ifndef SBI_FORMATS_ONNX_STORE_H
#define SBI_FORMATS_ONNX_STORE_H

#include "base/bytes.h"
#include "formats/arena.h"
#include "formats/onnx/onnx.h"

struct sbi_onnx_store {
    sbi_arena arena;
    sbi_bytes weights, others; /* of sb_tensor **: the places that hold a reference */
};

/* Makes the store release what `place`, which lies in its arena, holds now or comes to hold. */
sb_status sbi_onnx_own(sbi_onnx_store *store, sb_tensor **place, bool is_weight);

/* A copy of `text`, or "" for NULL. */
sb_status sbi_onnx_text(sbi_onnx_store *store, const char **out, const char *text);
sb_status sbi_onnx_format(sbi_onnx_store *store, const char **out, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
