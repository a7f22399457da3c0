/* The library equals the oracle at sizes that cross its cache blocks and divide among threads. */
#include <inttypes.h>
#include <stdlib.h>

#include "support/support.h"

static const sbi_values beyond_float64 = {sbi_fill_floats, SB_FLOAT64, .low = 4, .high = 10};

static const struct product {
    const char *op;
    int64_t m, k, n;
    arrangement a, b, out;
    bool brief; /* small enough for sanitizers and emulators */
    const sbi_values *values;
} products[] = {
    {"matmul", 700, 600, 1100, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"matmul", 8, 3072, 768, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"matmul", 8, 3072, 768, PLAIN, TRANSPOSED, PLAIN, false, &ordinary},
    {"matmul", 1, 3072, 1537, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"matmul", 1, 3072, 1537, PLAIN, TRANSPOSED, PLAIN, false, &ordinary},
    {"matmul", 64, 20000, 64, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"matmul", 3000, 700, 1, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"matmul", 3000, 1500, 1, TRANSPOSED, PLAIN, ANY_STRIDES, false, &ordinary},
    {"matmul", 1, 4500001, 1, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"matmul", 2, 1200001, 3, PLAIN, ANY_STRIDES, PLAIN, false, &ordinary},
    {"matmul", 4500, 260, 35, TRANSPOSED, TRANSPOSED, TRANSPOSED, false, &ordinary},
    {"matmul", 35, 260, 4500, ANY_STRIDES, ANY_STRIDES, ANY_STRIDES, false, &ordinary},
    {"matmul", 1500, 3, 1500, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"matmul", 150, 260, 530, PLAIN, PLAIN, ANY_STRIDES, true, &ordinary},
    {"matmul", 33, 9000, 40, PLAIN, TRANSPOSED, PLAIN, true, &ordinary},
    /* A GPU takes this one in bands, and the next through more pinned buffers than it has. */
    {"matmul", 1900, 19, 301, PLAIN, PLAIN, PLAIN, true, &ordinary},
    {"matmul", 1100, 2, 2100, TRANSPOSED, PLAIN, PLAIN, true, &ordinary},
    {"matmul_packed", 1, 3072, 1537, PLAIN, TRANSPOSED, PLAIN, false, &ordinary},
    {"matmul_packed", 150, 600, 1100, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"gemm", 300, 520, 530, PLAIN, TRANSPOSED, PLAIN, false, &ordinary},
    {"gemm", 33, 9000, 40, TRANSPOSED, PLAIN, TRANSPOSED, true, &ordinary},
    {"fixed_matmul", 300, 600, 1100, PLAIN, PLAIN, PLAIN, false, &ordinary},
    {"fixed_matmul", 300, 600, 530, TRANSPOSED, TRANSPOSED, ANY_STRIDES, false, &beyond_float64},
    {"fixed_matmul", 17, 17000, 35, PLAIN, PLAIN, TRANSPOSED, true, &ordinary},
};

/* A GPU's bands must not overwrite a factor that they have yet to read, and a product that it
 * allocates must serve as a factor in turn. */
static void check_host_operands(void) {
    note("host operands");
    const int64_t m = 16400, n = 17, shift = 12000;
    sbi_random random = sbi_random_seeded(1);
    float *data = oracle_allocate((m + shift) * n, sizeof *data);
    for (int64_t i = 0; i < m * n; i++) {
        data[i] = float_of((uint32_t)ordinary.fill(&ordinary, &random, i));
    }
    sb_tensor *a, *b = new_input(&random, &ordinary, PLAIN, SHAPE(n, n)), *overlapping,
                  *fresh = NULL;
    OK(sb_tensor_wrap(&a, SB_FLOAT32, SHAPE(m, n), NULL, data, free, data));
    OK(sb_tensor_wrap(&overlapping, SB_FLOAT32, SHAPE(m, n), NULL, data + shift * n, NULL, NULL));
    const oracle_array once = expected_product(a, b);
    sb_context *context = new_context(3);
    const sb_tensor *factors[] = {a, b};
    OK(sbi_op_call(sbi_op_find("matmul"), context, &fresh, factors, NULL));
    OK(sbi_op_call(sbi_op_find("matmul"), context, &overlapping, factors, NULL));
    check_equal(fresh, &once);
    check_equal(overlapping, &once);
    const oracle_array twice = expected_product(overlapping, b);
    check_product(context, fresh, b, &twice);
    sb_tensor_release(fresh);
    CHECK(info_of(context).memory_used == 0, "a product was not released");
    sb_context_destroy(context);
    sb_tensor_release(overlapping);
    sb_tensor_release(a);
    sb_tensor_release(b);
    free(once.data);
    free(twice.data);
}

int main(void) {
    check_host_operands();
    for (size_t i = 0; i < SBI_COUNT(products); i++) {
        const struct product *p = &products[i];
        if (is_brief() && !p->brief) {
            continue;
        }
        note("%s %" PRId64 "x%" PRId64 "x%" PRId64 " (number %zu)", p->op, p->m, p->k, p->n, i);
        sbi_random random = sbi_random_seeded((uint32_t)i);
        const bool is_gemm = sbi_op_find(p->op)->inputs[2] != NULL;
        sb_tensor *inputs[SBI_MAX_INPUTS] = {
            new_input(&random, p->values, p->a, SHAPE(p->m, p->k))};
        inputs[1] = new_input(&random, p->values, p->b, SHAPE(p->k, p->n));
        inputs[2] = is_gemm ? new_input(&random, p->values, PLAIN, SHAPE(p->m, p->n)) : NULL;
        const double params[3] = {is_gemm ? 0.7 : 0, is_gemm ? -1.3 : 0};
        CHECK(check_op(&random, p->op, inputs, params, p->out, p->m * p->k * p->n), "it overflows");
        sbi_case_release(inputs);
    }
    return 0;
}
