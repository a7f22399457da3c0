#include "formats/onnx/tensors.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "formats/onnx_types.h"
#include "formats/shown.h"

#define MOST_ELEMENTS ((int64_t)1 << 48)
#define LAST_NODES 64

static sb_status check_axes(size_t ndim) {
    return ndim <= SB_MAX_DIMS ? SB_OK
                               : SBI_FAIL(SB_ERROR_FORMAT, "it has %zu axes, but the limit is %d",
                                          ndim, SB_MAX_DIMS);
}

static sb_status check_size(int ndim, const int64_t *shape, int64_t least) {
    int64_t span = 1;
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < least || __builtin_mul_overflow(span, sbi_max(shape[axis], 1), &span) ||
            span > MOST_ELEMENTS) {
            return SBI_FAIL(SB_ERROR_FORMAT, "its shape, %s, is negative or over 2^48 elements",
                            sbi_shape_text(ndim, shape).text);
        }
    }
    return SB_OK;
}

static uint64_t bytes_of(const sbi_view *layout) {
    return (uint64_t)sbi_view_count(layout) * sb_dtype_size(layout->dtype);
}

static sb_status check_amount(const sbi_view *layout, uint64_t has, uint64_t needs,
                              const char *unit) {
    return has == needs
               ? SB_OK
               : SBI_FAIL(SB_ERROR_FORMAT,
                          "%s of shape %s needs %" PRIu64 " %s, but it has %" PRIu64,
                          sb_dtype_name(layout->dtype), SBI_SHAPE(layout), needs, unit, has);
}

static sb_status allocate(sbi_onnx_reader *reader, sb_tensor **out, const sbi_view *layout) {
    return sbi_tensor_empty(&reader->host, out, layout->dtype, layout->ndim, layout->shape);
}

static sb_status parse_count(const Sbi__Pb__Pair *pair, uint64_t *count) {
    const char *text = sbi_or_empty(pair->value);
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 18 || text[digits]) {
        return SBI_FAIL(SB_ERROR_FORMAT, "its external %s, '%s', is no number of bytes", pair->key,
                        SBI_SHOWN(text));
    }
    for (*count = 0; *text; text++) {
        *count = *count * 10 + (uint64_t)(*text - '0');
    }
    return SB_OK;
}

static sb_status read_external(sbi_onnx_reader *reader, sb_tensor **out,
                               const Sbi__Pb__Tensor *from, const sbi_view *layout) {
    const char *location = "";
    uint64_t offset = 0, length = 0;
    for (size_t i = 0; i < from->n_external; i++) {
        const char *key = sbi_or_empty(from->external[i]->key);
        if (strcmp(key, "location") == 0) {
            location = sbi_or_empty(from->external[i]->value);
        } else if (strcmp(key, "offset") == 0 || strcmp(key, "length") == 0) {
            SBI_TRY(parse_count(from->external[i], key[0] == 'o' ? &offset : &length));
        }
    }
    const uint64_t bytes = bytes_of(layout);
    SBI_TRY(check_amount(layout, length ? length : bytes, bytes, "bytes"));
    sbi_onnx_source source;
    sb_status status = sbi_onnx_external_open(&reader->externals, &source, location, offset, bytes);
    if (status == SB_OK && (status = allocate(reader, out, layout)) == SB_OK) {
        status = sbi_onnx_source_read(&source, sb_tensor_data(*out), bytes);
    }
    sbi_onnx_source_close(&source);
    return status == SB_OK
               ? SB_OK
               : SBI_FAIL(status, "external data '%s': %s", SBI_SHOWN(location), sb_last_error());
}

