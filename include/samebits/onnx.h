/* Running ONNX models. docs/onnx.md lists the operators and the limits.
 *
 * A model's result is that of its graph run node by node. No optimisation changes a bit of it. */
#ifndef SAMEBITS_ONNX_H
#define SAMEBITS_ONNX_H

#include "tensor.h"

/* It never changes once loaded, so any number of threads may run it at once. */
typedef struct sb_onnx_model sb_onnx_model;

/* All zeros but `size` are the defaults. */
typedef struct sb_onnx_options {
    size_t size;
    /* Where external data lies. NULL: the model's own folder, or none for a model in memory. */
    const char *data_folder;
    bool node_by_node; /* no optimisation; tracing needs this */
    bool digests;      /* hash each file as it is read, for sb_onnx_file */
} sb_onnx_options;

/* The model belongs to the context's device and instruction set. One that can't be run is refused
 * here, with every operator that is lacking. `out` is ignored on entry, and `bytes` is not kept. */
SB_API sb_status sb_onnx_load(sb_context *context, sb_onnx_model **out, const char *path,
                              const sb_onnx_options *options);
SB_API sb_status sb_onnx_load_bytes(sb_context *context, sb_onnx_model **out, const void *bytes,
                                    size_t size, const sb_onnx_options *options);
/* NULL is ignored. Outputs stay valid. */
SB_API void sb_onnx_destroy(sb_onnx_model *model);

/* What a model declares of an input or output. */
typedef struct sb_onnx_value {
    const char *name;
    sb_dtype dtype;
    bool has_dtype;             /* only an output may lack one */
    int ndim;                   /* -1 if it is not declared */
    const int64_t *shape;       /* -1 for a size that may vary */
    const char *const *symbols; /* for each axis, a name such as "batch", or NULL */
    /* Where scikit-learn's ZipMap makes a map of each row, the output is the matrix instead, and
     * these are its columns' keys. NULL for any other value. */
    const int64_t *labels;
    size_t label_count;
} sb_onnx_value;

typedef struct sb_onnx_file_info {
    const char *name; /* "" for the model itself; else the location that the model gives */
    uint64_t bytes;
    char digest[SB_DIGEST_SIZE]; /* SHA-256 of the whole file; "" without the option `digests` */
} sb_onnx_file_info;

typedef struct sb_onnx_info {
    const char *producer_name, *producer_version, *domain, *description; /* "" if absent */
    const char *graph_name, *graph_description;
    int64_t version, ir_version, opset;
    bool is_random; /* it has a node that may read the seed */
} sb_onnx_info;

/* These take a valid model, and give NULL for an index or a key that it lacks. What they return
 * lasts as long as the model, and a struct may gain fields at its end. */
SB_API const sb_onnx_info *sb_onnx_get_info(const sb_onnx_model *model);
SB_API size_t sb_onnx_input_count(const sb_onnx_model *model);
SB_API size_t sb_onnx_output_count(const sb_onnx_model *model);
SB_API const sb_onnx_value *sb_onnx_input(const sb_onnx_model *model, size_t index);
SB_API const sb_onnx_value *sb_onnx_output(const sb_onnx_model *model, size_t index);
/* Inputs that have an initializer, and so need no feed. */
SB_API const sb_onnx_value *sb_onnx_optional_input(const sb_onnx_model *model, size_t index);
SB_API const char *sb_onnx_metadata_key(const sb_onnx_model *model, size_t index);
SB_API const char *sb_onnx_metadata(const sb_onnx_model *model, const char *key);
/* The model's own bytes, and then its external files in the order of their first use. */
SB_API const sb_onnx_file_info *sb_onnx_file(const sb_onnx_model *model, size_t index);

/* The tensor has the declared type, and is on the host or on the model's device. */
typedef struct sb_onnx_feed {
    const char *name;
    const sb_tensor *tensor;
} sb_onnx_feed;

/* A node that has just run. All of it is borrowed. */
typedef struct sb_onnx_step {
    const char *name; /* may be "" */
    const char *op_type;
    size_t output_count;
    const char *const *output_names;
    const sb_tensor *const *outputs; /* on any device; NULL for one that the node leaves out */
} sb_onnx_step;

/* All zeros but `size` are the defaults. */
typedef struct sb_onnx_run_options {
    size_t size;
    /* The outputs to compute, in the order wanted. NULL: all of them, in the model's order. */
    const char *const *output_names;
    size_t output_count;
    uint64_t seed; /* for random operators */
    /* Called after each node, those of subgraphs too, in an order that only the model and the
     * feeds decide. A failure ends the run with that status. */
    sb_status (*trace)(void *state, const sb_onnx_step *step);
    void *trace_state;
} sb_onnx_run_options;

/* Fills `outputs` with a new C-order tensor, on the model's device, for each output asked for. It
 * ignores what they held, and they are NULL after a failure. No gradients are recorded. */
SB_API sb_status sb_onnx_run(sb_context *context, sb_tensor **outputs, const sb_onnx_model *model,
                             const sb_onnx_feed *feeds, size_t feed_count,
                             const sb_onnx_run_options *options);

#endif
