/* Graphs, nodes and attributes. A call of one of the model's functions becomes its body. */
#ifndef SBI_FORMATS_ONNX_GRAPHS_H
#define SBI_FORMATS_ONNX_GRAPHS_H

#include "formats/onnx/reader.h"

sb_status sbi_onnx_read_graph(sbi_onnx_reader *reader, sbi_onnx_graph *out,
                              const Sbi__Pb__Graph *from);

#endif
