/* What the files that turn protobuf-c's messages into plain structs share. */
#ifndef SBI_FORMATS_ONNX_READER_H
#define SBI_FORMATS_ONNX_READER_H

#include <schema.pb-c.h>

#include "formats/onnx/external.h"
#include "tensor/tensor.h"

typedef struct sbi_onnx_reader {
    sbi_call host;
    sbi_onnx_model *model;
    sbi_onnx_store *store;
    sbi_onnx_externals externals;
    sbi_names opsets;    /* of Sbi__Pb__Opset, by domain */
    sbi_names functions; /* of Sbi__Pb__Function, by domain, name and overload */
    int depth;
    size_t node_count, call_count;
    uint64_t tensor_bytes;
    uint64_t expanded; /* the bytes that calls of functions have read, made or passed on */
} sbi_onnx_reader;

static inline const char *sbi_or_empty(const char *text) {
    return text ? text : "";
}

/* Gives NULL if it fails, and only then sets *status. Free it with the default allocator. */
void *sbi_onnx_unpack(const ProtobufCMessageDescriptor *type, const void *data, size_t size,
                      sb_status *status);

/* For a message that the schema has as `repeated`, and ONNX once. */
sb_status sbi_onnx_check_single(size_t count, const char *what, const char *name);

/* Keeps the thread's message as the model's refusal, unless it has one. `what` and `name` say
 * where the trouble lies. */
sb_status sbi_onnx_refuse(sbi_onnx_reader *reader, const char *what, const char *name);

#endif
