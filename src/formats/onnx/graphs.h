/* Graphs, nodes and attributes. A call of one of the model's functions becomes its body. */
#ifndef SBI_FORMATS_ONNX_GRAPHS_H
#define SBI_FORMATS_ONNX_GRAPHS_H

#include "formats/onnx/reader.h"

/* Fills the reader's opsets and functions, which borrow from `model`. */
sb_status sbi_onnx_index(sbi_onnx_reader *reader, const Sbi__Pb__Model *model);

/* The version that the model imports of a domain; 0 if none. */
int64_t sbi_onnx_opset(const sbi_onnx_reader *reader, const char *domain);

sb_status sbi_onnx_read_graph(sbi_onnx_reader *reader, sbi_onnx_graph *out,
                              const Sbi__Pb__Graph *from);

#endif
