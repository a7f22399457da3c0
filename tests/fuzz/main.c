/* libFuzzer's entry points: fuzzer --reader=NAME [--scarce] [libFuzzer's arguments].
 * With --scarce, each input runs again and again, with each of its allocations failing in turn. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/integer.h"
#include "fuzz.h"

enum {
    MEMORY_LIMIT = 4 << 20,
    TICK_MICROSECONDS = 50000,
    TICKS_ALLOWED = 4
};

static const struct reader {
    const char *name;
    fuzz_reader *read;
    fuzz_mutator *mutate;
} readers[] = {{"npy", fuzz_tensor},
               {"csv", fuzz_tensor},
               {"safetensors", fuzz_safetensors, fuzz_mutate_safetensors},
               {"manifest", fuzz_manifest, fuzz_mutate_json},
               {"receipt", fuzz_receipt, fuzz_mutate_json},
               {"config", fuzz_config, fuzz_mutate_json},
               {"tokenizer", fuzz_tokenizer, fuzz_mutate_json},
               {"onnx", fuzz_onnx, fuzz_mutate_protobuf}},
  *reader;

static bool scarce;
static sb_context *context;
static atomic_int ticks;                     /* since the input began */
static _Thread_local int64_t countdown = -1; /* the allocation that finds 0 here fails */

void *__real_realloc(void *memory, size_t bytes);
void *__wrap_malloc(size_t bytes);
void *__wrap_realloc(void *memory, size_t bytes);
int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t room, unsigned seed);

/* With this alignment sbi_alloc leaves no slack after a block, which would hide an overrun. */
void *__wrap_malloc(size_t bytes) {
    void *memory;
    return countdown-- == 0 || posix_memalign(&memory, 64, bytes) != 0 ? NULL : memory;
}

void *__wrap_realloc(void *memory, size_t bytes) {
    return countdown-- == 0 ? NULL : __real_realloc(memory, bytes);
}

/* A valid model may run for ever. One that does not stop when it is cancelled is a finding. */
static void *watch(void *unused) {
    while (usleep(TICK_MICROSECONDS) <= 0) {
        if (++ticks > TICKS_ALLOWED) {
            sb_context_set_cancelled(context, true);
        }
    }
    return unused;
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    for (int i = 1; i < *count; i++) {
        const char *word = (*words)[i];
        scarce |= strcmp(word, "--scarce") == 0;
        for (size_t r = 0; r < SBI_COUNT(readers) && strncmp(word, "--reader=", 9) == 0; r++) {
            reader = strcmp(word + 9, readers[r].name) == 0 ? &readers[r] : reader;
        }
    }
    if (!reader) {
        fputs("--reader=NAME must name a reader of tests/fuzz/main.c\n", stderr);
        exit(2);
    }
    REQUIRE(sb_context_create(&context) == SB_OK && sb_context_set_threads(context, 1) == SB_OK &&
            sb_context_set_memory_limit(context, MEMORY_LIMIT) == SB_OK);
    fuzz_load_models();
    pthread_t watcher;
    REQUIRE(pthread_create(&watcher, NULL, watch, NULL) == 0);
    return 0;
}

/* Whether the allocation that should fail was reached. */
static bool attempt(const uint8_t *data, size_t size, int64_t failing) {
    ticks = 0;
    sb_context_set_cancelled(context, false);
    countdown = failing;
    reader->read(context, (const char *)data, size);
    const bool reached = countdown < 0;
    countdown = -1;
    sb_context_info info = {sizeof info};
    REQUIRE(sb_context_get_info(context, &info) == SB_OK && info.memory_used == 0);
    sb_empty_cache(NULL);
    return reached;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    attempt(data, size, -1);
    for (int64_t failing = 0; scarce && attempt(data, size, failing); failing++) {
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    fuzz_seed(seed);
    const size_t changed =
        reader->mutate && fuzz_below(8) ? reader->mutate(data, size, room, data, size) : 0;
    return changed ? changed : LLVMFuzzerMutate(data, size, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t room, unsigned seed) {
    if (!reader->mutate || size > room) {
        return 0;
    }
    fuzz_seed(seed);
    memcpy(out, data, size);
    return reader->mutate(out, size, room, donor, donor_size);
}
