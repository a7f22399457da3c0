/* What the fuzzer's parts share. It runs in the folder that seeds.py fills. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "samebits/context.h"
#include "samebits/text.h"

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, sb_last_error()),  \
            abort()))

/* Gives the input to a reader, and uses what that makes of it. The context has a memory limit, and
 * is cancelled if the input takes long. Any failure is a fair answer. */
typedef void fuzz_reader(sb_context *context, const char *data, size_t size);
fuzz_reader fuzz_tensor, fuzz_safetensors, fuzz_manifest, fuzz_receipt, fuzz_config, fuzz_tokenizer,
    fuzz_onnx;

/* Loads the models that receipts are verified against. */
void fuzz_load_models(void);

/* Writes a file, and returns its path. */
const char *fuzz_put(const char *path, const char *data, size_t size);

/* Makes one change that keeps the syntax, perhaps with a part of `donor`. It returns the new size,
 * which is at most `room`, or 0 with `data` unchanged. */
typedef size_t fuzz_mutator(uint8_t *data, size_t size, size_t room, const uint8_t *donor,
                            size_t donor_size);
fuzz_mutator fuzz_mutate_json, fuzz_mutate_safetensors, fuzz_mutate_protobuf;

/* Random numbers: one from 0 to count - 1, and a small or extreme one. */
void fuzz_seed(unsigned seed);
size_t fuzz_below(size_t count);
int64_t fuzz_odd_integer(void);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

#endif
