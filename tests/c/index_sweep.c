/* Indexing and the graph operations against the oracle, over random shapes, layouts and values. */
#include <string.h>

#include "support/support.h"

static sbi_random stream;

static const sbi_values nans = {sbi_fill_nans, .low = -150, .high = 3, .period = 31};
static const sbi_values infinities = {sbi_fill_infinities, .low = -4, .high = 127, .period = 31};
static const sbi_values tiny = {sbi_fill_floats, .low = -155, .high = -140};
static const sbi_values ties = {sbi_fill_flags, .period = 2};
static const sbi_values halves = {sbi_fill_nans, SB_BFLOAT16, 41, -4, 1};
static const sbi_values doubles = {sbi_fill_floats, SB_FLOAT64, .low = -4, .high = 1};
static const sbi_values bytes = {sbi_fill_wide_integers, SB_INT8, .low = 0, .high = 7};

static int64_t below(int64_t limit) {
    return random_below(&stream, limit);
}

static arrangement any_layout(void) {
    return below(2) ? PLAIN : ANY_STRIDES;
}

static sb_tensor *new_values(int ndim, const int64_t *shape) {
    const sbi_values *kinds[] = {&ordinary, &ordinary, &nans,    &infinities, &tiny,
                                 &ties,     &halves,   &doubles, &bytes};
    return new_input(&stream, kinds[below(SBI_COUNT(kinds))], any_layout(), ndim, shape);
}

/* Below a small limit. Now and then the range is one too wide. */
static sb_tensor *new_indices(int64_t limit, bool wraps, int ndim, const int64_t *shape) {
    const sb_dtype types[] = {SB_INT64, SB_INT64,  SB_INT32,  SB_INT16, SB_INT8,
                              SB_UINT8, SB_UINT16, SB_UINT32, SB_UINT64};
    sbi_values values = {sbi_fill_integers, types[below(SBI_COUNT(types))]};
    values.low = (double)((wraps && sbi_dtype_is_signed(values.dtype) ? -limit : 0) - !below(16));
    values.high = (double)sbi_max(0, limit - 1 + !below(16));
    return new_input(&stream, &values, any_layout(), ndim, shape);
}

/* Checks the result and the float inputs' gradients, and releases the three inputs. */
static bool check(const char *name, sb_tensor *a, sb_tensor *b, sb_tensor *c, double first,
                  double second, int64_t work) {
    sb_tensor *inputs[SBI_MAX_INPUTS] = {a, b, c};
    const double params[] = {first, second};
    unsigned floats = 0;
    for (int i = 0; i < (c ? 3 : 2); i++) {
        floats |= (unsigned)sbi_dtype_is_float(sb_tensor_dtype(inputs[i])) << i;
    }
    note("%s(%s, %s, %g, %g)", name, SBI_SHAPE(&a->view), SBI_SHAPE(&b->view), first, second);
    const bool valid = check_op(&stream, name, inputs, params, any_layout(), work);
    if (valid && floats) {
        const unsigned wanted = floats == 5 && below(2) ? 1u << 2 * below(2) : floats;
        check_gradients(&stream, name, inputs, params, wanted, any_layout(), work);
    }
    sbi_case_release(inputs);
    return valid;
}

static void fill_shape(int64_t *shape, int ndim, int64_t most) {
    for (int axis = 0; axis < ndim; axis++) {
        shape[axis] = below(20) ? 1 + below(most) : 0;
    }
}

static bool sweep_picking(int round) {
    int64_t shape[4] = {0}, picks[4] = {0};
    const int ndim = round % 3 == 2 ? 2 : 1 + (int)below(4), axis = (int)below(ndim);
    const int named = below(2) ? axis : axis - ndim;
    fill_shape(shape, ndim, ndim > 2 ? 6 : 40);
    fill_shape(picks, 4, 5);
    sb_tensor *x = new_values(ndim, shape);
    if (round % 3 == 0) {
        return check("take", x, new_indices(shape[axis], true, (int)below(4), picks), NULL, named,
                     0, 0);
    }
    if (round % 3 == 1) {
        for (int i = 0; i < ndim; i++) {
            picks[i] = i == axis ? 2 * picks[i] : sbi_max(0, shape[i] - below(2));
        }
        return check("gather", x, new_indices(shape[axis], false, ndim, picks), NULL, named, 0, 0);
    }
    const bool padded = shape[0] > 0 && below(2);
    return check("embedding", new_indices(shape[0], false, (int)below(3), picks), x, NULL,
                 padded ? (double)(below(2 * shape[0]) - shape[0]) : 0, padded, 0);
}