static sb_status read_raw(sbi_onnx_reader *reader, sb_tensor **out, const Sbi__Pb__Tensor *from,
                          sb_tensor **raw, const sbi_view *layout) {
    const uint64_t bytes = bytes_of(layout);
    SBI_TRY(check_amount(layout, *raw ? (*raw)->bytes : from->raw.len, bytes, "bytes"));
    if (*raw) {
        *out = *raw;
        *raw = NULL;
        void *memory = (*out)->view.memory;
        (*out)->view = *layout;
        (*out)->view.memory = memory;
        return SB_OK;
    }
    SBI_TRY(allocate(reader, out, layout));
    memcpy(sb_tensor_data(*out), from->raw.data, from->raw.len);
    return SB_OK;
}

/* Numbers in one of the typed lists, which may be wider than the elements. */
static sb_status read_listed(sbi_onnx_reader *reader, sb_tensor **out, const Sbi__Pb__Tensor *from,
                             const sbi_view *layout) {
    struct list {
        const void *data;
        size_t count, size;
    } list = {from->int32s, from->n_int32s, 4};
    if (layout->dtype == SB_FLOAT32) {
        list = (struct list){from->float_bits, from->n_float_bits, 4};
    } else if (layout->dtype == SB_FLOAT64) {
        list = (struct list){from->double_bits, from->n_double_bits, 8};
    } else if (layout->dtype == SB_INT64) {
        list = (struct list){from->int64s, from->n_int64s, 8};
    } else if (layout->dtype == SB_UINT32 || layout->dtype == SB_UINT64) {
        list = (struct list){from->uint64s, from->n_uint64s, 8};
    }
    SBI_TRY(check_amount(layout, list.count, (uint64_t)sbi_view_count(layout), "elements"));
    SBI_TRY(allocate(reader, out, layout));
    const size_t size = sb_dtype_size(layout->dtype);
    const size_t low = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? list.size - size : 0;
    char *to = sb_tensor_data(*out);
    for (size_t i = 0; i < list.count; i++) {
        memcpy(to + i * size, (const char *)list.data + i * list.size + low, size);
    }
    return SB_OK;
}

static sb_status read_elements(sbi_onnx_reader *reader, sb_tensor **out,
                               const Sbi__Pb__Tensor *from, sb_tensor **raw, sb_dtype dtype) {
    SBI_TRY(check_axes(from->n_dims));
    sbi_view layout = {.dtype = dtype, .ndim = (int)from->n_dims};
    for (int axis = 0; axis < layout.ndim; axis++) {
        layout.shape[axis] = from->dims[axis];
    }
    SBI_TRY(check_size(layout.ndim, layout.shape, 0));
    sbi_view_set_c_order(&layout);
    const bool is_external = from->location == 1;
    const bool is_raw = is_external || (*raw && (*raw)->bytes > 0) || from->raw.len > 0;
    SBI_TRY(is_external ? read_external(reader, out, from, &layout)
            : is_raw    ? read_raw(reader, out, from, raw, &layout)
                        : read_listed(reader, out, from, &layout));
    reader->tensor_bytes += sizeof **out + bytes_of(&layout);
    uint8_t *data = sb_tensor_data(*out);
    const int64_t count = sbi_view_count(&layout);
    if (is_raw && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
        sbi_reverse_bytes(data, count, sb_dtype_size(dtype));
    }
    for (int64_t i = 0; dtype == SB_BOOL && i < count; i++) {
        data[i] = data[i] != 0;
    }
    return SB_OK;
}

sb_status sbi_onnx_read_tensor(sbi_onnx_reader *reader, sb_tensor **out,
                               const Sbi__Pb__Tensor *from, sb_tensor **raw) {
    sb_dtype dtype;
    if (from->has_segment) {
        sbi_set_error("tensors in segments are not supported");
    }
    if (from->has_segment || sbi_onnx_dtype(from->type, &dtype) != SB_OK) {
        return sbi_onnx_refuse(reader, "tensor", from->name);
    }
    sb_tensor *none = NULL;
    const sb_status status = read_elements(reader, out, from, raw ? raw : &none, dtype);
    return status == SB_OK ? SB_OK
                           : SBI_FAIL(status, "tensor '%s': %s",
                                      SBI_SHOWN(sbi_or_empty(from->name)), sb_last_error());
}

