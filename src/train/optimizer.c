/* An optimiser's groups, settings and histories. */
#include "train/optimizer.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/options.h"
#include "samebits/autograd.h"
#include "train/parameters.h"

#define LEAST_OPTIONS SBI_SIZE_THROUGH(sb_optimizer_options, maximize)

static sb_status read_settings(sb_optimizer_options *ours, sb_optimizer_kind kind,
                               const sb_optimizer_options *options) {
    *ours = (sb_optimizer_options)SB_OPTIMIZER_DEFAULTS(kind);
    SBI_TRY(sbi_options_read(ours, sizeof *ours, LEAST_OPTIONS, options));
    return sbi_update_check(kind, ours);
}

sb_status sbi_optimizer_create(sb_optimizer **out, sb_optimizer_kind kind) {
    *out = sbi_alloc(sizeof **out);
    if (!*out) {
        return SB_ERROR_MEMORY;
    }
    **out = (sb_optimizer){.kind = kind};
    return SB_OK;
}

sb_status sb_optimizer_create(sb_optimizer **out, sb_optimizer_kind kind,
                              const sb_state *parameters, const sb_optimizer_options *options) {
    SBI_REQUIRE(out);
    SBI_TRY(sbi_optimizer_create(out, kind));
    sb_status status = sb_optimizer_add_group(*out, parameters, options);
    if (status == SB_OK && (*out)->count == 0) {
        status = SBI_FAIL(SB_ERROR_VALUE, "%s: none of the parameters requires gradients",
                          sbi_optimizer_name(kind));
    }
    if (status != SB_OK) {
        sb_optimizer_destroy(*out);
        *out = NULL;
    }
    return status;
}

static void release_moments(sbi_history *history) {
    sb_tensor_release(history->moments[0]);
    sb_tensor_release(history->moments[1]);
}

void sb_optimizer_destroy(sb_optimizer *optimizer) {
    if (!optimizer) {
        return;
    }
    for (int64_t i = 0; i < optimizer->count; i++) {
        sb_tensor_release(optimizer->slots[i].param);
        release_moments(&optimizer->slots[i].history);
    }
    sbi_free(optimizer->slots);
    sbi_free(optimizer->groups);
    sbi_free(optimizer);
}

static sb_status check_parameter(const char *name, const sb_tensor *tensor) {
    if (!sb_tensor_is_leaf(tensor)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "\"%.200s\" is the result of an operation, but must be a leaf", name);
    }
    if (!sbi_dtype_is_float(tensor->view.dtype)) {
        return SBI_FAIL(SB_ERROR_TYPE, "\"%.200s\" is %s, but must be of a float type", name,
                        sb_dtype_name(tensor->view.dtype));
    }
    return sbi_check_writable(NULL, name, tensor);
}

/* Two updates of one element would race. If any two spans meet, two neighbours in memory do. */
static sb_status check_apart(const sb_optimizer *optimizer, const sb_state *parameters,
                             const sbi_placed *added, int64_t count, sbi_placed *all) {
    memcpy(all, added, (size_t)count * sizeof *all);
    for (int64_t i = 0; i < optimizer->count; i++) {
        all[count++] = (sbi_placed){optimizer->slots[i].param, -1};
    }
    sbi_sort_views(all, count);
    for (int64_t i = 1; i < count; i++) {
        const sbi_placed a = all[i - 1], b = all[i];
        if (a.tensor == b.tensor || sbi_tensor_overlaps(a.tensor, b.tensor)) {
            return SBI_FAIL(SB_ERROR_VALUE, "\"%.200s\" %s",
                            sb_state_name(parameters, a.index > b.index ? a.index : b.index),
                            a.tensor == b.tensor ? "is already in another group"
                                                 : "shares memory with another parameter; to tie "
                                                   "two, use one tensor for both");
        }
    }
    return SB_OK;
}

static sb_status check_group(const sb_optimizer *optimizer, const sb_state *parameters,
                             const sbi_placed *added, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        SBI_TRY(check_parameter(sb_state_name(parameters, added[i].index), added[i].tensor));
    }
    sbi_placed *all = sbi_alloc((uint64_t)(optimizer->count + count) * sizeof *all);
    const sb_status status =
        all ? check_apart(optimizer, parameters, added, count, all) : SB_ERROR_MEMORY;
    sbi_free(all);
    return status;
}

/* Moves an array to a block with room for `more` bytes after it. False if there is no memory. */
static bool extend(void **array, size_t bytes, size_t more) {
    void *larger = sbi_alloc(bytes + more);
    if (larger) {
        if (*array) {
            memcpy(larger, *array, bytes);
        }
        sbi_free(*array);
        *array = larger;
    }
    return larger;
}

