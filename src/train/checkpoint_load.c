/* Loading a checkpoint. All that can fail is done before the first write. */
#include <inttypes.h>

#include "base/error.h"
#include "base/memory.h"
#include "formats/input.h"
#include "formats/names.h"
#include "formats/safetensors.h"
#include "formats/shown.h"
#include "formats/state.h"
#include "samebits/autograd.h"
#include "train/checkpoint.h"

typedef struct loader {
    sbi_training run;
    sbi_call call;
    const sb_state *file;
    int64_t step;
    sbi_bytes generators, rows;
    sb_state *metadata;
    sbi_history *histories;
    sb_optimizer_options *groups;
    sbi_names optimised;
} loader;

/* Any trace counts, so that no damage to one name can pass a checkpoint off as a plain file. */
static bool is_checkpoint(const sb_state *file) {
    bool found = false;
    const char *name;
    for (int64_t i = 0; (name = sb_state_name(file, i)); i++) {
        found |= sbi_is_reserved(name);
    }
    for (int64_t i = 0; (name = sb_state_metadata_key(file, i)); i++) {
        found |= sbi_is_reserved(name);
    }
    return found;
}

static sb_status check_version(const sb_state *file) {
    const char *version = sb_state_metadata(file, SBI_KEY_VERSION);
    if (version && strcmp(version, SBI_CHECKPOINT_VERSION) != 0) {
        return SBI_FAIL(
            SB_ERROR_UNSUPPORTED,
            "the checkpoint's format is version %s, and this samebits reads version %s: "
            "use a newer one",
            SBI_SHOWN(version), SBI_CHECKPOINT_VERSION);
    }
    if (!version || !sb_state_find(file, SBI_NAME_SEAL)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the checkpoint is damaged: it lacks its %s",
                        version ? "SHA-256" : "version");
    }
    return SB_OK;
}

sb_status sbi_checkpoint_read(sb_context *context, sb_state **file, const char *path) {
    SBI_TRY(sbi_safetensors_load(context, file, path, SBI_NAME_SEAL));
    const sb_status status = is_checkpoint(*file) ? check_version(*file) : SB_OK;
    if (status != SB_OK) {
        sb_state_destroy(*file);
        *file = NULL;
    }
    return sbi_name_file(status, path);
}

static int64_t rows_of(const sb_state *file, const char *name) {
    const sb_tensor *table = sb_state_find(file, name);
    return table && table->view.ndim == 2 ? table->view.shape[0] : 0;
}

size_t sbi_checkpoint_generators(const sb_state *file) {
    return (size_t)rows_of(file, SBI_NAME_GENERATORS);
}

/* For the types of 8 bytes. */
static sb_status read_numbers(const loader *load, const char *name, sb_dtype dtype, int64_t count,
                              void *numbers) {
    const sb_tensor *tensor = sb_state_find(load->file, name);
    if (!tensor || tensor->view.dtype != dtype || sb_tensor_count(tensor) != count) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the checkpoint is damaged: \"%s\" must hold %" PRId64 " of %s",
                        SBI_SHOWN(name), count, sb_dtype_name(dtype));
    }
    return sb_tensor_read(load->run.context, tensor, numbers, (size_t)count * 8);
}

static sb_status check_tensor(const loader *load, const char *name, const sb_tensor *ours,
                              const sb_tensor *saved) {
    const sbi_view *to = &ours->view, *from = &saved->view;
    if (from->dtype != to->dtype || !sbi_view_has_shape(from, to->ndim, to->shape)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "\"%s\" is %s with shape %s in the file, but %s with shape %s in the model",
                        SBI_SHOWN(name), sb_dtype_name(from->dtype), SBI_SHAPE(from),
                        sb_dtype_name(to->dtype), SBI_SHAPE(to));
    }
    return sbi_check_writable(&load->call, name, ours);
}

static sb_status check_alike(const loader *load, const char *a, const char *b) {
    char digests[2][SB_DIGEST_SIZE];
    SBI_TRY(sb_digest(load->run.context, sb_state_find(load->file, a), digests[0]));
    SBI_TRY(sb_digest(load->run.context, sb_state_find(load->file, b), digests[1]));
    return strcmp(digests[0], digests[1]) == 0
               ? SB_OK
               : SBI_FAIL(SB_ERROR_VALUE,
                          "\"%s\" and \"%s\" are tied in the model, but differ in the file",
                          SBI_SHOWN(a), SBI_SHOWN(b));
}

