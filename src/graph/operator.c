#include "graph/operator.h"

#include <inttypes.h>
#include <string.h>

#include "cpu/cpu.h"
#include "formats/shown.h"
#include "samebits/arithmetic.h"
#include "tensor/tensor.h"

const sbi_onnx_attribute *sbi_attribute(const sbi_onnx_node *node, const char *name) {
    for (size_t i = 0; i < node->attribute_count; i++) {
        if (strcmp(node->attributes[i].name, name) == 0) {
            return &node->attributes[i];
        }
    }
    return NULL;
}

int64_t sbi_attribute_int(const sbi_onnx_node *node, const char *name, int64_t otherwise) {
    const sbi_onnx_attribute *found = sbi_attribute(node, name);
    return found && found->kind == SBI_ONNX_INT ? found->i : otherwise;
}

float sbi_attribute_float(const sbi_onnx_node *node, const char *name, float otherwise) {
    const sbi_onnx_attribute *found = sbi_attribute(node, name);
    return found && found->kind == SBI_ONNX_FLOAT ? found->f : otherwise;
}

const char *sbi_attribute_string(const sbi_onnx_node *node, const char *name,
                                 const char *otherwise) {
    const sbi_onnx_attribute *found = sbi_attribute(node, name);
    return found && found->kind == SBI_ONNX_STRING ? found->s : otherwise;
}

sb_status sbi_attribute_ints(const sbi_onnx_node *node, const char *name, sbi_ints *ints) {
    const sbi_onnx_attribute *found = sbi_attribute(node, name);
    ints->given = found && found->kind == SBI_ONNX_INTS;
    ints->count = 0;
    if (!ints->given) {
        return SB_OK;
    }
    if (found->count > (size_t)SBI_INTS_ROOM) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s has %zu numbers, but the limit is %d", name,
                        found->count, SBI_INTS_ROOM);
    }
    for (; (size_t)ints->count < found->count; ints->count++) {
        ints->at[ints->count] = found->ints[ints->count];
    }
    return SB_OK;
}

bool sbi_node_wants(const sbi_node_run *run, size_t output) {
    return output < run->output_count && run->node->outputs[output][0];
}

/* Reads a tensor on any device as `dtype`. */
static sb_status read_as(const sbi_node_run *run, const sb_tensor *x, sb_dtype dtype,
                         void *values) {
    const size_t bytes = (size_t)sbi_view_count(&x->view) * sb_dtype_size(dtype);
    if (bytes == 0) {
        return SB_OK;
    }
    if (x->view.dtype == dtype && x->device->is_host && sbi_view_is_c_order(&x->view)) {
        memcpy(values, sbi_view_address(&x->view), bytes);
        return SB_OK;
    }
    sb_context *context = run->context;
    const sbi_place outer = sbi_place_set(x->device->is_host ? (sbi_place){x->device} : run->place);
    sb_tensor *cast = NULL;
    sb_status status = sb_cast(context, &cast, x, dtype);
    if (status == SB_OK) {
        status = sb_tensor_read(context, cast, values, bytes);
    }
    sb_tensor_release(cast);
    sbi_place_set(outer);
    return status;
}

/* The count is 0 for an input that is left out. */
static sb_status read_input(const sbi_node_run *run, size_t input, sb_dtype dtype, void *values,
                            int least, int most, int *count) {
    const sb_tensor *x = input < run->input_count ? run->inputs[input] : NULL;
    *count = 0;
    if (!x) {
        return SB_OK;
    }
    if (dtype == SB_INT64 && sbi_dtype_is_float(x->view.dtype)) {
        return SBI_FAIL(SB_ERROR_TYPE, "input %zu is %s, but must hold integers", input,
                        sb_dtype_name(x->view.dtype));
    }
    const int64_t size = sbi_view_count(&x->view);
    if (size < least || size > most) {
        return SBI_FAIL(SB_ERROR_VALUE, "input %zu has shape %s, but must have %s %d element%s",
                        input, SBI_SHAPE(&x->view), least == most ? "exactly" : "at most", most,
                        most == 1 ? "" : "s");
    }
    *count = (int)size;
    return read_as(run, x, dtype, values);
}

sb_status sbi_node_ints(const sbi_node_run *run, size_t input, sbi_ints *ints) {
    ints->given = input < run->input_count && run->inputs[input];
    return read_input(run, input, SB_INT64, ints->at, 0, SBI_INTS_ROOM, &ints->count);
}

sb_status sbi_node_int(const sbi_node_run *run, size_t input, int64_t *value) {
    int count;
    return read_input(run, input, SB_INT64, value, 1, 1, &count);
}

sb_status sbi_node_float(const sbi_node_run *run, size_t input, float *value) {
    int count;
    return read_input(run, input, SB_FLOAT32, value, 1, 1, &count);
}

sb_status sbi_node_floats(const sbi_node_run *run, size_t input, float *values, int room,
                          int *count) {
    return read_input(run, input, SB_FLOAT32, values, 0, room, count);
}

sb_status sbi_node_host_tensor(const sbi_node_run *run, sb_tensor **out, sb_dtype dtype, int ndim,
                               const int64_t *shape, const void *data) {
    const sbi_place outer = sbi_place_set((sbi_place){sbi_cpu_device(), NULL});
    const sb_status status = sb_tensor_create(run->context, out, dtype, ndim, shape, data);
    sbi_place_set(outer);
    return status;
}

sb_status sbi_node_axis(int64_t given, int ndim, int *axis) {
    if (given < -ndim || given >= ndim) {
        return SBI_FAIL(SB_ERROR_VALUE, "axis is %" PRId64 ", but there are %d axes", given, ndim);
    }
    *axis = (int)(given < 0 ? given + ndim : given);
    return SB_OK;
}

sb_status sbi_name_node(sb_status status, const sbi_onnx_node *node) {
    if (status == SB_OK) {
        return SB_OK;
    }
    const bool by_output = !*node->name && node->output_count > 0;
    const char *name = by_output ? node->outputs[0] : node->name;
    return SBI_FAIL(status, "%s node %s'%s': %s", node->op_type, by_output ? "of " : "",
                    SBI_SHOWN(name), sb_last_error());
}
