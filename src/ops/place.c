#include "ops/place.h"

#include "ops/rule.h"
#include "samebits/shape.h"
#include "tensor/transfer.h"

bool sbi_is_visitor(const sbi_call *call, const sb_tensor *x) {
    return x && x->device->is_host && !call->exec.device->is_host && sbi_tensor_is_wrapped(x);
}

/* The backward pass takes a gradient to its tensor's device. */
static sb_status place(sb_context *context, sb_tensor **out, const sb_tensor *x,
                       bool visitors_only) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (visitors_only ? !sbi_is_visitor(&call, x) : x->device == call.exec.device) {
        *out = sb_tensor_retain((sb_tensor *)x);
        return SB_OK;
    }
    sbi_node *node;
    SBI_TRY(sbi_node_create(&call, &node,
                            &(sbi_record){"to_device", sbi_pass_gradient, SBI_INPUTS(x)}));
    return sbi_node_attach(node, out, sbi_tensor_mirror(&call, out, x, true));
}

sb_status sb_to_device(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(x);
    return place(context, out, x, false);
}

sb_status sbi_bring(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    return place(context, out, x, true);
}