static bool sweep_graphs(int round) {
    int64_t shape[3] = {0}, counts[3];
    const int ndim = 1 + (int)below(3);
    fill_shape(shape, ndim, 4);
    fill_shape(counts, 3, 24);
    fill_shape(shape + ndim - 1, 1, below(2) ? 20 : 140);
    const int64_t edges = counts[0], size = counts[1];
    const double reduce = (double)below(4);
    shape[0] = round % 2 ? edges : counts[2];
    sb_tensor *x = new_values(ndim, shape);
    if (round % 2) {
        return check(round % 6 == 1 ? "segment_softmax" : "scatter", x,
                     new_indices(size, false, SHAPE(edges)), NULL, (double)size, reduce, 0);
    }
    const int weight_axes = (int)below(ndim > 1 ? 3 : 2);
    sb_tensor *weights = weight_axes ? new_values(weight_axes, (int64_t[]){edges, shape[1]}) : NULL;
    return check("aggregate", x, new_indices(sbi_min(size, shape[0]), false, SHAPE(2, edges)),
                 weights, (double)size, reduce, 0);
}

/* Like sbi_fill_integers, but one index in `period` is 3. */
static uint64_t fill_hub(const sbi_values *values, sbi_random *random, int64_t index) {
    return random_below(random, values->period) ? sbi_fill_integers(values, random, index) : 3;
}

static sb_tensor *new_hub(int64_t limit, int ndim, const int64_t *shape) {
    const sbi_values hub = {fill_hub, SB_INT64, 2, 0, (double)limit - 1};
    return new_input(&stream, &hub, PLAIN, ndim, shape);
}

static sb_tensor *new_plain(int ndim, const int64_t *shape) {
    return new_input(&stream, &ordinary, PLAIN, ndim, shape);
}

/* Threads, a hub that they split by columns, the sort's buckets, and ranges of a stream. */
static void check_large(void) {
    const int64_t work = 20000000;
    const sbi_values spread = {sbi_fill_integers, SB_INT32, .low = 100, .high = 1500};
    for (int reduce = 0; reduce < 4; reduce += is_brief() ? 3 : 1) {
        check("aggregate", new_plain(SHAPE(300, 2, 21)), new_hub(300, SHAPE(2, 5000)),
              new_plain(SHAPE(5000, 2)), 301, reduce, work);
    }
    check("scatter", new_plain(SHAPE(4000, 50)), new_hub(900, SHAPE(4000)), NULL, 900, 2, work);
    check("segment_softmax", new_plain(SHAPE(4000, 35)), new_hub(90, SHAPE(4000)), NULL, 90, 0,
          work);
    check("aggregate", new_plain(SHAPE(3001, 2)), new_hub(3001, SHAPE(2, 70001)), NULL, 3001, 1,
          work);
    check("scatter", new_plain(SHAPE(20000, 9)), new_input(&stream, &spread, PLAIN, SHAPE(20000)),
          NULL, 2000, 3, work);
    check("gather", new_plain(SHAPE(3, 50)), new_hub(50, SHAPE(3, 6200)), NULL, 1, 0, work);
    check("gather", new_plain(SHAPE(9, 600)), new_hub(9, SHAPE(120, 600)), NULL, 0, 0, work);
    if (!is_brief()) { /* the first has a bucket that is too large for a thread's scratch */
        check("scatter", new_plain(SHAPE(1100000)), new_hub(999, SHAPE(1100000)), NULL, 999, 2,
              work);
        check("scatter", new_plain(SHAPE(1024, 1024)), new_hub(99, SHAPE(1024)), NULL, 99, 0, work);
        check("take", new_plain(SHAPE(1024, 1024)), new_hub(1024, SHAPE(1024)), NULL, 0, 0, work);
    }
}

static sb_tensor *made(sb_dtype dtype, int ndim, const int64_t *shape, const void *data) {
    sb_tensor *tensor;
    OK(sb_tensor_create(NULL, &tensor, dtype, ndim, shape, data));
    return tensor;
}

/* A row for each edge would take 8 MB. */
static void check_memory(void) {
    sb_context *context = new_context(1);
    OK(sb_context_set_memory_limit(context, 1 << 20));
    sb_tensor *in[SBI_MAX_INPUTS] = {new_plain(SHAPE(20, 256)), new_hub(20, SHAPE(2, 8000)),
                                     new_plain(SHAPE(8000)), new_plain(SHAPE(20, 256))};
    OK(sb_tensor_set_requires_grad(in[0], true));
    OK(sb_tensor_set_requires_grad(in[2], true));
    for (int reduce = 0; reduce < 4; reduce++) {
        const sb_scatter_options options = {sizeof options, (sb_scatter_reduce)reduce};
        const sb_backward_options backward = {sizeof backward, in[3]};
        sb_tensor *y = NULL;
        OK(sb_aggregate(context, &y, in[0], in[1], in[2], 20, &options));
        OK(sb_backward(context, y, &backward));
        sb_tensor_release(y);
    }
    sbi_case_release(in);
    sb_context_destroy(context);
}

/* Of several bad indices, far apart, every back end names the first. */
static void check_first_offender(void) {
    static int32_t ids[70000];
    ids[1500] = -7;
    ids[1501] = ids[69999] = 9;
    sb_context *context = new_context(3);
    sb_tensor *x, *index, *out = NULL;
    OK(sb_tensor_create(context, &x, SB_FLOAT32, SHAPE(3), NULL));
    OK(sb_tensor_create(context, &index, SB_INT32, SHAPE(70000), ids));
    FAILS(sb_take(context, &out, x, index, 0), SB_ERROR_VALUE,
          "take: index holds -7, but each must be at least -3");
    sb_tensor_release(x);
    sb_tensor_release(index);
    sb_context_destroy(context);
}

