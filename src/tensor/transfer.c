#include "tensor/transfer.h"

#include "base/error.h"
#include "cpu/cpu.h"

static bool is_plain(const sb_tensor *tensor) {
    return tensor->device->is_host && sbi_view_is_c_order(&tensor->view);
}

sb_status sbi_tensor_transfer(const sbi_call *call, const sb_tensor *to, const sb_tensor *from) {
    const sbi_call target = sbi_call_on(call, to->device), source = sbi_call_on(call, from->device);
    const sbi_view *view = &to->view;
    const int64_t count = sbi_view_count(view);
    if (count == 0) {
        return SB_OK;
    }
    if (to->device == from->device) {
        return target.backend->copy(&target.exec, view, &from->view);
    }
    if (is_plain(to)) {
        return source.backend->read(&source.exec, &from->view, 0, count, sbi_view_address(view));
    }
    if (is_plain(from) && sbi_view_is_c_order(view)) {
        return target.backend->write(&target.exec, view, sbi_view_address(&from->view));
    }
    const sbi_call host = sbi_call_on(call, sbi_cpu_device());
    sb_tensor *between;
    SBI_TRY(sbi_tensor_empty(is_plain(from) ? &target : &host, &between, view->dtype, view->ndim,
                             view->shape));
    sb_status status = sbi_tensor_transfer(call, between, from);
    if (status == SB_OK) {
        status = sbi_tensor_transfer(call, to, between);
    }
    sb_tensor_release(between);
    return status;
}

sb_status sbi_tensor_mirror(const sbi_call *call, sb_tensor **out, const sb_tensor *x,
                            bool filled) {
    sbi_view view = x->view;
    const int64_t count = sbi_view_count(&view);
    int64_t low = 0, high = 0;
    const bool keeps = x->device->is_host && count > 0 && sbi_view_extent(&view, &low, &high) &&
                       high - low < 2 * count + 4096;
    const int64_t span = high - low + 1;
    sb_tensor *storage;
    SBI_TRY(sbi_tensor_empty(call, &storage, view.dtype, keeps ? 1 : view.ndim,
                             keeps ? &span : view.shape));
    sb_status status = SB_OK;
    if (filled && keeps) {
        view.offset += low;
        status = call->backend->write(&call->exec, &storage->view, sbi_view_address(&view));
    } else if (filled) {
        status = sbi_tensor_transfer(call, storage, x);
    }
    view.offset = -low;
    if (status == SB_OK) {
        status = sbi_tensor_alias(out, storage, keeps ? &view : &storage->view);
    }
    sb_tensor_release(storage);
    return status;
}
