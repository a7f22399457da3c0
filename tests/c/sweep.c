/* The library equals the oracle on every path, over seeded random shapes, strides and values. */
#include <inttypes.h>
#include <stdlib.h>

#include "support/support.h"

#define ONE_OF(random, array) (array)[random_below(random, SBI_COUNT(array))]

typedef struct sizes {
    int64_t m, k, n;
} sizes;

/* Small, or beside a multiple of some tile's or block's size, or anything. */
static int64_t draw_size(sbi_random *random) {
    static const int64_t edges[] = {4, 6, 8, 12, 16, 24, 32, 48, 64, 144, 256, 512, 2048};
    switch (random_below(random, 8)) {
    case 0: return random_below(random, 16) != 0;
    case 1:
    case 2: return 1 + random_below(random, 14);
    case 3: return 1 + random_below(random, 700);
    default: break;
    }
    const int64_t edge = ONE_OF(random, edges);
    const int64_t multiple = edge * (1 + random_below(random, 3));
    return multiple + random_below(random, 3) - 1;
}

/* Every 32nd round is large enough for threads. */
static sizes draw_sizes(sbi_random *random, int round) {
    const bool large = round % 32 == 31;
    for (;;) {
        sizes s;
        s.m = draw_size(random);
        s.k = draw_size(random);
        s.n = draw_size(random);
        const int64_t work = s.m * s.k * s.n, elements = s.m * s.k + s.k * s.n + s.m * s.n;
        if (large ? work > 4300000 && work < 7000000 && elements < (is_brief() ? 300000 : 3000000)
                  : work < 200000 && elements < 40000) {
            return s;
        }
    }
}

static arrangement draw_arrangement(sbi_random *random) {
    return (arrangement)sbi_min(random_below(random, 4), ANY_STRIDES);
}

static const sbi_values *draw_floats(sbi_random *random) {
    static const sbi_values unusual[] = {
        {sbi_fill_floats, .low = -76, .high = -64},
        {sbi_fill_floats, .low = -99, .high = -90},
        {sbi_fill_floats, .low = 50, .high = 63},
        {sbi_fill_nans, .low = -4, .high = 1, .period = 500},
        {sbi_fill_infinities, .low = -4, .high = 1, .period = 500},
    };
    return random_below(random, 3) == 0 ? &ONE_OF(random, unusual) : &ordinary;
}

static sb_tensor *draw_input(sbi_random *random, const sbi_values *values, int ndim,
                             const int64_t *shape) {
    return new_input(random, values, draw_arrangement(random), ndim, shape);
}

/* Compares, and releases the three inputs, of which some may be NULL. */
static bool compare(sbi_random *random, int round, const char *name, sb_tensor *inputs[3],
                    const double *params) {
    const sbi_view *a = &inputs[0]->view, *b = &inputs[inputs[1] != NULL]->view;
    note("%s, round %d: shapes %s and %s, strides %s and %s", name, round, SBI_SHAPE(a),
         SBI_SHAPE(b), sbi_shape_text(a->ndim, a->strides).text,
         sbi_shape_text(b->ndim, b->strides).text);
    const bool valid = check_op(random, name, inputs, params, draw_arrangement(random), 0);
    for (int i = 0; i < 3; i++) {
        sb_tensor_release(inputs[i]);
    }
    return valid;
}

static void sweep_matrices(const char *name, int count, uint32_t seed) {
    static const double scalars[] = {0, 1, -1, 0.3, -2.5e-20, 1e30};
    sbi_random random = sbi_random_seeded(seed);
    const bool has_addend = sbi_op_find(name)->inputs[2] != NULL;
    for (int round = 0; round < count; round++) {
        const sizes s = draw_sizes(&random, round);
        const sbi_values *values = draw_floats(&random);
        sb_tensor *inputs[3] = {draw_input(&random, values, SHAPE(s.m, s.k))};
        inputs[1] = draw_input(&random, values, SHAPE(s.k, s.n));
        inputs[2] = has_addend ? draw_input(&random, values, SHAPE(s.m, s.n)) : NULL;
        double params[2] = {ONE_OF(&random, scalars)};
        params[1] = ONE_OF(&random, scalars);
        compare(&random, round, name, inputs, params);
    }
}

/* An operand with some of the batch's axes, some of size 1; or a vector of length `depth`. */
static sb_tensor *draw_batch(sbi_random *random, const int64_t batch[3], int64_t rows,
                             int64_t columns, int64_t depth) {
    int64_t shape[5] = {0, 0, 0, rows, columns};
    for (int axis = 0; axis < 3; axis++) {
        shape[axis] = random_below(random, 4) == 0 ? 1 : batch[axis];
    }
    const int ndim = 1 + (int)random_below(random, 5);
    return draw_input(random, &ordinary, ndim, ndim == 1 ? &depth : shape + 5 - ndim);
}

