/* One safetensors file of a model's weights. Messages leave the path to sbi_name_file. */
#ifndef SBI_LLM_LOADER_SHARD_H
#define SBI_LLM_LOADER_SHARD_H

#include "formats/safetensors.h"
#include "llm/loader/layout.h"
#include "samebits/llm.h"

/* Checks the tensors that an opened file lists against those that are wanted, and marks them. */
sb_status sbi_shard_check(const sbi_safetensors_file *file, const sbi_names *wanted);

/* What the shards of one model share. Starts as zeros but for the first three. */
typedef struct sbi_shard_loader {
    sb_context *context;
    sb_llm *model;
    const sbi_names *wanted;
    bool has_twins;                   /* a tied embedding is stored twice */
    char twin_digest[SB_DIGEST_SIZE]; /* that of the first of them, once it has been read */
} sbi_shard_loader;

/* Reads a checked file's tensors into the model, a slab at a time, and gives the file's digest. */
sb_status sbi_shard_load(sbi_shard_loader *loader, sbi_safetensors_file *file,
                         char digest[SB_DIGEST_SIZE]);

#endif
