/* Checkpoints: their bytes, resuming, and damage. A build without Jansson can only write them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/support.h"

/* The end of the file of two steps. The Python tests write the same run, and expect the same. */
static const char seal[] = "9599730706c6f5a527a5a39b9d7eb8d449d9ff1c8e87ba7b7fd7dd2112c43967";

static char path[] = "checkpoint-XXXXXX";

typedef struct run {
    sb_state *model;
    sb_generator generator;
    sb_checkpoint with;
} run;

static void begin(run *self, float first) {
    *self =
        (run){.with = {sizeof self->with, .generators = &self->generator, .generator_count = 1}};
    sb_tensor *weight, *seen;
    OK(sb_state_create(&self->model));
    OK(sb_state_create(&self->with.metadata));
    OK(sb_tensor_create(NULL, &weight, SB_FLOAT32, SHAPE(2, 2), (float[]){first, 2, 3, 4}));
    OK(sb_tensor_create(NULL, &seen, SB_INT16, SHAPE(1), &(int16_t){(int16_t)first}));
    OK(sb_tensor_set_requires_grad(weight, true));
    OK(sb_state_add(self->model, "weight", weight));
    OK(sb_state_add(self->model, "seen", seen));
    OK(sb_optimizer_create(&self->with.optimizer, SB_ADAMW, self->model, NULL));
    sb_tensor_release(weight);
    sb_tensor_release(seen);
}

static void end(run *self) {
    sb_optimizer_destroy(self->with.optimizer);
    sb_state_destroy(self->with.metadata);
    sb_state_destroy(self->model);
}

static void train(run *self, int steps) {
    sb_tensor *weight = sb_state_find(self->model, "weight");
    for (int i = 0; i < steps; i++, self->with.step++, self->generator.stream++) {
        OK(sb_tensor_set_grad(NULL, weight, weight));
        OK(sb_optimizer_step(NULL, self->with.optimizer));
    }
}

typedef struct content {
    size_t size;
    char bytes[2000];
} content;

static content saved(const run *self) {
    content file = {0};
    OK(sb_checkpoint_save(NULL, self->model, path, &self->with));
    FILE *stream = fopen(path, "rb");
    CHECK(stream, "the checkpoint is not there");
    file.size = fread(file.bytes, 1, sizeof file.bytes, stream);
    fclose(stream);
    return file;
}

static void check_same(const run *self, const content *expected) {
    const content file = saved(self);
    CHECK(memcmp(&file, expected, sizeof file) == 0, "the run's state differs");
}

static sb_status load(run *self, const content *file) {
    FILE *stream = fopen(path, "r+b");
    CHECK(stream && fwrite(file->bytes, 1, file->size, stream) == file->size &&
              fclose(stream) == 0 && truncate(path, (off_t)file->size) == 0,
          "can't write %s", path);
    return sb_checkpoint_load(NULL, self->model, path, &self->with);
}

static void check_damage(run *self, const content *good) {
    const content before = saved(self);
    for (size_t at = 0; at <= good->size; at++) {
        content bad = *good;
        note("byte %zu", at);
        bad.size = at < good->size ? at : at + 1;
        FAILS(load(self, &bad), SB_ERROR_FORMAT,
              at == 0           ? "empty"
              : at < good->size ? "cut off"
                                : "goes on");
        bad.size = good->size;
        for (size_t bit = at % 3; bit < 8 && at < good->size; bit += is_brief() ? 8 : 3) {
            bad.bytes[at] = (char)(good->bytes[at] ^ 1 << bit);
            FAILS(load(self, &bad), SB_ERROR_FORMAT, path);
        }
    }
    check_same(self, &before);
}

static void check_limits(run *self, const content *good) {
    const content before = saved(self);
    sb_context *context = new_context(1);
    run other;
    begin(&other, 0);
    OK(load(&other, good));
    end(&other);
    OK(sb_context_set_memory_limit(context, 150));
    FAILS(sb_checkpoint_load(context, self->model, path, &self->with), SB_ERROR_MEMORY, "limit");
    CHECK(info_of(context).memory_used == 0, "a tensor was not released");
    sb_context_destroy(context);
    check_same(self, &before);
}

int main(void) {
    const int descriptor = mkstemp(path);
    CHECK(descriptor >= 0 && close(descriptor) == 0, "can't create %s", path);
    run unbroken, resumed;
    begin(&unbroken, 1);
    begin(&resumed, 9);
    unbroken.generator.seed = UINT64_MAX;
    OK(sb_state_set_metadata(unbroken.with.metadata, "note", "a \"run\"\n"));
    OK(sb_state_set_metadata(resumed.with.metadata, "stale", "yes"));
    train(&unbroken, 2);
    const content halfway = saved(&unbroken);
    const char *last = halfway.bytes + halfway.size - 64;
    CHECK(strcmp(last, seal) == 0, "the file ends in %s", last);
    if (SBI_HAVE_FORMATS) {
        train(&resumed, 1);
        check_damage(&resumed, &halfway);
        check_limits(&resumed, &halfway);
        OK(load(&resumed, &halfway));
        train(&unbroken, 3);
        train(&resumed, 3);
        const content final = saved(&unbroken);
        check_same(&resumed, &final);
        OK(sb_checkpoint_load(NULL, resumed.model, path, NULL));
    } else {
        FAILS(load(&resumed, &halfway), SB_ERROR_UNSUPPORTED, "libjansson-dev");
    }
    end(&unbroken);
    end(&resumed);
    return unlink(path) != 0;
}
