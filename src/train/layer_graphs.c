/* The tensors of the graph layers, whose forward passes are in message_passing.c. */
#include "base/options.h"
#include "ops/random.h"
#include "train/layer.h"
#include "train/message_passing.h"

static sb_status check_sizes(const sbi_layer_settings *s) {
    SBI_TRY(sbi_layer_check_size(s, "the number of input channels", s->inputs, 1));
    return sbi_layer_check_size(s, "the number of output channels", s->outputs, 1);
}

/* Slots `bias` and `lin.weight`. */
static void plan_transform(sbi_layer_plan *plan, const sbi_layer_settings *s, int64_t rows,
                           int64_t outputs) {
    const uint64_t fan = (uint64_t)(rows + s->inputs);
    sbi_plan_add(plan, s->bias, (sbi_slot){"bias", SBI_SLOT_ZEROS, 1, {outputs}});
    sbi_plan_add(plan, true, (sbi_slot){"lin.weight", SBI_SLOT_XAVIER, 2, {rows, s->inputs}, fan});
}

static sb_status plan_gcn(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(check_sizes(s));
    plan_transform(plan, s, s->outputs, s->outputs);
    return SB_OK;
}

static sb_status gcn(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                     const sbi_layer_pass *pass) {
    const sb_graph_layer_options *graph = &pass->settings->graph;
    const sbi_gcn layer = {.bias = pass->tensors[0],
                           .weight = pass->tensors[1],
                           .normalize = !graph->no_normalize,
                           .self_loops = !graph->no_self_loops};
    return sbi_gcn_forward(scope->context, out, x, pass->options.edge_index,
                           pass->options.edge_weight, &layer);
}

static sb_status plan_sage(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    SBI_TRY(check_sizes(s));
    sbi_plan_linear(plan, "lin_l.weight", "lin_l.bias", s->inputs, s->outputs, s->bias);
    sbi_slot root = plan->slots[0];
    root.name = "lin_r.weight";
    sbi_plan_add(plan, !s->graph.no_root_weight, root);
    return SB_OK;
}

static sb_status sage(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                      const sbi_layer_pass *pass) {
    sb_tensor *const *t = pass->tensors;
    const sbi_sage layer = {.weight = t[0], .bias = t[1], .root_weight = t[2]};
    return sbi_sage_forward(scope->context, out, x, pass->options.edge_index, &layer);
}

static sb_status plan_gat(const sbi_layer_settings *s, sbi_layer_plan *plan) {
    const int64_t heads = s->graph.heads, width = s->outputs;
    SBI_TRY(check_sizes(s));
    SBI_TRY(sbi_layer_check_size(s, "heads", heads, 1));
    SBI_TRY(sbi_draw_check_scalar(s->kind->name, "negative_slope", s->negative_slope));
    const uint64_t fan = (uint64_t)(heads + width);
    sbi_plan_add(plan, true, (sbi_slot){"att_src", SBI_SLOT_XAVIER, 3, {1, heads, width}, fan});
    sbi_plan_add(plan, true, (sbi_slot){"att_dst", SBI_SLOT_XAVIER, 3, {1, heads, width}, fan});
    plan_transform(plan, s, heads * width, s->graph.average_heads ? width : heads * width);
    return SB_OK;
}

static sb_status gat(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                     const sbi_layer_pass *pass) {
    const sb_graph_layer_options *graph = &pass->settings->graph;
    sb_tensor *const *t = pass->tensors;
    const sbi_gat layer = {.att_src = t[0],
                           .att_dst = t[1],
                           .bias = t[2],
                           .weight = t[3],
                           .negative_slope = pass->settings->negative_slope,
                           .concat = !graph->average_heads,
                           .self_loops = !graph->no_self_loops};
    return sbi_gat_forward(scope->context, out, x, pass->options.edge_index, &layer);
}

const sbi_layer_kind sbi_gcn_layer = {"GCNConv", plan_gcn, gcn};
const sbi_layer_kind sbi_sage_layer = {"SAGEConv", plan_sage, sage};
const sbi_layer_kind sbi_gat_layer = {"GATConv", plan_gat, gat};

static sb_status create(sb_context *context, sb_layer **out, sb_generator *generator,
                        sbi_layer_settings s, const sb_graph_layer_options *options) {
    sb_graph_layer_options o = {0};
    SBI_TRY(sbi_options_read(&o, sizeof o, SBI_SIZE_THROUGH(sb_graph_layer_options, average_heads),
                             options));
    o.heads = o.heads != 0 ? o.heads : 1;
    s.negative_slope = o.negative_slope ? *o.negative_slope : 0.2;
    s.graph = o;
    s.bias = !o.no_bias;
    return sbi_layer_create(context, out, generator, &s);
}

#define DEFINE_CONSTRUCTOR(name)                                                                   \
    sb_status sb_layer_##name##_conv(sb_context *context, sb_layer **out, sb_generator *generator, \
                                     int64_t inputs, int64_t outputs,                              \
                                     const sb_graph_layer_options *options) {                      \
        const sbi_layer_settings s = {&sbi_##name##_layer, inputs, outputs};                       \
        return create(context, out, generator, s, options);                                        \
    }

DEFINE_CONSTRUCTOR(gcn)
DEFINE_CONSTRUCTOR(sage)
DEFINE_CONSTRUCTOR(gat)
