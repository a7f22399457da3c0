/* One run of a model. */
#include <string.h>

#include "base/memory.h"
#include "base/options.h"
#include "graph/feeds.h"
#include "samebits/shape.h"
#include "tensor/tape.h"

/* What a run allocates, in one block that starts with the activation's slots. */
typedef struct workspace {
    sbi_activation activation;
    sbi_ids wanted;
    bool *needed;
} workspace;

static sb_status open_workspace(workspace *w, size_t output_count) {
    sbi_activation *a = &w->activation;
    const uint64_t values = (uint64_t)a->plan->value_count,
                   words = (uint64_t)a->plan->random_count + output_count,
                   bytes = values * (sizeof(void *) + sizeof(bool)) + words * sizeof(uint32_t);
    if (output_count > INT32_MAX) {
        return SBI_FAIL(SB_ERROR_VALUE, "output_count is %zu, which is too many", output_count);
    }
    a->slots = sbi_alloc(bytes);
    if (!a->slots) {
        return SB_ERROR_MEMORY;
    }
    memset(a->slots, 0, (size_t)bytes);
    a->draws = (uint32_t *)(a->slots + values);
    w->wanted = (sbi_ids){(int)output_count, (int *)(a->draws + a->plan->random_count)};
    w->needed = (bool *)(a->draws + words);
    return SB_OK;
}

static sb_status choose_outputs(workspace *w, const sb_onnx_model *model) {
    const char *const *names = w->activation.options->output_names;
    const sbi_plan_graph *graph = &model->plan.main;
    if (!names) {
        w->wanted = graph->outputs;
        w->needed = NULL;
        return SB_OK;
    }
    for (int i = 0; i < w->wanted.count; i++) {
        SBI_TRY(sbi_find_output(model, names[i], &w->wanted.at[i]));
    }
    sbi_ids_mark(w->wanted, w->needed);
    for (int i = graph->step_count - 1; i >= 0; i--) {
        if (sbi_ids_any(graph->steps[i].outputs, w->needed)) {
            sbi_ids_mark(graph->steps[i].inputs, w->needed);
        }
    }
    return SB_OK;
}

static sb_status compute(workspace *w, sb_tensor **outputs, const sb_onnx_model *model,
                         const sb_onnx_feed *feeds, size_t feed_count) {
    sbi_activation *a = &w->activation;
    SBI_TRY(choose_outputs(w, model));
    SBI_TRY(sbi_take_feeds(a, model, feeds, feed_count));
    SBI_TRY(sbi_run_graph(a, &model->plan.main, w->needed));
    for (int i = 0; i < w->wanted.count; i++) {
        SBI_TRY(sbi_value_on_device(a, w->wanted.at[i], &outputs[i]));
    }
    return SB_OK;
}

/* An output must share no memory with a feed, a constant or another output. */
static sb_status detach_output(sb_context *context, sb_tensor **output) {
    sb_tensor *shared = *output;
    if (sbi_tensor_is_exclusive(shared)) {
        return SB_OK;
    }
    *output = NULL;
    const sb_status status = sb_copy(context, output, shared);
    sb_tensor_release(shared);
    return status;
}

static sb_status run_placed(workspace *w, sb_tensor **outputs, const sb_onnx_model *model,
                            const sb_onnx_feed *feeds, size_t feed_count) {
    const sbi_activation *a = &w->activation;
    sb_status status = compute(w, outputs, model, feeds, feed_count);
    for (int value = 0; value < a->plan->value_count; value++) {
        if (a->slots[value]) {
            sb_tensor_release(a->slots[value]);
        }
    }
    for (int i = 0; i < w->wanted.count && status == SB_OK; i++) {
        status = detach_output(a->context, &outputs[i]);
    }
    for (int i = 0; i < w->wanted.count && status != SB_OK; i++) {
        sb_tensor_release(outputs[i]);
        outputs[i] = NULL;
    }
    return status;
}

static sb_status check_settings(const sb_onnx_model *model, const sbi_call *call,
                                const sb_onnx_run_options *options) {
    if (options->trace && !model->node_by_node) {
        return SBI_FAIL(SB_ERROR_VALUE, "a trace needs a model that was loaded with node_by_node");
    }
    if (call->exec.isa != model->isa && !model->node_by_node) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the model was loaded for %s, but the context runs %s; load it again",
                        sb_isa_name(model->isa), sb_isa_name(call->exec.isa));
    }
    return SB_OK;
}

sb_status sb_onnx_run(sb_context *context, sb_tensor **outputs, const sb_onnx_model *model,
                      const sb_onnx_feed *feeds, size_t feed_count,
                      const sb_onnx_run_options *given) {
    SBI_REQUIRE(model);
    sb_onnx_run_options options = {sizeof options};
    SBI_TRY(sbi_options_read(&options, sizeof options,
                             SBI_SIZE_THROUGH(sb_onnx_run_options, trace_state), given));
    const size_t count = options.output_names ? options.output_count : sb_onnx_output_count(model);
    for (size_t i = 0; i < count; i++) {
        SBI_REQUIRE(outputs);
        outputs[i] = NULL;
    }
    if (feed_count > 0) {
        SBI_REQUIRE(feeds);
    }
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    SBI_TRY(check_settings(model, &call, &options));
    const sbi_place place = {model->device,
                             call.exec.device == model->device ? call.exec.stream : NULL};
    workspace w = {{call.context, &model->plan, place, .options = &options}};
    SBI_TRY(open_workspace(&w, count));
    const sbi_place outer = sbi_place_set(place);
    const sbi_tape_mode mode = sbi_tape_set_mode(SBI_TAPE_OFF);
    const sb_status status = run_placed(&w, outputs, model, feeds, feed_count);
    sbi_tape_set_mode(mode);
    sbi_place_set(outer);
    sbi_free(w.activation.slots);
    return status;
}