/* The file needs only one of a tied tensor's names. */
static sb_status check_tied(const loader *load, const sbi_placed *views, int64_t count) {
    const char *found = NULL;
    for (int64_t i = 0; i < count; i++) {
        const char *name = sb_state_name(load->run.model, views[i].index);
        const sb_tensor *saved = sb_state_find(load->file, name);
        if (saved) {
            SBI_TRY(check_tensor(load, name, views[i].tensor, saved));
            SBI_TRY(found ? check_alike(load, found, name) : SB_OK);
            found = name;
        }
    }
    return found ? SB_OK
                 : SBI_FAIL(SB_ERROR_VALUE, "the model has \"%s\", which the file lacks",
                            SBI_SHOWN(sb_state_name(load->run.model, views[0].index)));
}

static sb_status check_model(const loader *load) {
    const sbi_placed *views = load->run.views;
    const int64_t count = sb_state_count(load->run.model);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sbi_compare_views(views[first].tensor, views[end].tensor) == 0) {
            end++;
        }
        SBI_TRY(check_tied(load, views + first, end - first));
    }
    const char *name;
    for (int64_t i = 0; (name = sb_state_name(load->file, i)); i++) {
        if (!sbi_is_reserved(name) && !sb_state_find(load->run.model, name)) {
            return SBI_FAIL(SB_ERROR_VALUE, "the file has \"%s\", which the model lacks",
                            SBI_SHOWN(name));
        }
    }
    return SB_OK;
}

static sb_status read_settings(loader *load, const sb_optimizer *optimizer) {
    const char *saved = sb_state_metadata(load->file, SBI_KEY_OPTIMIZER);
    const char *ours = sbi_optimizer_name(optimizer->kind);
    if (!saved || strcmp(saved, ours) != 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "the optimiser is %s, but the file has the state of %s",
                        ours, saved ? SBI_SHOWN(saved) : "none");
    }
    const int64_t groups = rows_of(load->file, SBI_NAME_SETTINGS);
    if (groups != optimizer->group_count) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the optimiser has %d groups of parameters, but the file has %" PRId64,
                        optimizer->group_count, groups);
    }
    SBI_TRY(sbi_bytes_reserve(&load->rows, (size_t)groups * sizeof(double[SBI_SETTINGS])));
    double *rows = (double *)load->rows.data;
    SBI_TRY(read_numbers(load, SBI_NAME_SETTINGS, SB_FLOAT64, groups * SBI_SETTINGS, rows));
    for (int64_t i = 0; i < groups; i++) {
        sbi_settings_from_row(&load->groups[i], optimizer->kind, rows + i * SBI_SETTINGS);
        SBI_TRY(sbi_update_check(optimizer->kind, &load->groups[i]));
    }
    return SB_OK;
}

/* Whether an optimiser holds a parameter that is frozen, and was never updated, does not matter. */
static sb_status read_history(loader *load, const sb_optimizer *optimizer, int64_t i) {
    const sbi_optimizer_slot *slot = &optimizer->slots[i];
    const char *own = load->run.names[i], *name;
    sbi_history *history = &load->histories[i];
    *history = (sbi_history){0};
    SBI_TRY(sbi_training_name(&load->run, &name, SBI_PREFIX_COUNTS, i));
    if (!sb_state_find(load->file, name)) {
        return sb_tensor_requires_grad(slot->param)
                   ? SBI_FAIL(SB_ERROR_VALUE, "the optimiser has \"%s\", which the file's lacks",
                              SBI_SHOWN(own))
                   : SB_OK;
    }
    int64_t counts[2];
    SBI_TRY(read_numbers(load, name, SB_INT64, 2, counts));
    SBI_TRY(sbi_names_find(&load->optimised, name) ? SB_OK
                                                   : sbi_names_add(&load->optimised, name, NULL));
    if (counts[0] != slot->group) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "\"%s\" is in the optimiser's group %d, but in the file's group %" PRId64,
                        SBI_SHOWN(own), slot->group, counts[0]);
    }
    history->steps = counts[1];
    for (int m = 0; m < 2; m++) {
        SBI_TRY(sbi_training_name(&load->run, &name, SBI_PREFIX_MOMENT(m), i));
        history->moments[m] = sb_state_find(load->file, name);
    }
    return sbi_history_check(optimizer->kind, own, slot->param, history);
}

static sb_status check_none_left(const loader *load) {
    const size_t prefix = strlen(SBI_PREFIX_COUNTS);
    const char *name;
    for (int64_t i = 0; (name = sb_state_name(load->file, i)); i++) {
        int64_t counts[2] = {0};
        if (strncmp(name, SBI_PREFIX_COUNTS, prefix) == 0 &&
            !sbi_names_find(&load->optimised, name)) {
            SBI_TRY(read_numbers(load, name, SB_INT64, 2, counts));
        }
        if (counts[1] != 0) {
            return SBI_FAIL(SB_ERROR_VALUE, "the file's optimiser has \"%s\", which this one lacks",
                            SBI_SHOWN(name + prefix));
        }
    }
    return SB_OK;
}