static void sweep_batches(int count) {
    sbi_random random = sbi_random_seeded(4);
    for (int round = 0; round < count; round++) {
        int64_t batch[3];
        for (int axis = 0; axis < 3; axis++) {
            batch[axis] = random_below(&random, 50) == 0 ? 0 : 1 + random_below(&random, 4);
        }
        sizes s;
        do {
            s = draw_sizes(&random, 0);
        } while (s.m * s.k + s.k * s.n + s.m * s.n > 5000);
        if (round % 16 == 15) {
            s = (sizes){31 + round % 3, 257, 17 + round % 50};
            batch[0] = batch[1] = batch[2] = 3;
        }
        const bool packed = round % 5 == 0;
        sb_tensor *inputs[3] = {draw_batch(&random, batch, s.m, s.k, s.k)};
        inputs[1] = packed ? draw_input(&random, &ordinary, SHAPE(s.k, s.n))
                           : draw_batch(&random, batch, s.k, s.n, s.k);
        compare(&random, round, packed ? "matmul_packed" : "matmul", inputs, NULL);
    }
}

/* Magnitudes from where float64 sums are exact to where int64 ones overflow. */
static sbi_values draw_fixed(sbi_random *random, bool encoded, bool huge) {
    const double bits =
        (double)(huge ? 1 + random_below(random, 62) : 16 + random_below(random, 17));
    if (encoded) {
        return (sbi_values){sbi_fill_wide_integers, bits < 32 ? SB_INT32 : SB_INT64,
                            .low = bits - 1, .high = bits};
    }
    return (sbi_values){sbi_fill_floats, random_below(random, 2) ? SB_FLOAT32 : SB_FLOAT64,
                        .low = bits - 24, .high = bits - 17};
}

static void sweep_fixed(int count) {
    sbi_random random = sbi_random_seeded(5);
    int refused = 0;
    for (int round = 0; round < count; round++) {
        const sizes s = draw_sizes(&random, round);
        const int64_t flags = random_below(&random, 32);
        const bool encoded = flags & 1, huge = (flags & 6) == 6;
        const double params[3] = {(flags & 8) != 0, (flags & 18) == 18, encoded};
        sbi_values values = draw_fixed(&random, encoded, huge);
        sb_tensor *inputs[3] = {draw_input(&random, &values, SHAPE(s.m, s.k))};
        values = draw_fixed(&random, encoded, huge);
        inputs[1] = draw_input(&random, &values, SHAPE(s.k, s.n));
        refused += !compare(&random, round, "fixed_matmul", inputs, params);

        values = (sbi_values){sbi_fill_wide_integers, SB_INT64, .low = 0, .high = 63};
        sb_tensor *x[3] = {draw_input(&random, &values, SHAPE(2, s.m % 20, s.n % 70))};
        compare(&random, round, "fixed_decode", x, NULL);
    }
    CHECK(refused > 0 && refused < count / 2, "%d of %d products overflowed", refused, count);
}

/* Rows [first, first + count) of `a`, multiplied alone, equal those rows of the whole product. */
static void check_rows(sb_context *context, const sb_tensor *a, const sb_tensor *b,
                       const sb_tensor *whole, int64_t first, int64_t count) {
    const int64_t k = sb_tensor_shape(a)[1], n = sb_tensor_shape(b)[1];
    sb_tensor *rows;
    OK(sb_tensor_view(&rows, a, SHAPE(count, k), NULL, first * k));
    const oracle_array expected = {
        SB_FLOAT32, 2, {count, n}, count * n, (float *)sb_tensor_data(whole) + first * n};
    check_product(context, rows, b, &expected);
    sb_tensor_release(rows);
}

static void check_batch_invariance(arrangement how) {
    const int64_t m = 41, k = 777, n = is_brief() ? 19 : 150;
    sbi_random random = sbi_random_seeded(6);
    sb_tensor *a = new_input(&random, &ordinary, PLAIN, SHAPE(m, k));
    sb_tensor *b = new_input(&random, &ordinary, how, SHAPE(k, n)), *whole = NULL;
    OK(sb_matmul(NULL, &whole, a, b));
    sb_context *context = new_context(1);
    for (int path = 0; select_path(context, path); path++) {
        for (int64_t first = 0, count = 1; first + count <= m; first += count++) {
            note("%" PRId64 " rows alone, from row %" PRId64, count, first);
            check_rows(context, a, b, whole, first, count);
            check_rows(context, a, b, whole, first + count - 1, 1);
        }
    }
    sb_context_destroy(context);
    sb_tensor_release(a);
    sb_tensor_release(b);
    sb_tensor_release(whole);
}

int main(void) {
    sweep_matrices("matmul", rounds(1024), 1);
    sweep_matrices("matmul_packed", rounds(256), 2);
    sweep_matrices("gemm", rounds(256), 3);
    sweep_batches(rounds(256));
    sweep_fixed(rounds(512));
    check_batch_invariance(PLAIN);
    check_batch_invariance(TRANSPOSED);
    return 0;
}
