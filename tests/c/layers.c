/* Layers from C: their tensors against the oracle's draws, and their passes against the operations
 * that docs/numerics.md lists. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/scope.h"
#include "support/support.h"

#define OPTIONS(type, ...) (&(const type){.size = sizeof(type), __VA_ARGS__})

static void check_same(const sb_tensor *a, const sb_tensor *b) {
    char left[SB_DIGEST_SIZE], right[SB_DIGEST_SIZE];
    OK(sb_digest(NULL, a, left));
    OK(sb_digest(NULL, b, right));
    CHECK(sbi_view_has_shape(&a->view, b->view.ndim, b->view.shape), "the shapes differ");
    CHECK(strcmp(left, right) == 0, "the bits differ");
}

/* The tensor is U(c, n) from this stream of seed 9. */
static void check_uniform(const sb_layer *layer, const char *name, int stream, float c, int n,
                          int ndim, const int64_t *shape) {
    note("%s, from stream %d", name, stream);
    const float bound = sqrtf(c / (float)n);
    double params[SBI_MAX_PARAMS] = {9, 0, stream, 0, -bound, bound, ndim};
    for (int i = 0; i < ndim; i++) {
        params[7 + i] = (double)shape[i];
    }
    oracle_array expected;
    oracle_find("uniform")(&expected, NULL, params);
    CHECK(sb_tensor_requires_grad(sb_layer_tensor(layer, name)), "it must be a parameter");
    check_equal(sb_layer_tensor(layer, name), &expected);
    free(expected.data);
}

static void initial_values(void) {
    sb_generator g = {9, 0};
    sb_layer *l[7];
    OK(sb_layer_linear(NULL, &l[0], &g, 5, 3, true));
    check_uniform(l[0], "weight", 0, 1, 5, SHAPE(3, 5));
    check_uniform(l[0], "bias", 1, 1, 5, SHAPE(3));
    OK(sb_layer_conv1d(NULL, &l[1], &g, 2, 3, 5, false, NULL));
    check_uniform(l[1], "weight", 2, 1, 10, SHAPE(3, 2, 5));
    CHECK(!sb_layer_tensor(l[1], "bias"), "there must be no bias");
    sb_conv_options grouped = SB_CONV_DEFAULTS;
    grouped.groups = 2;
    OK(sb_layer_conv2d(NULL, &l[2], &g, 4, 6, (const int64_t[]){3, 2}, true, &grouped));
    check_uniform(l[2], "weight", 3, 1, 12, SHAPE(6, 2, 3, 2));
    check_uniform(l[2], "bias", 4, 1, 12, SHAPE(6));
    OK(sb_layer_gcn_conv(NULL, &l[3], &g, 4, 3, NULL));
    check_uniform(l[3], "lin.weight", 5, 6, 7, SHAPE(3, 4));
    OK(sb_layer_sage_conv(NULL, &l[4], &g, 4, 3, NULL));
    check_uniform(l[4], "lin_r.weight", 8, 1, 4, SHAPE(3, 4));
    OK(sb_layer_gat_conv(NULL, &l[5], &g, 4, 3, OPTIONS(sb_graph_layer_options, .heads = 2)));
    check_uniform(l[5], "att_dst", 10, 6, 5, SHAPE(1, 2, 3));
    check_uniform(l[5], "lin.weight", 11, 6, 10, SHAPE(6, 4));
    OK(sb_layer_transformer_block(NULL, &l[6], &g, 8, 4, OPTIONS(sb_block_options, .kv_heads = 1)));
    check_uniform(l[6], "k_proj.weight", 14, 1, 8, SHAPE(2, 8));
    check_uniform(l[6], "linear2.bias", 23, 1, 32, SHAPE(8));
    CHECK(g.stream == 24, "each random tensor takes a stream");
    for (size_t i = 0; i < SBI_COUNT(l); i++) {
        sb_layer_destroy(l[i]);
    }
}

#define PAIR(part) sb_layer_tensor(block, part ".weight"), sb_layer_tensor(block, part ".bias")

