/* The one use of sequences that we run: PyTorch's exporter spells a split whose sizes may vary as
 * a SplitToSequence, and a SequenceAt for each part. */
#ifndef SBI_FORMATS_ONNX_SEQUENCES_H
#define SBI_FORMATS_ONNX_SEQUENCES_H

#include "formats/arena.h"
#include "formats/onnx/onnx.h"

/* Turns each such SequenceAt among one graph's nodes into an SBI_ONNX_PART, and drops the
 * SplitToSequence. */
sb_status sbi_onnx_join_sequences(sbi_arena *arena, sbi_onnx_node *nodes, size_t *count);

#endif
