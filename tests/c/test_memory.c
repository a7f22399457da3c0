/* How much heap products, scans and attention take. */
#include "support/unit.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "support/heap.h"
#include "support/rl.h"

typedef struct product {
    int64_t batch, m, k, n;
} product;

typedef struct measurement {
    product size;
    sb_dtype dtype; /* of the result */
    int variant;
    sb_context *context;
} measurement;

static void unmap(void *owner) {
    munmap(owner, *(size_t *)owner);
}

/* Zeros outside the heap, which cost nothing until they are written. Q16.16 has no batches. */
static sb_tensor *mapped(sb_dtype dtype, int64_t batch, int64_t rows, int64_t columns,
                         bool transposed) {
    const size_t header = 64,
                 bytes = header + (size_t)(batch * rows * columns) * sb_dtype_size(dtype);
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED, "can't map %zu bytes", bytes);
    *(size_t *)memory = bytes;
    const int64_t shape[3] = {batch, rows, columns};
    const int64_t strides[3] = {rows * columns, transposed ? 1 : columns, transposed ? rows : 1};
    const int skip = batch == 1;
    sb_tensor *tensor;
    OK(sb_tensor_wrap(&tensor, dtype, 3 - skip, shape + skip, strides + skip, memory + header,
                      unmap, memory));
    return tensor;
}

static void *multiply(void *argument) {
    const measurement *x = argument;
    const product p = x->size;
    sb_tensor *a = mapped(SB_FLOAT32, p.batch, p.m, p.k, x->variant == 2);
    sb_tensor *b = mapped(SB_FLOAT32, p.batch, p.k, p.n, x->variant == 1);
    sb_tensor *out = mapped(x->dtype, p.batch, p.m, p.n, x->variant == 2);
    if (x->variant > 0) { /* past float64's exact range, then past the bound on overflow */
        *(float *)sb_tensor_data(a) = x->variant == 1 ? 0x1p9F : 0x1p15F;
        *(float *)sb_tensor_data(b) = 0x1p15F;
    }
    OK(x->dtype == SB_INT64 ? sb_fixed_matmul(x->context, &out, a, b, NULL)
                            : sb_matmul(x->context, &out, a, b));
    sb_tensor_release(a);
    sb_tensor_release(b);
    sb_tensor_release(out);
    return NULL;
}

/* In each, an operand, the result or the list of block totals is over the limit. */
static void check_scratch(sb_dtype dtype) {
    static const product sizes[] = {
        {1, 1, 5000000, 1},  {1, 5000000, 1, 1},    {1, 1, 1, 5000000},
        {1, 13, 400000, 3},  {1, 13, 300, 17000},   {1, 17000, 300, 17},
        {1, 64, 300000, 64}, {1, 2100, 2100, 2100}, {50000, 10, 10, 10},
    };
    sb_context *context = new_context(1);
    for (size_t i = 0; i < SBI_COUNT(sizes); i++) {
        const product p = sizes[i];
        const bool is_heavy =
            p.m * p.k * p.n > 1000000000 || sbi_max(p.m, sbi_max(p.k, p.n)) > 1000000;
        if ((dtype == SB_INT64 && p.batch > 1) || (is_heavy && is_brief())) {
            continue;
        }
        for (int variant = 0; variant < 3; variant++) {
            if (is_brief() && variant != (int)i % 3) {
                continue;
            }
            OK(sb_context_set_threads(context, variant == 0 ? 1 : 3));
            in_new_thread(multiply, &(measurement){p, dtype, variant, context});
            CHECK(heap_most_held < 16 << 20, "a thread held %" PRId64 " bytes for size %zu",
                  (int64_t)heap_most_held, i);
        }
    }
    sb_context_destroy(context);
    print_message("the most that a thread held: %" PRId64 " KiB\n", heap_most_held >> 10);
    assert_true(heap_most_held > 64 << 10); /* the measuring works */
}

TEST(float32_scratch_stays_under_16_mib_a_thread) {
    heap_most_held = 0;
    check_scratch(SB_FLOAT32);
}

TEST(fixed_point_scratch_stays_under_16_mib_a_thread) {
    heap_most_held = 0;
    check_scratch(SB_INT64);
}

typedef struct scan {
    const sbi_op *op;
    rl_shape steps;
    sb_dtype dtype; /* of every input */
    bool masked;
    sb_context *context;
} scan;

static sb_tensor *mapped_like(const scan *x, sb_dtype dtype, rl_input input) {
    int64_t shape[SB_MAX_DIMS];
    const int ndim = rl_shape_of(&x->steps, input, shape);
    sb_tensor *all = mapped(dtype, x->steps.actions, x->steps.shape[0], x->steps.shape[1], false);
    sb_tensor *view;
    OK(sb_tensor_view(&view, all, ndim, shape, NULL, 0));
    sb_tensor_release(all);
    return view;
}

