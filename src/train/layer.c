/* What all layers share: making, naming and replacing their tensors, and running them. */
#include "train/layer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/options.h"
#include "ops/random.h"
#include "samebits/autograd.h"
#include "tensor/tensor.h"

sb_status sbi_layer_check_size(const sbi_layer_settings *settings, const char *name, int64_t size,
                               int64_t least) {
    if (size < least || size > INT32_MAX) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: %s is %" PRId64 ", but must be from %" PRId64 " to 2^31 - 1",
                        settings->kind->name, name, size, least);
    }
    return SB_OK;
}

static sb_status fill(sb_context *context, sb_tensor **out, sb_generator *generator,
                      const sbi_slot *slot) {
    if (slot->fill == SBI_SLOT_NORMAL) {
        return sb_random_normal(context, out, generator, slot->ndim, slot->shape, 0, 1);
    }
    if (slot->fill == SBI_SLOT_UNIFORM || slot->fill == SBI_SLOT_XAVIER) {
        sbi_draw_args args = {SBI_DRAW_UNIFORM, .a = -1, .b = 1,
                              .spread = slot->fill == SBI_SLOT_XAVIER ? 6 : 1, .fan = slot->fan};
        return sbi_draw(context, out, generator, slot->ndim, slot->shape, &args);
    }
    const sb_dtype dtype = slot->fill == SBI_SLOT_COUNTER ? SB_INT64 : SB_FLOAT32;
    SBI_TRY(sb_tensor_create(context, out, dtype, slot->ndim, slot->shape, NULL));
    return slot->fill == SBI_SLOT_ONES ? sb_init_constant(context, *out, 1) : SB_OK;
}

static sb_status make_tensors(sbi_scope *scope, sb_layer *layer, sb_generator *generator) {
    const sbi_layer_kind *kind = layer->settings.kind;
    SBI_TRY(kind->plan(&layer->settings, &layer->plan));
    for (int i = 0; i < layer->plan.count; i++) {
        const sbi_slot *slot = &layer->plan.slots[i];
        if (slot->fill != SBI_SLOT_ABSENT) {
            SBI_TRY(fill(scope->context, &layer->tensors[i], generator, slot));
            SBI_TRY(slot->is_buffer ? SB_OK : sb_tensor_set_requires_grad(layer->tensors[i], true));
        }
    }
    return kind->finish ? kind->finish(scope, &layer->settings, layer->tensors) : SB_OK;
}

sb_status sbi_layer_create(sb_context *context, sb_layer **out, sb_generator *generator,
                           const sbi_layer_settings *settings) {
    SBI_REQUIRE(out);
    *out = NULL;
    sb_layer *layer = sbi_alloc(sizeof *layer);
    if (!layer) {
        return SB_ERROR_MEMORY;
    }
    *layer = (sb_layer){*settings};
    sb_generator advanced = generator ? *generator : (sb_generator){0};
    sbi_scope scope = {.context = context};
    const sb_status status =
        sbi_scope_end(&scope, make_tensors(&scope, layer, generator ? &advanced : NULL));
    if (status != SB_OK) {
        sb_layer_destroy(layer);
        return status;
    }
    if (generator) {
        *generator = advanced;
    }
    *out = layer;
    return SB_OK;
}

void sb_layer_destroy(sb_layer *layer) {
    for (int i = 0; layer && i < layer->plan.count; i++) {
        sb_tensor_release(layer->tensors[i]);
    }
    sbi_free(layer);
}

sb_status sbi_layer_run(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        sbi_layer_pass pass) {
    const sbi_layer_kind *kind = pass.settings->kind;
    SBI_REQUIRE(out);
    SBI_REQUIRE(x);
    if (*out) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: *out must be NULL, as a layer allocates its result",
                        kind->name);
    }
    sb_generator *generator = pass.options.generator;
    sb_generator advanced = generator ? *generator : (sb_generator){0};
    pass.options.generator = generator ? &advanced : NULL;
    sbi_scope scope = {.context = context};
    SBI_TRY(sbi_scope_end(&scope, kind->forward(&scope, out, x, &pass)));
    if (generator && generator->stream != advanced.stream) {
        *generator = advanced;
    }
    return SB_OK;
}