/* For x (2, 5, 12), with 3 heads that share one key head. */
static sb_status spelled_out(sbi_scope *s, sb_tensor **out, const sb_layer *block,
                             const sb_tensor *x, sb_generator *g) {
    SBI_LET(s, n, sb_layer_norm, x, PAIR("norm1"), NULL);
    SBI_LET(s, q_rows, sb_linear, n, PAIR("q_proj"));
    SBI_LET(s, q_split, sb_reshape, q_rows, SHAPE(2, 5, 3, 4));
    SBI_LET(s, q_heads, sb_transpose, q_split, 1, 2);
    SBI_LET(s, q, sb_rotary, q_heads, NULL);
    SBI_LET(s, k_rows, sb_linear, n, PAIR("k_proj"));
    SBI_LET(s, k_heads, sb_reshape, k_rows, SHAPE(2, 1, 5, 4));
    SBI_LET(s, k, sb_rotary, k_heads, NULL);
    SBI_LET(s, v_rows, sb_linear, n, PAIR("v_proj"));
    SBI_LET(s, v, sb_reshape, v_rows, SHAPE(2, 1, 5, 4));
    SBI_LET(s, heads, sb_attention, q, k, v, OPTIONS(sb_attention_options, .causal = true));
    SBI_LET(s, split, sb_transpose, heads, 1, 2);
    SBI_LET(s, merged, sb_reshape, split, SHAPE(2, 5, 12));
    SBI_LET(s, first, sb_linear, merged, PAIR("out_proj"));
    SBI_LET(s, first_kept, sb_dropout, g, first, 0.25);
    SBI_LET(s, y, sb_add, x, first_kept);
    SBI_LET(s, m, sb_layer_norm, y, PAIR("norm2"), NULL);
    SBI_LET(s, hidden, sb_linear, m, PAIR("linear1"));
    SBI_LET(s, active, sb_gelu, hidden);
    SBI_LET(s, second, sb_linear, active, PAIR("linear2"));
    SBI_LET(s, second_kept, sb_dropout, g, second, 0.25);
    return sb_add(s->context, out, y, second_kept);
}

/* x's gradient when `y`'s is x. */
static sb_tensor *gradient_of(sb_context *context, sb_tensor *y, sb_tensor *x) {
    OK(sb_backward(context, y, OPTIONS(sb_backward_options, .gradient = x)));
    sb_tensor *grad = sb_tensor_grad(x);
    OK(sb_tensor_set_grad(context, x, NULL));
    return grad;
}

static void block_is_its_operations(void) {
    note("a transformer block");
    sb_context *context = new_context(2);
    sb_generator g = {3, 0};
    sb_layer *block;
    sb_tensor *x = NULL, *y = NULL, *expected = NULL;
    OK(sb_layer_transformer_block(
        context, &block, &g, 12, 3,
        OPTIONS(sb_block_options, .kv_heads = 1, .dropout = 0.25, .causal = true, .rotary = true)));
    OK(sb_random_normal(context, &x, &g, SHAPE(2, 5, 12), 0, 1));
    OK(sb_tensor_set_requires_grad(x, true));
    FAILS(sb_layer_forward(context, &y, block, x, OPTIONS(sb_forward_options, .training = true)),
          SB_ERROR_VALUE, "needs a generator");

    sb_generator again = g;
    const sb_forward_options training = {sizeof training, .training = true, .generator = &g};
    sbi_scope scope = {.context = context};
    OK(sbi_scope_end(&scope, spelled_out(&scope, &expected, block, x, &again)));
    /* Running out of memory at any step leaves nothing behind. */
    const uint64_t used = info_of(context).memory_used, stream = g.stream;
    for (uint64_t room = 1; !y; room += 200) {
        CHECK(info_of(context).memory_used == used && g.stream == stream, "a failure left a trace");
        OK(sb_context_set_memory_limit(context, used + room));
        const sb_status status = sb_layer_forward(context, &y, block, x, &training);
        CHECK(status == (y ? SB_OK : SB_ERROR_MEMORY), "%s", sb_last_error());
    }
    OK(sb_context_set_memory_limit(context, 0));
    CHECK(g.stream == again.stream, "each dropout takes a stream");
    check_same(y, expected);
    sb_tensor *ours = gradient_of(context, y, x), *theirs = gradient_of(context, expected, x);
    check_same(ours, theirs);

    sb_tensor *all[] = {x, y, expected, ours, theirs};
    for (size_t i = 0; i < SBI_COUNT(all); i++) {
        sb_tensor_release(all[i]);
    }
    sb_layer_destroy(block);
    CHECK(info_of(context).memory_used == 0, "a tensor was not released");
    sb_context_destroy(context);
}

