/* An ONNX file as plain structs. Strings are never NULL, unless that is said, and hold no NUL.
 * Tensors are in host memory and in C order. The model owns everything. */
#ifndef SBI_FORMATS_ONNX_H
#define SBI_FORMATS_ONNX_H

#include "samebits/onnx.h"

/* How deep graphs and calls of functions may nest. */
#define SBI_ONNX_DEPTH 32

/* The most nodes, with those of subgraphs and of each call of a function. */
#define SBI_ONNX_NODES (1 << 19)

/* The operator that stands for a pair of nodes: see sequences.h. */
#define SBI_ONNX_PART "SequenceAt(SplitToSequence)"

typedef struct sbi_onnx_graph sbi_onnx_graph;

/* The file's numbers. Sparse tensors, types and lists of tensors or graphs are refused. */
typedef enum sbi_onnx_kind {
    SBI_ONNX_FLOAT = 1,
    SBI_ONNX_INT = 2,
    SBI_ONNX_STRING = 3,
    SBI_ONNX_TENSOR = 4,
    SBI_ONNX_GRAPH = 5,
    SBI_ONNX_FLOATS = 6,
    SBI_ONNX_INTS = 7,
    SBI_ONNX_STRINGS = 8
} sbi_onnx_kind;

/* Only the fields of its kind are set. */
typedef struct sbi_onnx_attribute {
    const char *name;
    sbi_onnx_kind kind;
    float f;
    int64_t i;
    const char *s;
    sb_tensor *tensor;
    const sbi_onnx_graph *graph;
    size_t count; /* of the list */
    const float *floats;
    const int64_t *ints;
    const char *const *strings;
    uint64_t bytes; /* of all that it holds, which count again wherever a function uses it */
} sbi_onnx_attribute;

typedef struct sbi_onnx_node {
    const char *name, *op_type;
    const char *domain; /* "" for ai.onnx */
    int64_t opset;      /* the version that the model imports of that domain; 0 if none */
    size_t input_count, output_count, attribute_count;
    const char *const *inputs, *const *outputs; /* "" for one that is left out */
    const sbi_onnx_attribute *attributes;
} sbi_onnx_node;

typedef struct sbi_onnx_initializer {
    const char *name;
    sb_tensor *tensor;
} sbi_onnx_initializer;

/* Nodes are in the file's order, with each call of a model's function replaced by its body. */
struct sbi_onnx_graph {
    size_t node_count, input_count, output_count, initializer_count;
    const sbi_onnx_node *nodes;
    const sb_onnx_value *inputs, *outputs;
    sbi_onnx_initializer *initializers;
};

typedef struct sbi_onnx_property {
    const char *key, *value;
} sbi_onnx_property;

typedef struct sbi_onnx_store sbi_onnx_store;

typedef struct sbi_onnx_model {
    sb_onnx_info info;
    sbi_onnx_graph graph;
    size_t property_count, file_count;
    const sbi_onnx_property *properties;
    const sb_onnx_file_info *files;
    /* The first thing met that has no place in these structs, such as a tensor of strings; or
     * NULL. The reader goes on past it, so that one message can name unknown operators too. */
    const char *refusal;
    sbi_onnx_store *store;
} sbi_onnx_model;

/* Reads the file at `path`, or else `bytes`. Free the model whether or not this succeeds. */
sb_status sbi_onnx_read(sb_context *context, sbi_onnx_model *model, const char *path,
                        const void *bytes, size_t size, const sb_onnx_options *options);

/* Drops the initializers' tensors and the values of Constant nodes, leaving NULL. */
void sbi_onnx_release_weights(sbi_onnx_model *model);
void sbi_onnx_free(sbi_onnx_model *model);

#endif
