/* Saving a checkpoint. The state that goes to the file refers to the run's own tensors. */
#include "base/error.h"
#include "formats/input.h"
#include "formats/safetensors.h"
#include "formats/shown.h"
#include "train/checkpoint.h"

_Static_assert(sizeof(sb_generator) == 2 * sizeof(uint64_t), "a generator is a row of two");

static sb_status add_numbers(const sbi_training *run, sb_state *file, const char *name,
                             sb_dtype dtype, int ndim, const int64_t *shape, const void *data) {
    sb_tensor *tensor;
    SBI_TRY(sb_tensor_create(run->context, &tensor, dtype, ndim, shape, data));
    const sb_status status = sb_state_add(file, name, tensor);
    sb_tensor_release(tensor);
    return status;
}

static sb_status add_settings(const sbi_training *run, sb_state *file,
                              const sb_optimizer *optimizer) {
    sbi_bytes rows = {0};
    SBI_TRY(
        sbi_bytes_reserve(&rows, (size_t)optimizer->group_count * sizeof(double[SBI_SETTINGS])));
    for (int i = 0; i < optimizer->group_count; i++) {
        sbi_settings_to_row((double *)rows.data + i * SBI_SETTINGS, optimizer->kind,
                            &optimizer->groups[i]);
    }
    const sb_status status =
        add_numbers(run, file, SBI_NAME_SETTINGS, SB_FLOAT64, 2,
                    (int64_t[]){optimizer->group_count, SBI_SETTINGS}, rows.data);
    sbi_bytes_free(&rows);
    return status;
}

static sb_status add_optimizer(sbi_training *run, sb_state *file, const sb_optimizer *optimizer) {
    SBI_TRY(sb_state_set_metadata(file, SBI_KEY_OPTIMIZER, sbi_optimizer_name(optimizer->kind)));
    SBI_TRY(add_settings(run, file, optimizer));
    for (int64_t i = 0; i < optimizer->count; i++) {
        const sbi_optimizer_slot *slot = &optimizer->slots[i];
        const char *name;
        SBI_TRY(sbi_training_name(run, &name, SBI_PREFIX_COUNTS, i));
        SBI_TRY(add_numbers(run, file, name, SB_INT64, 1, (int64_t[]){2},
                            (int64_t[]){slot->group, slot->history.steps}));
        for (int m = 0; m < 2 && slot->history.moments[m]; m++) {
            SBI_TRY(sbi_training_name(run, &name, SBI_PREFIX_MOMENT(m), i));
            SBI_TRY(sb_state_add(file, name, slot->history.moments[m]));
        }
    }
    return SB_OK;
}

static sb_status add_metadata(sb_state *file, const sb_state *metadata) {
    const char *key;
    for (int64_t i = 0; (key = sb_state_metadata_key(metadata, i)); i++) {
        if (sbi_is_reserved(key)) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "the metadata has \"%s\", but keys that start with \"%s\" are reserved",
                            SBI_SHOWN(key), SBI_RESERVED);
        }
        SBI_TRY(sb_state_set_metadata(file, key, sb_state_metadata(metadata, key)));
    }
    return SB_OK;
}

static sb_status gather(sbi_training *run, sb_state **out) {
    SBI_TRY(sb_state_create(out));
    sb_state *file = *out;
    const sb_checkpoint *with = &run->with;
    SBI_TRY(sb_state_set_metadata(file, SBI_KEY_VERSION, SBI_CHECKPOINT_VERSION));
    for (int64_t i = 0; i < sb_state_count(run->model); i++) {
        SBI_TRY(sb_state_add(file, sb_state_name(run->model, i), sb_state_tensor(run->model, i)));
    }
    SBI_TRY(add_numbers(run, file, SBI_NAME_STEP, SB_INT64, 0, NULL, &with->step));
    SBI_TRY(add_numbers(run, file, SBI_NAME_GENERATORS, SB_UINT64, 2,
                        (int64_t[]){(int64_t)with->generator_count, 2}, with->generators));
    if (with->optimizer) {
        SBI_TRY(add_optimizer(run, file, with->optimizer));
    }
    return with->metadata ? add_metadata(file, with->metadata) : SB_OK;
}

sb_status sb_checkpoint_save(sb_context *context, const sb_state *model, const char *path,
                             const sb_checkpoint *checkpoint) {
    SBI_REQUIRE(path);
    sbi_training run;
    sb_state *file = NULL;
    sb_status status = sbi_training_survey(&run, context, model, checkpoint);
    if (status == SB_OK) {
        status = gather(&run, &file);
    }
    status = status == SB_OK ? sbi_safetensors_save(context, file, path, SBI_NAME_SEAL)
                             : sbi_name_file(status, path);
    sb_state_destroy(file);
    sbi_training_release(&run);
    return status;
}
