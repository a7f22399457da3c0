/* Tensors, and the declared types of inputs and outputs. */
#ifndef SBI_FORMATS_ONNX_TENSORS_H
#define SBI_FORMATS_ONNX_TENSORS_H

#include "formats/onnx/reader.h"

/* `raw` is NULL, or the tensor's raw data as uint8, whose reference this may take. After a
 * refusal the status is SB_OK and *out stays NULL. */
sb_status sbi_onnx_read_tensor(sbi_onnx_reader *reader, sb_tensor **out,
                               const Sbi__Pb__Tensor *from, sb_tensor **raw);

/* All of an input or output but its name. `graph`, with its nodes, is given for an output. */
sb_status sbi_onnx_read_type(sbi_onnx_reader *reader, sb_onnx_value *out,
                             const Sbi__Pb__Value *from, const sbi_onnx_graph *graph);

#endif
