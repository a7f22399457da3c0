/* The list's entries for indexing and for graphs. */
#include "ops/entry.h"
#include "samebits/graph.h"
#include "samebits/index.h"

#define REDUCING(param)                                                                            \
    (&(sb_scatter_options){sizeof(sb_scatter_options), (sb_scatter_reduce)sbi_param_int(param)})
#define PADDING(index, has)                                                                        \
    (&(sb_embedding_options){sizeof(sb_embedding_options), sbi_param_int64(index), (has) != 0})
#define PUTTING(params)                                                                            \
    (&(sb_put_options){sizeof(sb_put_options), (sb_put_mode)sbi_param_int((params)[0]),            \
                       (params)[1] != 0, (params)[2] != 0})

SBI_CALL(put_along_axis, sb_put_along_axis(context, out, in[0], in[1], in[2],
                                           sbi_param_int(params[0]), PUTTING(params + 1)))
SBI_UNARY_CALL(nonzero)
SBI_CALL(take, sb_take(context, out, in[0], in[1], sbi_param_int(params[0])))
SBI_CALL(gather, sb_gather(context, out, in[0], in[1], sbi_param_int(params[0])))
SBI_CALL(embedding, sb_embedding(context, out, in[0], in[1], PADDING(params[0], params[1])))
SBI_CALL(scatter,
         sb_scatter(context, out, in[0], in[1], sbi_param_int64(params[0]), REDUCING(params[1])))
SBI_CALL(segment_softmax,
         sb_segment_softmax(context, out, in[0], in[1], sbi_param_int64(params[0])))
SBI_CALL(aggregate, sb_aggregate(context, out, in[0], in[1], in[2], sbi_param_int64(params[0]),
                                 REDUCING(params[1])))

static const sbi_op operations[] = {
    {"take", 1, {"x", "index"}, {"axis"}, call_take},
    {"gather", 1, {"x", "index"}, {"axis"}, call_gather},
    {"put_along_axis",
     1,
     {"x", "index", "src"},
     {"axis", "mode", "exclude_self", "allow_negative"},
     call_put_along_axis},
    {"nonzero", 1, {"x"}, {NULL}, call_nonzero},
    {"embedding", 1, {"ids", "weight"}, {"padding_index", "has_padding"}, call_embedding},
    {"scatter", 1, {"src", "index"}, {"size", "reduce"}, call_scatter},
    {"segment_softmax", 1, {"src", "index"}, {"size"}, call_segment_softmax},
    {"aggregate", 1, {"x", "edge_index", "weights"}, {"size", "reduce"}, call_aggregate},
};

const sbi_op_family sbi_index_ops = {operations, SBI_COUNT(operations)};
