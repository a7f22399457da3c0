#include "graph/feeds.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "formats/shown.h"
#include "samebits/shape.h"

typedef struct phrase {
    char text[512];
} phrase;

static void append(phrase *p, const char *before, const char *text) {
    const size_t used = strlen(p->text);
    snprintf(p->text + used, sizeof p->text - used, "%s%s", before, text);
}

static phrase list_names(const sbi_names *names) {
    phrase list = {""};
    for (int i = 0; i < names->count; i++) {
        if (strlen(list.text) + sizeof(sbi_excerpt) + 8 > sizeof list.text) {
            append(&list, ", ", "...");
            break;
        }
        append(&list, i ? ", " : "", SBI_SHOWN(names->entries[i].name));
    }
    append(&list, "", names->count ? "" : "none");
    return list;
}

/* Such as "float32 of shape (batch, 3, ?)". */
static phrase describe(const sb_onnx_value *value) {
    phrase p = {""};
    append(&p, sb_dtype_name(value->dtype), value->ndim < 0 ? "" : " of shape (");
    for (int axis = 0; axis < value->ndim; axis++) {
        char size[24] = "?";
        if (value->shape[axis] >= 0) {
            snprintf(size, sizeof size, "%" PRId64, value->shape[axis]);
        }
        const char *symbol = value->symbols[axis];
        append(&p, axis ? ", " : "", symbol ? SBI_SHOWN(symbol) : size);
    }
    append(&p, value->ndim == 1 ? "," : "", value->ndim < 0 ? "" : ")");
    return p;
}

static sb_status check_feed(const sb_onnx_value *input, const sbi_view *x) {
    bool fits = input->ndim < 0 || input->ndim == x->ndim;
    for (int axis = 0; fits && axis < input->ndim; axis++) {
        fits = input->shape[axis] < 0 || input->shape[axis] == x->shape[axis];
    }
    if (fits && x->dtype == input->dtype) {
        return SB_OK;
    }
    return SBI_FAIL(x->dtype != input->dtype ? SB_ERROR_TYPE : SB_ERROR_VALUE,
                    "input '%s' is %s of shape %s, but the model expects %s",
                    SBI_SHOWN(input->name), sb_dtype_name(x->dtype), SBI_SHAPE(x),
                    describe(input).text);
}

static sb_tensor **slot_of(const sbi_activation *a, const sb_onnx_model *model,
                           const sb_onnx_value *input) {
    return &a->slots[model->plan.main.inputs.at[input - model->file.graph.inputs]];
}

static sb_status take_feed(const sbi_activation *a, const sb_onnx_model *model,
                           const sb_onnx_feed *feed) {
    SBI_REQUIRE(feed->name);
    SBI_REQUIRE(feed->tensor);
    const sbi_named *found = sbi_names_find(&model->input_names, feed->name);
    if (!found) {
        return SBI_FAIL(SB_ERROR_VALUE, "the model has no input '%s'; its inputs are: %s",
                        SBI_SHOWN(feed->name), list_names(&model->input_names).text);
    }
    sb_tensor **slot = slot_of(a, model, found->value);
    if (*slot) {
        return SBI_FAIL(SB_ERROR_VALUE, "input '%s' is given twice", SBI_SHOWN(feed->name));
    }
    SBI_TRY(check_feed(found->value, &feed->tensor->view));
    if (feed->tensor->device != model->device) {
        return sb_to_device(a->context, slot, feed->tensor);
    }
    *slot = sb_tensor_retain((sb_tensor *)feed->tensor);
    return SB_OK;
}

sb_status sbi_take_feeds(const sbi_activation *a, const sb_onnx_model *model,
                         const sb_onnx_feed *feeds, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SBI_TRY(take_feed(a, model, &feeds[i]));
    }
    for (size_t i = 0; i < model->required_count; i++) {
        const sb_onnx_value *input = model->inputs[i];
        if (!*slot_of(a, model, input)) {
            return SBI_FAIL(
                SB_ERROR_VALUE, "input '%s', %s, is missing; the model's inputs are: %s",
                SBI_SHOWN(input->name), describe(input).text, list_names(&model->input_names).text);
        }
    }
    return SB_OK;
}

sb_status sbi_find_output(const sb_onnx_model *model, const char *name, int *value) {
    SBI_REQUIRE(name);
    const sbi_named *found = sbi_names_find(&model->output_names, name);
    if (!found) {
        return SBI_FAIL(SB_ERROR_VALUE, "the model has no output '%s'; its outputs are: %s",
                        SBI_SHOWN(name), list_names(&model->output_names).text);
    }
    const sb_onnx_value *output = found->value;
    *value = model->plan.main.outputs.at[output - model->file.graph.outputs];
    return SB_OK;
}
