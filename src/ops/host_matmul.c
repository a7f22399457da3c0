#include "ops/host_matmul.h"

#include "base/error.h"
#include "cpu/cpu.h"
#include "ops/place.h"

/* Below these, a product is over before its copies could overlap. */
enum {
    PIPELINE_ROWS = 512,
    PIPELINE_ELEMENTS = 1 << 19
};

static bool is_plain_matrix(const sbi_call *call, const sb_tensor *x) {
    return sbi_is_visitor(call, x) && x->view.dtype == SB_FLOAT32 && x->view.ndim == 2 &&
           sbi_view_count(&x->view) > 0 && sbi_view_is_c_order(&x->view) &&
           !sbi_tape_tracks(call, x);
}

/* Any other product, an invalid one included, takes the usual route. */
static bool suits_pipeline(const sbi_call *call, const sb_tensor *c, const sb_tensor *a,
                           const sb_tensor *b) {
    if (!is_plain_matrix(call, a) || !is_plain_matrix(call, b)) {
        return false;
    }
    const int64_t m = a->view.shape[0], k = a->view.shape[1], n = b->view.shape[1];
    return k == b->view.shape[0] && m >= PIPELINE_ROWS && k + n >= PIPELINE_ELEMENTS / m &&
           (!c ||
            (is_plain_matrix(call, c) && sbi_view_has_shape(&c->view, 2, (const int64_t[]){m, n}) &&
             !sbi_tensor_overlaps(c, a) && !sbi_tensor_overlaps(c, b)));
}

static void release_tensor(void *tensor) {
    sb_tensor_release(tensor);
}

/* It is wrapped, like the factors, so that a later call on the device brings it there. */
static sb_status new_host_product(const sbi_call *call, sb_tensor **out, const sb_tensor *a,
                                  const sb_tensor *b) {
    const sbi_call host = sbi_call_on(call, sbi_cpu_device());
    const int64_t shape[2] = {a->view.shape[0], b->view.shape[1]};
    sb_tensor *storage;
    SBI_TRY(sbi_tensor_empty(&host, &storage, SB_FLOAT32, 2, shape));
    const sb_status status = sb_tensor_wrap(
        out, SB_FLOAT32, 2, shape, NULL, sbi_view_address(&storage->view), release_tensor, storage);
    if (status != SB_OK) {
        sb_tensor_release(storage);
    }
    return status;
}

static sb_status run_pipeline(const sbi_call *call, sb_tensor **out, const sb_tensor *a,
                              const sb_tensor *b) {
    sb_tensor *c = *out;
    if (c) {
        sbi_tensor_touch(c);
    } else {
        SBI_TRY(new_host_product(call, &c, a, b));
    }
    const sb_status status = call->backend->host_matmul(&call->exec, &c->view, &a->view, &b->view);
    if (status == SB_OK) {
        *out = c;
    } else if (!*out) {
        sb_tensor_release(c);
    }
    return status;
}

sb_status sbi_matmul_from_host(const sbi_call *call, sb_tensor **outputs, sbi_tensors inputs,
                               bool *taken) {
    *taken = suits_pipeline(call, outputs[0], inputs[0], inputs[1]);
    return *taken ? run_pipeline(call, outputs, inputs[0], inputs[1]) : SB_OK;
}