static void *run_scan(void *argument) {
    const scan *x = argument;
    sb_tensor *inputs[SBI_MAX_INPUTS] = {NULL}, *outputs[SBI_MAX_INPUTS] = {NULL};
    bool has_successor = false;
    for (int i = 0; x->op->inputs[i]; i++) {
        const rl_input input = rl_input_of(x->op, i);
        if (input.content == RL_MASK ? x->masked : !(input.is_successor && has_successor)) {
            inputs[i] = mapped_like(x, x->dtype, input);
            has_successor |= input.is_successor;
        }
    }
    for (int i = 0; i < x->op->outputs; i++) {
        outputs[i] = mapped_like(x, SB_FLOAT32, (rl_input){.content = RL_REAL});
    }
    const double params[SBI_MAX_PARAMS] = {x->steps.time, 1, 1, 1, 1};
    OK(sbi_op_call(x->op, x->context, outputs, (const sb_tensor *const *)inputs, params));
    sbi_case_release(inputs);
    sbi_case_release(outputs);
    return NULL;
}

/* The context may allocate no tensor, and the heap stays under three eighths of one input. */
TEST(scans_make_no_temporary_the_size_of_an_input) {
    static const rl_shape shapes[] = {{2, 1, {1024, 2048}, 2},
                                      {2, 0, {1024, 2048}, 2},
                                      {2, 1, {2, 1 << 20}, 2},
                                      {2, 0, {2, 1 << 20}, 2}};
    static const sb_dtype dtypes[] = {SB_FLOAT32, SB_BOOL, SB_INT64, SB_FLOAT64};
    sb_context *context = new_context(1);
    OK(sb_context_set_memory_limit(context, 1));
    heap_most_held = 0;
    for (size_t op = 0; rl_scan_at(op); op++) {
        for (size_t i = 0; i < (is_brief() ? 1 : SBI_COUNT(shapes)); i++) {
            note("%s, round %zu", rl_scan_at(op)->name, i);
            OK(sb_context_set_threads(context, i % 2 ? 1 : 3));
            in_new_thread(run_scan, &(scan){rl_scan_at(op), shapes[(i + op) % 4],
                                            dtypes[(i + op / 4) % 4], (i + op) % 3 == 0, context});
            CHECK(heap_most_held < 3 << 20, "a thread held %" PRId64 " bytes",
                  (int64_t)heap_most_held);
        }
    }
    sb_context_destroy(context);
    print_message("the most that a thread held: %" PRId64 " KiB\n", heap_most_held >> 10);
    assert_true(heap_most_held > 1 << 10); /* the measuring works */
}

typedef struct attending {
    int64_t length;
    int variant; /* plain, causal, or with a mask and a bias that all queries share */
} attending;

static void *attend(void *argument) {
    const attending *x = argument;
    const int64_t n = x->length;
    sbi_random random = sbi_random_seeded(1);
    sb_context *context = new_context(1);
    sb_tensor *qkv = new_input(&random, &ordinary, PLAIN, SHAPE(n, 4));
    sb_tensor *bias = new_input(&random, &ordinary, PLAIN, SHAPE(n));
    sb_tensor *row = new_input(&random, &(sbi_values){sbi_fill_mask, SB_BOOL, 9}, PLAIN, SHAPE(n));
    sb_tensor *mask = NULL, *result = NULL, *loss = NULL;
    OK(sb_broadcast_to(context, &mask, row, SHAPE(n, n)));
    OK(sb_tensor_set_requires_grad(qkv, true));
    OK(sb_tensor_set_requires_grad(bias, true));
    const sb_attention_options options = {.size = sizeof options,
                                          .causal = x->variant == 1,
                                          .mask = x->variant == 2 ? mask : NULL,
                                          .bias = x->variant == 2 ? bias : NULL};
    OK(sb_attention(context, &result, qkv, qkv, qkv, &options));
    OK(sb_sum(context, &loss, result, NULL));
    OK(sb_backward(context, loss, NULL));
    sbi_case_release((sb_tensor *[SBI_MAX_INPUTS]){loss, result, mask, row, bias, qkv});
    sb_context_destroy(context);
    return NULL;
}

static int64_t attention_peak(int64_t length, int variant) {
    OK(sb_empty_cache(NULL));
    heap_most_held = 0;
    in_new_thread(attend, &(attending){length, variant});
    return heap_most_held;
}

/* Tensors and working memory together, forward and backward. A position takes about 400 bytes, so
 * even a bit for each score would be too much. */
TEST(attention_takes_memory_linear_in_the_length) {
    const int64_t length = is_brief() ? 2048 : 4096;
    for (int variant = 0; variant < 3; variant++) {
        const int64_t shorter = attention_peak(length / 4, variant),
                      longer = attention_peak(length, variant);
        CHECK(shorter < longer && longer - shorter < 512 * length,
              "variant %d held %" PRId64 " bytes, and %" PRId64 " at four times the length",
              variant, shorter, longer);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scans_make_no_temporary_the_size_of_an_input),
        cmocka_unit_test(attention_takes_memory_linear_in_the_length),
        cmocka_unit_test(float32_scratch_stays_under_16_mib_a_thread),
        cmocka_unit_test(fixed_point_scratch_stays_under_16_mib_a_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
