/* Layers: an operation together with the tensors that it learns. Names, shapes and initial
 * distributions are PyTorch's, or for graphs PyTorch Geometric's. Parameters are float32 and
 * require gradients. A layer takes one of the generator's streams for each random tensor.
 *
 * In the options here, all zeros but `size` are the defaults. So a number that may itself be 0
 * is given by its address, as in `.eps = &(double){1e-12}`, and is read during the call. */
#ifndef SAMEBITS_LAYERS_H
#define SAMEBITS_LAYERS_H

#include "conv.h"
#include "index.h"
#include "random.h"
#include "safetensors.h"

typedef struct sb_layer sb_layer;

/* weight (outputs, inputs) and bias (outputs). */
SB_API sb_status sb_layer_linear(sb_context *context, sb_layer **out, sb_generator *generator,
                                 int64_t inputs, int64_t outputs, bool bias);

/* weight (rows, dim). The layer's input is ids. */
SB_API sb_status sb_layer_embedding(sb_context *context, sb_layer **out, sb_generator *generator,
                                    int64_t rows, int64_t dim, const sb_embedding_options *options);

/* weight (outputs, inputs / groups, kernel...) and bias (outputs). */
SB_API sb_status sb_layer_conv1d(sb_context *context, sb_layer **out, sb_generator *generator,
                                 int64_t inputs, int64_t outputs, int64_t kernel, bool bias,
                                 const sb_conv_options *options);
SB_API sb_status sb_layer_conv2d(sb_context *context, sb_layer **out, sb_generator *generator,
                                 int64_t inputs, int64_t outputs, const int64_t kernel[2],
                                 bool bias, const sb_conv_options *options);

typedef struct sb_norm_layer_options {
    size_t size;
    const double *eps;      /* NULL for 1e-5, or in RMS norm 1e-6 */
    const double *momentum; /* of batch norm; NULL for 0.1 */
    bool no_weight, no_bias;
    bool no_running_stats; /* batch norm then uses the batch's statistics in evaluation too */
} sb_norm_layer_options;

/* weight (width) and, but for RMS norm, bias (width). Batch norm also has the buffers running_mean,
 * running_var and num_batches_tracked, which a training pass updates. */
SB_API sb_status sb_layer_layer_norm(sb_context *context, sb_layer **out, int64_t width,
                                     const sb_norm_layer_options *options);
SB_API sb_status sb_layer_rms_norm(sb_context *context, sb_layer **out, int64_t width,
                                   const sb_norm_layer_options *options);
SB_API sb_status sb_layer_batch_norm(sb_context *context, sb_layer **out, int64_t width,
                                     const sb_norm_layer_options *options);

typedef struct sb_block_options {
    size_t size;
    int64_t kv_heads;   /* a divisor of `heads`; 0 for as many */
    int64_t hidden;     /* 0 for 4 * width */
    double dropout;     /* in training, of each branch before it is added */
    const double *eps;  /* NULL for the norms' own */
    double rotary_base; /* 0 for 10000 */
    bool causal;
    bool rotary;    /* turns the queries and keys by their positions */
    bool rms_norm;  /* instead of layer norm */
    bool tanh_gelu; /* instead of exact GELU */
    bool no_bias;   /* in the linear layers and the norms */
} sb_block_options;

/* A pre-norm transformer block, for x (..., time, width):
 *
 *     n = norm1(x)
 *     x = x + dropout(out_proj(attention(q_proj(n), k_proj(n), v_proj(n))))
 *     x = x + dropout(linear2(gelu(linear1(norm2(x)))))
 *
 * Its tensors are norm1.weight, norm1.bias, q_proj.weight and so on. */
SB_API sb_status sb_layer_transformer_block(sb_context *context, sb_layer **out,
                                            sb_generator *generator, int64_t width, int64_t heads,
                                            const sb_block_options *options);

typedef struct sb_graph_layer_options {
    size_t size;
    int64_t heads;                /* GAT; 0 for 1 */
    const double *negative_slope; /* GAT; NULL for 0.2 */
    bool no_bias;
    bool no_self_loops;  /* GCN and GAT */
    bool no_normalize;   /* GCN: plain sums, and no self loops */
    bool no_root_weight; /* GraphSAGE */
    bool average_heads;  /* GAT: their mean, instead of side by side */
} sb_graph_layer_options;

/* For x (nodes, inputs) and an edge_index. GCN has bias and lin.weight; GraphSAGE has lin_l.weight,
 * lin_l.bias and lin_r.weight; GAT has att_src, att_dst, bias and lin.weight. */
SB_API sb_status sb_layer_gcn_conv(sb_context *context, sb_layer **out, sb_generator *generator,
                                   int64_t inputs, int64_t outputs,
                                   const sb_graph_layer_options *options);
SB_API sb_status sb_layer_sage_conv(sb_context *context, sb_layer **out, sb_generator *generator,
                                    int64_t inputs, int64_t outputs,
                                    const sb_graph_layer_options *options);
SB_API sb_status sb_layer_gat_conv(sb_context *context, sb_layer **out, sb_generator *generator,
                                   int64_t inputs, int64_t outputs,
                                   const sb_graph_layer_options *options);

/* Releases its references to the tensors. NULL is ignored. */
SB_API void sb_layer_destroy(sb_layer *layer);

/* A layer ignores the fields that are not for it, so one struct can serve a whole model. */
typedef struct sb_forward_options {
    size_t size;
    bool training;           /* for dropout and batch norm; gradients are recorded either way */
    sb_generator *generator; /* needed for dropout in training */
    /* For a block. The mask broadcasts to (..., heads, time, time): bool, where true is visible,
     * or floats to add to the scores. The positions are as in sb_rotary_options. */
    const sb_tensor *mask, *positions;
    /* For a graph layer: (2, edges), sources then destinations; and for GCN, NULL or (edges). */
    const sb_tensor *edge_index, *edge_weight;
} sb_forward_options;

/* *out must be NULL. Threads may run one layer at once, unless that updates its buffers. */
SB_API sb_status sb_layer_forward(sb_context *context, sb_tensor **out, const sb_layer *layer,
                                  const sb_tensor *x, const sb_forward_options *options);

/* A parameter or buffer, borrowed; NULL for a name that the layer lacks. */
SB_API sb_tensor *sb_layer_tensor(const sb_layer *layer, const char *name);
/* Uses `tensor`, which must have the same type and shape, in its place: this ties weights. */
SB_API sb_status sb_layer_set_tensor(sb_layer *layer, const char *name, sb_tensor *tensor);

/* Add the parameters, or the parameters and buffers, to `state`. The names are `prefix`, which
 * may be NULL, followed by the layer's own: "blocks.0." gives "blocks.0.norm1.weight". */
SB_API sb_status sb_layer_parameters(const sb_layer *layer, const char *prefix, sb_state *state);
SB_API sb_status sb_layer_state(const sb_layer *layer, const char *prefix, sb_state *state);

#endif
