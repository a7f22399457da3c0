#include "ops/rule.h"

sb_status sbi_pass_gradient(sbi_backward *step) {
    step->grads[0] = sb_tensor_retain(step->grad);
    return SB_OK;
}