static sb_status read_shape(sbi_onnx_reader *reader, sb_onnx_value *out,
                            const Sbi__Pb__Shape *from) {
    SBI_TRY(check_axes(from->n_dims));
    int64_t *shape;
    const char **symbols;
    SBI_ARENA_NEW(&reader->store->arena, shape, from->n_dims);
    SBI_ARENA_NEW(&reader->store->arena, symbols, from->n_dims);
    for (size_t axis = 0; axis < from->n_dims; axis++) {
        const Sbi__Pb__Dimension *dim = from->dims[axis];
        shape[axis] = dim->has_size && dim->size >= 0 ? dim->size : -1;
        if (shape[axis] < 0 && dim->symbol && dim->symbol[0]) {
            SBI_TRY(sbi_onnx_text(reader->store, &symbols[axis], dim->symbol));
        }
    }
    out->ndim = (int)from->n_dims;
    out->shape = shape;
    out->symbols = symbols;
    return check_size(out->ndim, shape, -1);
}

/* Describes a value that ZipMap makes, among a graph's last nodes, as the matrix behind it. */
static bool describe_zipped(sb_onnx_value *out, const sbi_onnx_graph *graph) {
    const char *name = out->name;
    for (size_t back = 1; back <= graph->node_count && back <= LAST_NODES; back++) {
        const sbi_onnx_node *node = &graph->nodes[graph->node_count - back];
        if (node->input_count != 1 || node->output_count != 1 ||
            strcmp(node->outputs[0], name) != 0) {
            continue;
        }
        if (strcmp(node->op_type, "Identity") == 0) {
            name = node->inputs[0];
            continue;
        }
        out->has_dtype = strcmp(node->op_type, "ZipMap") == 0;
        for (size_t i = 0; i < node->attribute_count && i < 2; i++) {
            if (node->attributes[i].kind == SBI_ONNX_INTS) {
                out->labels = node->attributes[i].ints;
                out->label_count = node->attributes[i].count;
            }
        }
        break;
    }
    return out->has_dtype;
}

sb_status sbi_onnx_read_type(sbi_onnx_reader *reader, sb_onnx_value *out,
                             const Sbi__Pb__Value *from, const sbi_onnx_graph *graph) {
    const char *what = graph ? "output" : "input";
    SBI_TRY(sbi_onnx_check_single(from->n_type, "type", from->name));
    const Sbi__Pb__Type *type = from->n_type ? from->type[0] : NULL;
    out->ndim = -1;
    if (graph && type && type->has_sequence && describe_zipped(out, graph)) {
        return SB_OK;
    }
    const char *other = !type                ? NULL
                        : type->has_sequence ? "sequences"
                        : type->has_map      ? "maps"
                        : type->has_sparse   ? "sparse tensors"
                        : type->has_maybe    ? "optional values"
                                             : NULL;
    if (other) {
        sbi_set_error("%s are not supported", other);
        return sbi_onnx_refuse(reader, what, from->name);
    }
    if (!type || type->n_tensor == 0) {
        return SB_OK;
    }
    const Sbi__Pb__TensorType *tensor = type->tensor[0];
    SBI_TRY(sbi_onnx_check_single(type->n_tensor, "type", from->name));
    SBI_TRY(sbi_onnx_check_single(tensor->n_shape, "shape", from->name));
    out->has_dtype = tensor->type != 0;
    if (out->has_dtype && sbi_onnx_dtype(tensor->type, &out->dtype) != SB_OK) {
        return sbi_onnx_refuse(reader, what, from->name);
    }
    const sb_status status = tensor->n_shape ? read_shape(reader, out, tensor->shape[0]) : SB_OK;
    return status == SB_OK
               ? SB_OK
               : SBI_FAIL(status, "%s '%s': %s", what, SBI_SHOWN(out->name), sb_last_error());
}
