#include "verify/feeds.h"

#include <inttypes.h>

#include "base/memory.h"
#include "formats/io.h"
#include "formats/npy.h"
#include "graph/session.h"
#include "ops/scope.h"
#include "samebits/arithmetic.h"
#include "samebits/shape.h"

/* Under this, a float64 holds every integer. */
#define EXACT_LIMIT (((int64_t)1 << 53) - 1)

const sb_onnx_value *sbi_feeds_declared(const sb_onnx_model *model, const char *name) {
    const sbi_named *found = sbi_names_find(&model->input_names, name);
    return found ? found->value : NULL;
}

/* False for a type of floats. */
static bool integer_range(sb_dtype dtype, int64_t *least, int64_t *most) {
    const char kind = sbi_npy_kind(dtype);
    const int bits = kind == 'b' ? 1 : 8 * (int)sb_dtype_size(dtype) - (kind == 'i');
    *most = bits > 53 ? EXACT_LIMIT : ((int64_t)1 << bits) - 1;
    *least = kind == 'i' ? -*most - (bits <= 53) : 0;
    return kind == 'b' || kind == 'i' || kind == 'u';
}

/* Every conversion here is exact or truncates, so the floating-point mode does not matter. */
static sb_status check_cells(const double *cells, const int64_t shape[2], sb_dtype dtype) {
    int64_t least, most;
    integer_range(dtype, &least, &most);
    for (int64_t i = 0; i < shape[0] * shape[1]; i++) {
        const double cell = cells[i];
        if (!(cell >= (double)least && cell <= (double)most) || (double)(int64_t)cell != cell) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "row %" PRId64 ", column %" PRId64 " is %.17g, but the input is %s, so "
                            "it must be a whole number from %" PRId64 " to %" PRId64,
                            i / shape[1] + 1, i % shape[1] + 1, cell, sb_dtype_name(dtype), least,
                            most);
        }
    }
    return SB_OK;
}

static sb_status check_table(sb_context *context, const sb_tensor *table, sb_dtype dtype) {
    int64_t least, most;
    if (!integer_range(dtype, &least, &most)) {
        return SB_OK;
    }
    const uint64_t bytes = (uint64_t)sb_tensor_count(table) * sizeof(double);
    double *cells = sbi_alloc(bytes);
    sb_status status = cells ? sb_tensor_read(context, table, cells, bytes) : SB_ERROR_MEMORY;
    if (status == SB_OK) {
        status = check_cells(cells, sb_tensor_shape(table), dtype);
    }
    sbi_free(cells);
    return status;
}

/* One row or column is a vector, and one cell a scalar. Past two axes, a row is one item of the
 * first. A table that fits none of those keeps its shape, for the model to refuse. */
static int fitted_shape(int64_t shape[SB_MAX_DIMS], const int64_t table[2],
                        const sb_onnx_value *declared) {
    shape[0] = table[0];
    if (declared->ndim >= 0 && declared->ndim < 2 && (table[0] == 1 || table[1] == 1)) {
        shape[0] = table[0] * table[1];
        return declared->ndim == 0 && shape[0] == 1 ? 0 : 1;
    }
    int64_t left = table[1];
    for (int axis = 1; axis < declared->ndim; axis++) {
        shape[axis] = declared->shape[axis];
        left = shape[axis] > 0 && left % shape[axis] == 0 ? left / shape[axis] : 0;
    }
    if (declared->ndim > 2 && left == 1) {
        return declared->ndim;
    }
    shape[1] = table[1];
    return 2;
}

static sb_status fit_table(sbi_scope *scope, sb_tensor **out, const sb_tensor *table,
                           const sb_onnx_value *declared) {
    SBI_TRY(check_table(scope->context, table, declared->dtype));
    SBI_LET(scope, typed, sb_cast, table, declared->dtype);
    int64_t shape[SB_MAX_DIMS];
    const int ndim = fitted_shape(shape, sb_tensor_shape(table), declared);
    return sb_reshape(scope->context, out, typed, ndim, shape);
}

static sb_status read_file(sbi_scope *scope, sb_tensor **out, const char *path,
                           const sb_onnx_value *declared) {
    bool is_csv;
    SBI_LET(scope, content, sbi_load, &is_csv, path);
    if (is_csv && declared) {
        return sbi_name_file(fit_table(scope, out, content, declared), path);
    }
    *out = sb_tensor_retain(content);
    return SB_OK;
}

sb_status sbi_feeds_open(sb_context *context, sbi_feeds *feeds, const sb_onnx_model *model,
                         const sb_receipt_input *inputs, size_t count) {
    feeds->list = sbi_alloc((uint64_t)count * sizeof *feeds->list);
    if (!feeds->list) {
        return SB_ERROR_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        const sb_receipt_input *input = &inputs[i];
        if (!input->name || (!input->tensor && !input->file)) {
            return SBI_FAIL(SB_ERROR_VALUE, "input %zu must have a name, and a tensor or a file",
                            i);
        }
        sb_tensor *tensor = sb_tensor_retain((sb_tensor *)input->tensor);
        if (!tensor) {
            const sb_onnx_value *declared = sbi_feeds_declared(model, input->name);
            sbi_scope scope = {.context = context};
            SBI_TRY(sbi_scope_end(&scope, read_file(&scope, &tensor, input->file, declared)));
        }
        feeds->list[feeds->count++] = (sb_onnx_feed){input->name, tensor};
    }
    return SB_OK;
}

void sbi_feeds_close(sbi_feeds *feeds) {
    for (size_t i = 0; i < feeds->count; i++) {
        sb_tensor_release((sb_tensor *)feeds->list[i].tensor);
    }
    sbi_free(feeds->list);
    *feeds = (sbi_feeds){0};
}
