/* From a case's description to tensors. */
#include <assert.h>
#include <string.h>

#include "base/error.h"
#include "base/fpmode.h"
#include "base/memory.h"
#include "verify/cases.h"

/* Sets the view's shape, strides and offset, and returns how many elements its storage has. */
static int64_t lay_out(sbi_view *view, const sbi_case_input *input) {
    *view = (sbi_view){.dtype = input->values->dtype, .ndim = input->ndim};
    const int last = input->ndim - 1;
    const bool gaps = input->layout == SBI_STRIDED;
    int64_t span = gaps ? 2 : 1;
    for (int i = last; i >= 0; i--) {
        const bool swapped = input->layout == SBI_TRANSPOSED && last > 0 && i >= last - 1;
        const int axis = swapped ? 2 * last - 1 - i : i;
        view->shape[axis] = input->shape[axis];
        view->strides[axis] = input->layout == SBI_REVERSED ? -span : span;
        span = span * input->shape[axis] + (gaps ? 3 : 0);
    }
    view->offset = input->layout == SBI_REVERSED ? span - 1 : 0;
    return span;
}

static void store(void *storage, int64_t position, size_t size, uint64_t bits) {
    switch (size) {
    case 1: ((uint8_t *)storage)[position] = (uint8_t)bits; break;
    case 2: ((uint16_t *)storage)[position] = (uint16_t)bits; break;
    case 4: ((uint32_t *)storage)[position] = (uint32_t)bits; break;
    default: ((uint64_t *)storage)[position] = bits; break;
    }
}

static void fill(void *storage, const sbi_view *view, const sbi_values *values,
                 sbi_random *random) {
    const size_t size = sb_dtype_size(view->dtype);
    const int64_t count = sbi_view_count(view);
    const int outer = (int)sbi_max(view->ndim - 1, 0);
    const int64_t length = view->ndim > 0 ? view->shape[outer] : 1;
    const sbi_fpmode caller = sbi_fpmode_enter();
    for (int64_t row = 0; row * length < count; row++) {
        const int64_t start = view->offset + sbi_view_locate(view, outer, row);
        for (int64_t i = 0; i < length; i++) {
            store(storage, start + i * view->strides[outer], size,
                  values->fill(values, random, row * length + i));
        }
    }
    sbi_fpmode_leave(caller);
}

static sb_status make_input(sb_context *context, sb_tensor **out, const sbi_case_input *input,
                            sbi_random *random) {
    sbi_view view;
    const int64_t span = lay_out(&view, input);
    const size_t bytes = (size_t)span * sb_dtype_size(view.dtype);
    void *host = sbi_alloc(bytes);
    if (!host) {
        return SB_ERROR_MEMORY;
    }
    memset(host, 0xff, bytes); /* a gap that is read by mistake gives NaN */
    fill(host, &view, input->values, random);
    sb_tensor *storage;
    sb_status status = sb_tensor_create(context, &storage, view.dtype, 1, &span, host);
    sbi_free(host);
    if (status == SB_OK) {
        status = sb_tensor_view(out, storage, view.ndim, view.shape, view.strides, view.offset);
    }
    sb_tensor_release(storage);
    return status;
}

sb_status sbi_case_inputs(sb_context *context, const sbi_case *spec,
                          sb_tensor *inputs[SBI_MAX_INPUTS]) {
    sbi_random random = sbi_random_seeded((uint32_t)spec->seed);
    sb_status status = SB_OK;
    for (int i = 0; i < SBI_MAX_INPUTS; i++) {
        inputs[i] = NULL;
        if (spec->inputs[i] && status == SB_OK) {
            status = make_input(context, &inputs[i], spec->inputs[i], &random);
        }
    }
    if (status != SB_OK) {
        sbi_case_release(inputs);
    }
    return status;
}

void sbi_case_release(sb_tensor *inputs[SBI_MAX_INPUTS]) {
    for (int i = 0; i < SBI_MAX_INPUTS; i++) {
        sb_tensor_release(inputs[i]);
        inputs[i] = NULL;
    }
}

sb_status sbi_case_gradient(sb_context *context, const sbi_case *spec, sb_tensor **out, int ndim,
                            const int64_t *shape) {
    static const sbi_values values = {sbi_fill_floats, SB_FLOAT32, .low = -4, .high = 1};
    sbi_case_input input = {.values = &values, .layout = SBI_C_ORDER, .ndim = ndim};
    assert(ndim <= SBI_CASE_DIMS);
    for (int axis = 0; axis < ndim; axis++) {
        input.shape[axis] = (int32_t)shape[axis];
    }
    sbi_random random = sbi_random_seeded(~(uint32_t)spec->seed);
    return make_input(context, out, &input, &random);
}