sb_status sb_layer_forward(sb_context *context, sb_tensor **out, const sb_layer *layer,
                           const sb_tensor *x, const sb_forward_options *options) {
    SBI_REQUIRE(layer);
    sbi_layer_pass pass = {&layer->settings, layer->tensors};
    SBI_TRY(sbi_options_read(&pass.options, sizeof pass.options,
                             SBI_SIZE_THROUGH(sb_forward_options, edge_weight), options));
    return sbi_layer_run(context, out, x, pass);
}

static int find(const sb_layer *layer, const char *name) {
    for (int i = 0; i < layer->plan.count; i++) {
        if (layer->tensors[i] && strcmp(layer->plan.slots[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

sb_tensor *sb_layer_tensor(const sb_layer *layer, const char *name) {
    const int index = layer && name ? find(layer, name) : -1;
    return index < 0 ? NULL : layer->tensors[index];
}

sb_status sb_layer_set_tensor(sb_layer *layer, const char *name, sb_tensor *tensor) {
    SBI_REQUIRE(layer);
    SBI_REQUIRE(name);
    SBI_REQUIRE(tensor);
    const char *kind = layer->settings.kind->name;
    const int index = find(layer, name);
    if (index < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: the layer has no tensor named '%s'", kind, name);
    }
    sb_tensor *old = layer->tensors[index];
    if (tensor->view.dtype != old->view.dtype) {
        return SBI_FAIL(SB_ERROR_TYPE, "%s: tensor is %s, but %s must be %s", kind,
                        sb_dtype_name(tensor->view.dtype), name, sb_dtype_name(old->view.dtype));
    }
    if (!sbi_view_has_shape(&tensor->view, old->view.ndim, old->view.shape)) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: tensor has shape %s, but %s must have shape %s", kind,
                        SBI_SHAPE(&tensor->view), name, SBI_SHAPE(&old->view));
    }
    layer->tensors[index] = sb_tensor_retain(tensor);
    sb_tensor_release(old);
    return SB_OK;
}

enum {
    NAME_ROOM = 32 /* for a slot's own name */
};

/* The first round only looks for clashes, so that one leaves the state as it was. */
static sb_status add_named(const sb_layer *layer, const char *prefix, sb_state *state, bool buffers,
                           char *name, size_t room) {
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < layer->plan.count; i++) {
            const sbi_slot *slot = &layer->plan.slots[i];
            if (!layer->tensors[i] || (slot->is_buffer && !buffers)) {
                continue;
            }
            (void)snprintf(name, room, "%s%s", prefix, slot->name);
            if (sb_state_find(state, name)) {
                return SBI_FAIL(SB_ERROR_VALUE, "the state already has a tensor named '%s'", name);
            }
            SBI_TRY(round == 0 ? SB_OK : sb_state_add(state, name, layer->tensors[i]));
        }
    }
    return SB_OK;
}

static sb_status add_tensors(const sb_layer *layer, const char *prefix, sb_state *state,
                             bool buffers) {
    SBI_REQUIRE(layer);
    SBI_REQUIRE(state);
    const size_t room = strlen(prefix) + NAME_ROOM;
    char *name = sbi_alloc(room);
    const sb_status status =
        name ? add_named(layer, prefix, state, buffers, name, room) : SB_ERROR_MEMORY;
    sbi_free(name);
    return status;
}

sb_status sb_layer_parameters(const sb_layer *layer, const char *prefix, sb_state *state) {
    return add_tensors(layer, prefix ? prefix : "", state, false);
}

sb_status sb_layer_state(const sb_layer *layer, const char *prefix, sb_state *state) {
    return add_tensors(layer, prefix ? prefix : "", state, true);
}
