/* Cutting a model's bytes into the pieces that protobuf-c then unpacks. It would hold the file and
 * a copy of every weight at once; this way each weight is read once, into its own tensor. */
#ifndef SBI_FORMATS_ONNX_OUTLINE_H
#define SBI_FORMATS_ONNX_OUTLINE_H

#include "base/bytes.h"
#include "formats/onnx/source.h"
#include "tensor/tensor.h"

/* An initializer of the main graph. */
typedef struct sbi_onnx_piece {
    size_t start, size; /* its other fields, within `tensors` */
    sb_tensor *raw;     /* its raw data, as uint8; NULL if it has none */
} sbi_onnx_piece;

/* Starts as {0}. Free it whether or not it was read. */
typedef struct sbi_onnx_outline {
    sbi_bytes model; /* without the graph */
    sbi_bytes graph; /* without the initializers */
    sbi_bytes tensors, pieces;
    bool has_graph;
} sbi_onnx_outline;

sb_status sbi_onnx_outline_read(const sbi_call *host, sbi_onnx_outline *outline,
                                sbi_onnx_source *source);
void sbi_onnx_outline_free(sbi_onnx_outline *outline);

#endif