typedef sb_status norm_constructor(sb_context *context, sb_layer **out, int64_t width,
                                   const sb_norm_layer_options *options);

static void check_norm(norm_constructor *create, const sb_tensor *x, sb_tensor **expected) {
    sb_layer *layer;
    sb_tensor *y = NULL;
    OK(create(NULL, &layer, 6, NULL));
    OK(sb_layer_forward(NULL, &y, layer, x, OPTIONS(sb_forward_options, .training = true)));
    check_same(y, *expected);
    sb_tensor_release(y);
    sb_layer_destroy(layer);
}

static void norms_have_the_usual_defaults(void) {
    note("the norms");
    sb_tensor *x = NULL, *y = NULL;
    OK(sb_random_normal(NULL, &x, &(sb_generator){4, 0}, SHAPE(5, 6), 0, 0.01));
    OK(sb_layer_norm(NULL, &y, x, NULL, NULL, NULL));
    check_norm(sb_layer_layer_norm, x, &y);
    OK(sb_rms_norm(NULL, &y, x, NULL, NULL));
    check_norm(sb_layer_rms_norm, x, &y);
    sb_batch_norm_options options = SB_BATCH_NORM_DEFAULTS;
    options.training = true;
    OK(sb_batch_norm(NULL, &y, x, NULL, NULL, NULL, NULL, &options));
    check_norm(sb_layer_batch_norm, x, &y);
    sb_tensor_release(y);
    sb_tensor_release(x);
}

static void zero_is_a_setting(void) {
    note("an eps, a momentum and a slope of 0");
    const double zero = 0;
    sb_layer *norm, *gat;
    sb_tensor *x, *edges, *y = NULL, *z = NULL;
    float got[2];
    OK(sb_tensor_create(NULL, &x, SB_FLOAT32, SHAPE(2, 1), (const float[]){-3, -1}));
    OK(sb_tensor_create(NULL, &edges, SB_INT64, SHAPE(2, 2), (const int64_t[]){0, 1, 1, 0}));
    const sb_forward_options pass = {sizeof pass, .training = true, .edge_index = edges};
    OK(sb_layer_batch_norm(NULL, &norm, 1,
                           OPTIONS(sb_norm_layer_options, .eps = &zero, .momentum = &zero)));
    OK(sb_layer_forward(NULL, &y, norm, x, &pass));
    OK(sb_tensor_read(NULL, y, got, sizeof got));
    CHECK(got[0] == -1 && got[1] == 1, "eps is not 0");
    OK(sb_tensor_read(NULL, sb_layer_tensor(norm, "running_mean"), got, sizeof *got));
    CHECK(got[0] == 0, "momentum is not 0");

    /* Every score is negative, so the neighbours weigh the same. */
    OK(sb_layer_gat_conv(NULL, &gat, &(sb_generator){0}, 1, 1,
                         OPTIONS(sb_graph_layer_options, .negative_slope = &zero)));
    OK(sb_init_constant(NULL, sb_layer_tensor(gat, "lin.weight"), 1));
    OK(sb_init_constant(NULL, sb_layer_tensor(gat, "att_src"), 1));
    OK(sb_init_constant(NULL, sb_layer_tensor(gat, "att_dst"), 1));
    OK(sb_layer_forward(NULL, &z, gat, x, &pass));
    OK(sb_tensor_read(NULL, z, got, sizeof got));
    CHECK(got[0] == -2 && got[1] == -2, "negative_slope is not 0");

    sb_tensor *all[] = {x, edges, y, z};
    for (size_t i = 0; i < SBI_COUNT(all); i++) {
        sb_tensor_release(all[i]);
    }
    sb_layer_destroy(norm);
    sb_layer_destroy(gat);
}

