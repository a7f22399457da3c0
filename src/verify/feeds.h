/* An ONNX model's inputs, from tensors and from .npy or CSV files. */
#ifndef SBI_VERIFY_FEEDS_H
#define SBI_VERIFY_FEEDS_H

#include "samebits/receipt.h"

/* Starts as {0}. It holds a reference to each tensor, and borrows the names. */
typedef struct sbi_feeds {
    sb_onnx_feed *list;
    size_t count;
} sbi_feeds;

/* A feed for each input, in order. Close them whatever the answer. */
sb_status sbi_feeds_open(sb_context *context, sbi_feeds *feeds, const sb_onnx_model *model,
                         const sb_receipt_input *inputs, size_t count);
void sbi_feeds_close(sbi_feeds *feeds);

/* The model's input of that name, optional or not; NULL if there is none. */
const sb_onnx_value *sbi_feeds_declared(const sb_onnx_model *model, const char *name);

#endif
