/* An ONNX model, run on feeds of the types and shapes that it declares. Optimising it must change
 * no bit. */
#include "samebits/onnx.h"

#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "fuzz.h"

enum {
    MOST_VALUES = 16,
    SYMBOLS = 8,
    ROUNDS = 4
};

/* Zeros, ones and twos serve as indices and sizes too. */
static void fill(sb_tensor *tensor, bool is_odd) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, -0.0f, 1e-44f, 3e38f, -1e19f, 4e9f};
    const sb_dtype dtype = sb_tensor_dtype(tensor);
    for (int64_t i = 0; i < sb_tensor_count(tensor) && i < 64; i++) {
        char *element = (char *)sb_tensor_data(tensor) + (size_t)i * sb_dtype_size(dtype);
        const bool strays = is_odd && dtype != SB_BOOL && fuzz_below(2);
        if (dtype == SB_FLOAT32) {
            *(float *)element = strays ? odd[fuzz_below(SBI_COUNT(odd))] : (float)(i * 5 % 13) / 3;
        } else {
            const int64_t value = strays ? fuzz_odd_integer() : (i + 1) % (3 - (dtype == SB_BOOL));
            memcpy(element, &value, sb_dtype_size(dtype));
        }
    }
}

static sb_status make_feed(sb_context *context, sb_tensor **out, const sb_onnx_value *value,
                           const int64_t *sizes) {
    int64_t shape[SB_MAX_DIMS] = {2};
    REQUIRE(value->ndim <= SB_MAX_DIMS);
    for (int i = 0; i < value->ndim; i++) {
        const char *symbol = value->symbols[i] ? value->symbols[i] : "2";
        shape[i] = value->shape[i] < 0 ? sizes[(unsigned char)*symbol % SYMBOLS] : value->shape[i];
    }
    return sb_tensor_create(context, out, value->dtype, value->ndim < 0 ? 1 : value->ndim, shape,
                            NULL);
}

/* In a plain run the symbol "3" is of size 3. In an odd one it may be anything. False if refused.
 */
static bool run(sb_context *context, const sb_onnx_model *model, bool is_odd,
                char (*digests)[SB_DIGEST_SIZE]) {
    int64_t sizes[SYMBOLS];
    for (int i = 0; i < SYMBOLS; i++) {
        sizes[i] = !is_odd || fuzz_below(2) ? i
                   : fuzz_below(2)          ? fuzz_odd_integer() & INT64_MAX
                                            : 0;
    }
    const size_t count = sb_onnx_input_count(model);
    sb_tensor *inputs[MOST_VALUES] = {0}, *outputs[MOST_VALUES] = {0};
    sb_onnx_feed feeds[MOST_VALUES];
    bool ran = count <= MOST_VALUES && sb_onnx_output_count(model) <= MOST_VALUES;
    for (size_t i = 0; ran && i < count; i++) {
        ran = make_feed(context, &inputs[i], sb_onnx_input(model, i), sizes) == SB_OK;
        feeds[i] = (sb_onnx_feed){sb_onnx_input(model, i)->name, inputs[i]};
        if (ran) {
            fill(inputs[i], is_odd && fuzz_below(2));
        }
    }
    ran = ran && sb_onnx_run(context, outputs, model, feeds, count, NULL) == SB_OK;
    for (size_t i = 0; i < MOST_VALUES; i++) {
        ran = ran && (!outputs[i] || sb_digest(context, outputs[i], digests[i]) == SB_OK);
        sb_tensor_release(inputs[i]);
        sb_tensor_release(outputs[i]);
    }
    return ran;
}

/* The model's bytes choose its feeds, so that a finding repeats. */
static void compare(sb_context *context, sb_onnx_model *const *models, unsigned seed) {
    for (unsigned round = 0; round < ROUNDS; round++) {
        char digests[2][MOST_VALUES][SB_DIGEST_SIZE] = {0};
        int runs = 0;
        for (int i = 0; i < 2 && runs == i; i++) {
            fuzz_seed(seed + round);
            runs += run(context, models[i], round > 0, digests[i]);
        }
        REQUIRE(runs < 2 || memcmp(digests[0], digests[1], sizeof digests[0]) == 0);
    }
}

void fuzz_onnx(sb_context *context, const char *data, size_t size) {
    sb_onnx_model *models[2] = {0};
    const sb_onnx_options optimised = {sizeof optimised, "models/onnx"},
                          plain = {sizeof plain, "models/onnx", true, true};
    if (sb_onnx_load_bytes(context, &models[0], data, size, &optimised) == SB_OK &&
        sb_onnx_load_bytes(context, &models[1], data, size, &plain) == SB_OK) {
        compare(context, models,
                (unsigned)strtoul(sb_onnx_file(models[1], 0)->digest + 57, NULL, 16));
    }
    sb_onnx_destroy(models[0]);
    sb_onnx_destroy(models[1]);
}