static void names_and_ties(void) {
    note("names and ties");
    sb_generator g = {1, 0};
    sb_layer *words, *head, *norm;
    sb_state *state;
    OK(sb_layer_embedding(NULL, &words, &g, 7, 4, NULL));
    OK(sb_layer_linear(NULL, &head, &g, 4, 7, true));
    OK(sb_layer_batch_norm(NULL, &norm, 4, NULL));
    sb_tensor *table = sb_layer_tensor(words, "weight");
    FAILS(sb_layer_set_tensor(head, "bias", table), SB_ERROR_VALUE, "bias must have shape (7,)");
    FAILS(sb_layer_set_tensor(head, "scale", table), SB_ERROR_VALUE, "no tensor named 'scale'");
    FAILS(sb_layer_set_tensor(norm, "num_batches_tracked", table), SB_ERROR_TYPE, "must be int64");
    OK(sb_layer_set_tensor(head, "weight", table));
    sb_layer_destroy(words);

    OK(sb_state_create(&state));
    OK(sb_layer_parameters(norm, "a.", state));
    OK(sb_layer_state(norm, "b.", state));
    OK(sb_state_add(state, "bias", table));
    FAILS(sb_layer_state(head, NULL, state), SB_ERROR_VALUE, "already has a tensor named 'bias'");
    OK(sb_layer_state(head, "head.", state));
    CHECK(sb_state_count(state) == 2 + 5 + 1 + 2, "there are other tensors");
    CHECK(strcmp(sb_state_name(state, 6), "b.num_batches_tracked") == 0, "the order is wrong");
    CHECK(!sb_tensor_requires_grad(sb_state_find(state, "b.running_var")), "it is a buffer");
    CHECK(sb_state_find(state, "head.weight") == table, "the weight is not tied");
    sb_state_destroy(state);
    sb_layer_destroy(norm);
    sb_layer_destroy(head);
}

static void bad_arguments(void) {
    note("bad arguments");
    const sb_status bad = SB_ERROR_VALUE;
    sb_generator g = {1, 0};
    sb_layer *layer;
    FAILS(sb_layer_linear(NULL, NULL, &g, 2, 2, true), bad, "out must not be NULL");
    FAILS(sb_layer_linear(NULL, &layer, NULL, 2, 2, true), bad, "generator must not be NULL");
    FAILS(sb_layer_linear(NULL, &layer, &g, 0, 2, true), bad, "inputs is 0");
    FAILS(sb_layer_conv2d(NULL, &layer, &g, 2, 2, NULL, true, NULL), bad, "kernel must not be");
    FAILS(sb_layer_transformer_block(NULL, &layer, &g, 10, 4, NULL), bad, "width is 10, heads 4");
    FAILS(sb_layer_transformer_block(NULL, &layer, &g, 8, 0, NULL), bad, "heads is 0");
    FAILS(sb_layer_rms_norm(NULL, &layer, 4, OPTIONS(sb_norm_layer_options, .eps = &(double){-1})),
          bad, "eps is -1");
    CHECK(!layer && g.stream == 0, "a failure must change nothing");

    sb_tensor *x, *y = NULL;
    OK(sb_tensor_create(NULL, &x, SB_FLOAT32, SHAPE(3, 2), NULL));
    OK(sb_layer_gcn_conv(NULL, &layer, &g, 2, 2, NULL));
    FAILS(sb_layer_forward(NULL, &y, layer, x, NULL), bad, "edge_index must not be NULL");
    FAILS(sb_layer_forward(NULL, &y, layer, NULL, NULL), bad, "x must not be NULL");
    FAILS(sb_layer_forward(NULL, &x, layer, x, NULL), bad, "*out must be NULL");
    FAILS(sb_layer_forward(NULL, &y, NULL, x, NULL), bad, "layer must not be NULL");
    sb_layer_destroy(layer);
    sb_layer_destroy(NULL);
    sb_tensor_release(x);
}

int main(void) {
    initial_values();
    block_is_its_operations();
    norms_have_the_usual_defaults();
    zero_is_a_setting();
    names_and_ties();
    bad_arguments();
    return 0;
}
