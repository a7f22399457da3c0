/* No operation hands its back end a tensor of another device. That device is a second CPU, so the
 * mistake shows as a success. */
#include <string.h>

#include "cpu/cpu.h"
#include "support/support.h"
#include "verify/cases.h"

static bool is_small(const sbi_case *spec) {
    for (int i = 0; i < SBI_MAX_INPUTS; i++) {
        int64_t count = 1;
        for (int axis = 0; spec->inputs[i] && axis < spec->inputs[i]->ndim; axis++) {
            count *= spec->inputs[i]->shape[axis];
        }
        if (count > 10000) {
            return false;
        }
    }
    return true;
}

/* A view of the stranger computes nothing, and stays on its device. */
static void check_input(const sbi_case *spec, sb_context *other, sb_tensor **inputs, int index) {
    sb_tensor *own = inputs[index], *outputs[SBI_MAX_OUTPUTS] = {NULL};
    OK(sb_to_device(other, &inputs[index], own));
    double params[SBI_MAX_PARAMS] = {0};
    memcpy(params, spec->params, sizeof spec->params);
    const sb_status status =
        sbi_op_call(sbi_op_find(spec->op), NULL, outputs, (sbi_tensors)inputs, params);
    CHECK(status == SB_OK ? outputs[0]->device == inputs[index]->device
                          : strstr(sb_last_error(), "is on device 'other'") != NULL,
          "%s took input %d from another device", spec->key, index);
    for (int i = 0; i < SBI_MAX_OUTPUTS; i++) {
        sb_tensor_release(outputs[i]);
    }
    sb_tensor_release(inputs[index]);
    inputs[index] = own;
}

int main(void) {
    sbi_device device = *sbi_cpu_device();
    device.name = "other";
    sb_context *other;
    OK(sbi_context_for(&other, &device));
    const sbi_case *spec;
    for (size_t i = 0; (spec = sbi_case_at(i)); i++) {
        sb_tensor *inputs[SBI_MAX_INPUTS] = {NULL};
        if (is_small(spec)) {
            OK(sbi_case_inputs(NULL, spec, inputs));
        }
        for (int index = 0; index < SBI_MAX_INPUTS; index++) {
            if (inputs[index]) {
                check_input(spec, other, inputs, index);
            }
        }
        sbi_case_release(inputs);
    }
    sb_context_destroy(other);
    return 0;
}