static sb_status read_optimizer(loader *load, const sb_optimizer *optimizer) {
    load->groups = sbi_alloc((uint64_t)optimizer->group_count * sizeof *load->groups);
    load->histories = sbi_alloc((uint64_t)optimizer->count * sizeof *load->histories);
    if (!load->groups || !load->histories) {
        return SB_ERROR_MEMORY;
    }
    SBI_TRY(read_settings(load, optimizer));
    for (int64_t i = 0; i < optimizer->count; i++) {
        SBI_TRY(read_history(load, optimizer, i));
    }
    return check_none_left(load);
}

static sb_status read_generators(loader *load, size_t count) {
    if (count != sbi_checkpoint_generators(load->file)) {
        return SBI_FAIL(SB_ERROR_VALUE, "the number of generators is %zu, but the file has %zu",
                        count, sbi_checkpoint_generators(load->file));
    }
    SBI_TRY(sbi_bytes_reserve(&load->generators, count * sizeof(sb_generator)));
    return read_numbers(load, SBI_NAME_GENERATORS, SB_UINT64, 2 * (int64_t)count,
                        load->generators.data);
}

static sb_status read_metadata(loader *load) {
    SBI_TRY(sb_state_create(&load->metadata));
    const char *key;
    for (int64_t i = 0; (key = sb_state_metadata_key(load->file, i)); i++) {
        if (!sbi_is_reserved(key)) {
            SBI_TRY(sb_state_set_metadata(load->metadata, key, sb_state_metadata(load->file, key)));
        }
    }
    return SB_OK;
}

static sb_status prepare(loader *load) {
    const sb_checkpoint *with = &load->run.with;
    SBI_TRY(sbi_call_begin(&load->call, load->run.context));
    SBI_TRY(check_model(load));
    if (is_checkpoint(load->file)) {
        SBI_TRY(read_numbers(load, SBI_NAME_STEP, SB_INT64, 1, &load->step));
    }
    SBI_TRY(with->optimizer ? read_optimizer(load, with->optimizer) : SB_OK);
    SBI_TRY(with->generator_count ? read_generators(load, with->generator_count) : SB_OK);
    return with->metadata ? read_metadata(load) : SB_OK;
}

static sb_status commit(const loader *load) {
    const sb_checkpoint *with = &load->run.with;
    const sbi_call call = sbi_call_to_the_end(&load->call);
    for (int64_t i = 0; i < sb_state_count(load->run.model); i++) {
        const sb_tensor *ours = sb_state_tensor(load->run.model, i);
        const sb_tensor *saved = sb_state_find(load->file, sb_state_name(load->run.model, i));
        if (saved && sb_tensor_count(saved) > 0) {
            sbi_tensor_touch(ours);
            SBI_TRY(call.backend->copy(&call.exec, &ours->view, &saved->view));
        }
    }
    if (with->optimizer) {
        sbi_optimizer_restore(with->optimizer, load->histories, load->groups);
    }
    if (with->generator_count) {
        memcpy(with->generators, load->generators.data,
               with->generator_count * sizeof(sb_generator));
    }
    if (with->metadata) {
        sbi_state_swap_metadata(with->metadata, load->metadata);
    }
    return SB_OK;
}

sb_status sbi_checkpoint_restore(sb_context *context, const sb_state *model, const sb_state *file,
                                 sb_checkpoint *checkpoint) {
    loader load = {.file = file};
    sb_status status = sbi_training_survey(&load.run, context, model, checkpoint);
    if (status == SB_OK) {
        status = prepare(&load);
    }
    if (status == SB_OK) {
        status = commit(&load);
    }
    if (status == SB_OK && checkpoint) {
        checkpoint->step = load.step;
    }
    sbi_names_clear(&load.optimised, NULL);
    sbi_free(load.histories);
    sbi_free(load.groups);
    sb_state_destroy(load.metadata);
    sbi_bytes_free(&load.generators);
    sbi_bytes_free(&load.rows);
    sbi_training_release(&load.run);
    return status;
}

sb_status sb_checkpoint_load(sb_context *context, const sb_state *model, const char *path,
                             sb_checkpoint *checkpoint) {
    SBI_REQUIRE(model);
    sb_state *file;
    SBI_TRY(sbi_checkpoint_read(context, &file, path));
    const sb_status status = sbi_checkpoint_restore(context, model, file, checkpoint);
    sb_state_destroy(file);
    return sbi_name_file(status, path);
}
