/* The forward passes of the graph layers, composed of public operations, with the meaning of
 * PyTorch Geometric's. x is (nodes, in), and edge_index is (2, edges): sources, then destinations.
 * Any bias may be NULL. *out must be NULL. */
#ifndef SBI_TRAIN_MESSAGE_PASSING_H
#define SBI_TRAIN_MESSAGE_PASSING_H

#include "samebits/tensor.h"

typedef struct sbi_gcn {
    const sb_tensor *weight; /* (out, in); PyG's lin.weight */
    const sb_tensor *bias;   /* (out) */
    bool normalize;          /* symmetrically, by the degrees */
    bool self_loops;         /* give every node exactly one; read only with `normalize` */
} sbi_gcn;

/* GCNConv, giving (nodes, out). edge_weight is NULL or (edges). */
sb_status sbi_gcn_forward(sb_context *context, sb_tensor **out, const sb_tensor *x,
                          const sb_tensor *edge_index, const sb_tensor *edge_weight,
                          const sbi_gcn *layer);

typedef struct sbi_sage {
    const sb_tensor *weight;      /* (out, in), for the neighbours' mean; lin_l.weight */
    const sb_tensor *bias;        /* (out); lin_l.bias */
    const sb_tensor *root_weight; /* NULL, or (out, in), for the node itself; lin_r.weight */
} sbi_sage;

/* SAGEConv, giving (nodes, out). */
sb_status sbi_sage_forward(sb_context *context, sb_tensor **out, const sb_tensor *x,
                           const sb_tensor *edge_index, const sbi_sage *layer);

typedef struct sbi_gat {
    const sb_tensor *weight;            /* (heads * out, in); lin.weight */
    const sb_tensor *att_src, *att_dst; /* (1, heads, out) */
    const sb_tensor *bias;              /* (heads * out) with `concat`, or else (out) */
    double negative_slope;              /* PyG's default is 0.2 */
    bool concat;                        /* the heads side by side, and not their mean */
    bool self_loops;                    /* give every node exactly one */
} sbi_gat;

/* GATConv, giving (nodes, heads * out) with `concat`, or else (nodes, out). */
sb_status sbi_gat_forward(sb_context *context, sb_tensor **out, const sb_tensor *x,
                          const sb_tensor *edge_index, const sbi_gat *layer);

#endif
