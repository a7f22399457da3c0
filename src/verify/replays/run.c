#include "verify/replays/run.h"

#include "ops/ranges.h"

void sbi_run_note(sbi_run *run, sb_status status) {
    if (run->status == SB_OK) {
        run->status = status;
    }
}

sb_tensor *sbi_run_hold(sbi_run *run, sb_tensor *tensor) {
    SBI_DO(run, sbi_bytes_append(&run->temporaries, &tensor, sizeof(void *)));
    if (run->status != SB_OK) {
        sb_tensor_release(tensor);
        return NULL;
    }
    return tensor;
}

sb_tensor *sbi_run_real(sbi_run *run, float value) {
    SBI_MAKE(run, scalar, sb_scalar, value);
    return scalar;
}

sb_tensor *sbi_run_integer(sbi_run *run, int64_t value) {
    SBI_MAKE(run, scalar, sbi_integer, value);
    return scalar;
}

sb_tensor *sbi_run_unary(sbi_run *run, sb_unary *op, const sb_tensor *x) {
    SBI_MAKE(run, result, op, x);
    return result;
}

sb_tensor *sbi_run_binary(sbi_run *run, const sb_tensor *a, sb_binary *op, const sb_tensor *b) {
    SBI_MAKE(run, result, op, a, b);
    return result;
}

sb_tensor *sbi_run_draw(sbi_run *run, int64_t rows, int64_t columns, int64_t limit) {
    const int64_t shape[2] = {rows, columns};
    SBI_MAKE(run, drawn, sb_random_integers, &run->generator, 2, shape, 0, limit);
    return drawn;
}

sb_tensor *sbi_run_range(sbi_run *run, int64_t count) {
    SBI_MAKE(run, range, sbi_integer_range, count, 0, 1);
    return range;
}

sb_tensor *sbi_run_layer(sbi_run *run, int layer, const sb_tensor *x, const sb_tensor *edge_index) {
    const sb_forward_options options = {.size = sizeof options,
                                        .training = true,
                                        .generator = &run->generator,
                                        .edge_index = edge_index};
    SBI_MAKE(run, result, sb_layer_forward, run->layers[layer], x, &options);
    return result;
}

void sbi_run_keep(sbi_run *run, int slot, sb_tensor *tensor) {
    sb_tensor_retain(tensor);
    sb_tensor_release(run->data[slot]);
    run->data[slot] = tensor;
}

void sbi_run_descend(sbi_run *run, const sb_tensor *loss) {
    sb_optimizer_zero_grad(run->optimizer);
    SBI_DO(run, sb_backward(run->context, loss, NULL));
    SBI_DO(run, sb_clip_grad_norm(run->context, NULL, run->parameters, 1, NULL));
    SBI_DO(run, sb_optimizer_step(run->context, run->optimizer));
}

void sbi_run_end_step(sbi_run *run) {
    sb_tensor **tensors = (sb_tensor **)run->temporaries.data;
    for (size_t i = 0; i < run->temporaries.size / sizeof(void *); i++) {
        sb_tensor_release(tensors[i]);
    }
    run->temporaries.size = 0;
}

void sbi_run_end(sbi_run *run) {
    sbi_run_end_step(run);
    sbi_bytes_free(&run->temporaries);
    sb_optimizer_destroy(run->optimizer);
    sb_state_destroy(run->parameters);
    for (int i = 0; i < SBI_RUN_LAYERS; i++) {
        sb_layer_destroy(run->layers[i]);
    }
    for (int i = 0; i < SBI_RUN_DATA; i++) {
        sb_tensor_release(run->data[i]);
    }
}