/* A GPU sorts indices and values alike, in tiles of 2048 that it then merges, or for a k of up to
 * 256 sorts again. */
static void check_merges(void) {
    const sbi_values wide = {sbi_fill_wide_integers, SB_INT64, .low = 0, .high = 63};
    const sbi_values *kinds[] = {&nans, &ties, &bytes, &wide, &halves};
    const int64_t sizes[][2] = {{2048, 2048}, {2049, 2049}, {4097, 257}, {6200, 2500},
                                {18500, 256}, {9000, 9000}, {4096, 1}};
    for (size_t i = 0; i < SBI_COUNT(sizes); i++) {
        sb_tensor *in[SBI_MAX_INPUTS] = {
            new_input(&stream, kinds[i % SBI_COUNT(kinds)], any_layout(), SHAPE(2, sizes[i][0]))};
        const double params[] = {(double)sizes[i][1], 1, (double)(i % 2)};
        note("topk(%s, %g)", SBI_SHAPE(&in[0]->view), params[0]);
        CHECK(check_op(&stream, "topk", in, params, any_layout(), 0), "it was refused");
        sbi_case_release(in);
    }
}

static void check_bad_arguments(void) {
    sb_tensor *out = NULL, *held[SBI_MAX_INPUTS];
    sb_tensor *x = made(SB_FLOAT32, SHAPE(3, 2), NULL), *scalar = made(SB_FLOAT32, 0, NULL, NULL);
    sb_tensor *index = made(SB_INT64, SHAPE(3), (int64_t[]){1, -2, INT64_MIN});
    sb_tensor *huge = made(SB_UINT64, SHAPE(1), &(uint64_t){UINT64_MAX});
    sb_tensor *edges = made(SB_INT32, SHAPE(2, 2), (int32_t[]){0, 2, 1, 4});
    sb_tensor *deep = made(SB_INT8, SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1), NULL);
    memcpy(held, (sb_tensor *[SBI_MAX_INPUTS]){x, scalar, index, huge, edges, deep}, sizeof held);
    const sb_status value = SB_ERROR_VALUE;
    FAILS(sb_take(NULL, &out, x, index, 0), value,
          "take: index holds -9223372036854775808, but each must be at least -3 and less than 3");
    FAILS(sb_take(NULL, &out, x, huge, 0), value, "holds 18446744073709551615");
    FAILS(sb_take(NULL, &out, x, x, 0), SB_ERROR_TYPE, "index is float32");
    FAILS(sb_take(NULL, &out, x, index, 2), value, "axis is 2");
    FAILS(sb_take(NULL, &out, x, NULL, 0), value, "index must not be NULL");
    FAILS(sb_take(NULL, &out, deep, deep, 0), value, "17 axes");
    FAILS(sb_gather(NULL, &out, x, index, 0), value, "as many axes");
    FAILS(sb_embedding(NULL, &out, index, x, NULL), value, "ids holds -2");
    FAILS(sb_embedding(NULL, &out, index, scalar, NULL), value, "(rows, dim)");
    const sb_embedding_options padding = {sizeof padding, 3, true};
    FAILS(sb_embedding(NULL, &out, index, x, &padding), value, "padding index is 3");
    FAILS(sb_scatter(NULL, &out, x, huge, 2, NULL), value, "index has shape (1,)");
    FAILS(sb_scatter(NULL, &out, scalar, index, 2, NULL), value, "must have an axis");
    FAILS(sb_segment_softmax(NULL, &out, x, index, -1), value, "size is -1");
    FAILS(sb_aggregate(NULL, &out, x, x, NULL, 5, NULL), value, "(2, edges)");
    FAILS(sb_aggregate(NULL, &out, x, edges, NULL, 4, NULL), value, "edge_index[1] holds 4");
    FAILS(sb_aggregate(NULL, &out, x, edges, x, 5, NULL), value, "weights has shape (3, 2)");
    const sb_scatter_options unknown = {sizeof unknown, (sb_scatter_reduce)4};
    FAILS(sb_aggregate(NULL, &out, x, edges, NULL, 5, &unknown), value, "reduce is 4");
    CHECK(!out, "a failed call gave a result");
    sbi_case_release(held);
}

int main(void) {
    stream = sbi_random_seeded(4);
    int valid = 0;
    const int count = rounds(400);
    for (int round = 0; round < count; round++) {
        valid += sweep_picking(round) + sweep_graphs(round);
    }
    CHECK(valid > count && valid < 2 * count, "%d of %d calls were valid", valid, 2 * count);
    check_large();
    if (!test_device()) { /* it calls with host tensors, and limits the host's memory */
        check_memory();
    }
    if (test_device()) {
        check_merges();
    }
    check_first_offender();
    check_bad_arguments();
    return 0;
}
