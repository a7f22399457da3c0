/* The inside of a loaded model. */
#ifndef SBI_GRAPH_SESSION_H
#define SBI_GRAPH_SESSION_H

#include "formats/names.h"
#include "graph/plan.h"

struct sb_onnx_model {
    sbi_onnx_model file;
    sbi_plan plan;
    const sbi_device *device;
    int isa;
    bool node_by_node;
    /* The graph's inputs that take a feed: first those that need one, and then the others. */
    const sb_onnx_value **inputs;
    size_t required_count, input_count;
    sbi_names input_names, output_names; /* of sb_onnx_value, within the file's graph */
};

#endif
