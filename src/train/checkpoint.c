/* What saving and loading a checkpoint share. */
#include "train/checkpoint.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/options.h"
#include "formats/shown.h"

void sbi_settings_to_row(double *row, sb_optimizer_kind kind,
                         const sb_optimizer_options *settings) {
    const bool is_sgd = kind == SB_SGD;
    row[0] = settings->lr;
    row[1] = settings->weight_decay;
    row[2] = settings->maximize ? 1.0 : 0.0;
    row[3] = is_sgd ? settings->momentum : settings->beta1;
    row[4] = is_sgd ? settings->dampening : settings->beta2;
    row[5] = !is_sgd ? settings->eps : settings->nesterov ? 1.0 : 0.0;
}

void sbi_settings_from_row(sb_optimizer_options *settings, sb_optimizer_kind kind,
                           const double *row) {
    *settings = (sb_optimizer_options)SB_OPTIMIZER_DEFAULTS(kind);
    settings->lr = row[0];
    settings->weight_decay = row[1];
    settings->maximize = row[2] != 0;
    if (kind == SB_SGD) {
        settings->momentum = row[3];
        settings->dampening = row[4];
        settings->nesterov = row[5] != 0;
    } else {
        settings->beta1 = row[3];
        settings->beta2 = row[4];
        settings->eps = row[5];
    }
}

/* The model may hold a view of the parameter. Of several names the least is taken, so that the
 * model's order does not matter. NULL if it has none. */
static const char *name_in_model(const sbi_training *run, const sb_tensor *param) {
    const int64_t count = sb_state_count(run->model);
    int64_t low = 0;
    for (int64_t high = count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (sbi_compare_views(run->views[middle].tensor, param) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const char *least = NULL;
    for (; low < count && sbi_compare_views(run->views[low].tensor, param) == 0; low++) {
        const char *name = sb_state_name(run->model, run->views[low].index);
        least = !least || strcmp(name, least) < 0 ? name : least;
    }
    return least;
}

static sb_status name_slots(sbi_training *run, const sb_optimizer *optimizer) {
    run->names = sbi_alloc((uint64_t)optimizer->count * sizeof *run->names);
    if (!run->names) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t i = 0; i < optimizer->count; i++) {
        const sb_tensor *param = optimizer->slots[i].param;
        run->names[i] = name_in_model(run, param);
        if (!run->names[i]) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "the optimiser's parameter %" PRId64
                            ", of shape %s, is not in the model, but must be",
                            i, SBI_SHAPE(&param->view));
        }
    }
    return SB_OK;
}

sb_status sbi_training_survey(sbi_training *run, sb_context *context, const sb_state *model,
                              const sb_checkpoint *checkpoint) {
    *run = (sbi_training){context, model, {.size = sizeof run->with}};
    SBI_REQUIRE(model);
    SBI_TRY(sbi_options_read(&run->with, sizeof run->with,
                             SBI_SIZE_THROUGH(sb_checkpoint, metadata), checkpoint));
    if (run->with.generator_count > 0 && !run->with.generators) {
        return SBI_FAIL(SB_ERROR_VALUE, "generator_count is %zu, but generators is NULL",
                        run->with.generator_count);
    }
    const int64_t count = sb_state_count(model);
    run->views = sbi_alloc((uint64_t)count * sizeof *run->views);
    if (!run->views) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t i = 0; i < count; i++) {
        if (sbi_is_reserved(sb_state_name(model, i))) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "the model has \"%s\", but names that start with \"%s\" are reserved",
                            SBI_SHOWN(sb_state_name(model, i)), SBI_RESERVED);
        }
        run->views[i] = (sbi_placed){sb_state_tensor(model, i), i};
    }
    sbi_sort_views(run->views, count);
    return run->with.optimizer ? name_slots(run, run->with.optimizer) : SB_OK;
}

void sbi_training_release(sbi_training *run) {
    sbi_free(run->views);
    sbi_free(run->names);
    sbi_bytes_free(&run->joined);
}

sb_status sbi_training_name(sbi_training *run, const char **name, const char *prefix,
                            int64_t slot) {
    run->joined.size = 0;
    SBI_TRY(sbi_bytes_append(&run->joined, prefix, strlen(prefix)));
    SBI_TRY(sbi_bytes_append(&run->joined, run->names[slot], strlen(run->names[slot]) + 1));
    *name = run->joined.data;
    return SB_OK;
}