static sb_status append_group(sb_optimizer *optimizer, const sb_optimizer_options *settings,
                              const sbi_placed *added, int64_t count) {
    void *slots = optimizer->slots, *groups = optimizer->groups;
    const bool has_room =
        extend(&slots, (size_t)optimizer->count * sizeof(sbi_optimizer_slot),
               (size_t)count * sizeof(sbi_optimizer_slot)) &&
        extend(&groups, (size_t)optimizer->group_count * sizeof *settings, sizeof *settings);
    optimizer->slots = slots;
    optimizer->groups = groups;
    if (!has_room) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t i = 0; i < count; i++) {
        optimizer->slots[optimizer->count++] =
            (sbi_optimizer_slot){sb_tensor_retain(added[i].tensor), optimizer->group_count};
    }
    optimizer->groups[optimizer->group_count++] = *settings;
    return SB_OK;
}

sb_status sbi_optimizer_add(sb_optimizer *optimizer, const sb_state *parameters,
                            const sb_optimizer_options *options,
                            bool (*wanted)(const sb_tensor *)) {
    SBI_REQUIRE(optimizer);
    SBI_REQUIRE(parameters);
    sb_optimizer_options settings;
    SBI_TRY(read_settings(&settings, optimizer->kind, options));
    sbi_placed *added;
    int64_t count;
    SBI_TRY(sbi_state_select(parameters, wanted, &added, &count));
    sb_status status = check_group(optimizer, parameters, added, count);
    if (status == SB_OK) {
        status = append_group(optimizer, &settings, added, count);
    } else {
        sbi_set_error("%s: %s", sbi_optimizer_name(optimizer->kind), sb_last_error());
    }
    sbi_free(added);
    return status;
}

sb_status sb_optimizer_add_group(sb_optimizer *optimizer, const sb_state *parameters,
                                 const sb_optimizer_options *options) {
    return sbi_optimizer_add(optimizer, parameters, options, sb_tensor_requires_grad);
}

int sb_optimizer_group_count(const sb_optimizer *optimizer) {
    return optimizer->group_count;
}

static sb_status check_number(const sb_optimizer *optimizer, int group) {
    SBI_REQUIRE(optimizer);
    if (group < 0 || group >= optimizer->group_count) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s: group is %d, but must be 0 to %d",
                        sbi_optimizer_name(optimizer->kind), group, optimizer->group_count - 1);
    }
    return SB_OK;
}

sb_status sb_optimizer_get_options(const sb_optimizer *optimizer, int group,
                                   sb_optimizer_options *options) {
    SBI_TRY(check_number(optimizer, group));
    SBI_REQUIRE(options);
    return sbi_options_write(options, LEAST_OPTIONS, &optimizer->groups[group], sizeof *options);
}

sb_status sb_optimizer_set_options(sb_optimizer *optimizer, int group,
                                   const sb_optimizer_options *options) {
    SBI_TRY(check_number(optimizer, group));
    sb_optimizer_options settings;
    SBI_TRY(read_settings(&settings, optimizer->kind, options));
    optimizer->groups[group] = settings;
    return SB_OK;
}

void sb_optimizer_zero_grad(sb_optimizer *optimizer) {
    for (int64_t i = 0; optimizer && i < optimizer->count; i++) {
        sb_tensor_set_grad(NULL, optimizer->slots[i].param, NULL);
    }
}

sb_status sbi_history_check(sb_optimizer_kind kind, const char *name, const sb_tensor *param,
                            const sbi_history *history) {
    const int64_t steps = history->steps;
    const bool has_first = history->moments[0], has_second = history->moments[1];
    const bool fits =
        kind == SB_SGD ? !has_second : has_first == (steps > 0) && has_second == has_first;
    if (steps < 0 || !fits) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the state of \"%.200s\" has %" PRId64 " steps and %d moments, which %s "
                        "can't have made",
                        name, steps, has_first + has_second, sbi_optimizer_name(kind));
    }
    for (int i = 0; i < 2 && history->moments[i]; i++) {
        const sbi_view *moment = &history->moments[i]->view;
        if (moment->dtype != SB_FLOAT32 ||
            !sbi_view_has_shape(moment, param->view.ndim, param->view.shape)) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "a moment of \"%.200s\" is %s with shape %s, but must be float32 with "
                            "shape %s",
                            name, sb_dtype_name(moment->dtype), SBI_SHAPE(moment),
                            SBI_SHAPE(&param->view));
        }
        if (history->moments[i]->device != param->device) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "a moment of \"%.200s\" is on device '%s', but must be on '%s'", name,
                            history->moments[i]->device->name, param->device->name);
        }
    }
    return SB_OK;
}

void sbi_optimizer_restore(sb_optimizer *optimizer, const sbi_history *histories,
                           const sb_optimizer_options *groups) {
    for (int64_t i = 0; i < optimizer->count; i++) {
        sb_tensor_retain(histories[i].moments[0]);
        sb_tensor_retain(histories[i].moments[1]);
        release_moments(&optimizer->slots[i].history);
        optimizer->slots[i].history = histories[i];
    }
    memcpy(optimizer->groups, groups, (size_t)optimizer->group_count * sizeof *groups);
}
