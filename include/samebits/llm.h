/* Text generation with GPT-2 and the Llama family. A sequence's logits, and so its tokens, depend
 * on the model, its own prompt and its own options, and on nothing else: not on its batch mates,
 * the threads or the device. docs/numerics.md gives the bits.
 *
 * Text is UTF-8. The library's strings end with a NUL, but may hold others, so they have sizes. */
#ifndef SAMEBITS_LLM_H
#define SAMEBITS_LLM_H

#include "tensor.h"
#include "tokenizer.h"

/* A model never changes, so threads may share it. It belongs to the device and the instruction set
 * that loaded it. */
typedef struct sb_llm sb_llm;

/* `name` is a Hugging Face folder, or else a name on the hub, such as "openai-community/gpt2" or
 * "openai-community/gpt2@REVISION", which is looked up in the Hugging Face cache. Nothing is ever
 * downloaded. */
SB_API sb_status sb_llm_load(sb_context *context, sb_llm **out, const char *name);
/* Both ignore NULL. */
SB_API sb_llm *sb_llm_retain(sb_llm *model);
SB_API void sb_llm_release(sb_llm *model);

/* A file that decides the results, and the SHA-256 of the bytes that were loaded from it. */
typedef struct sb_llm_file {
    const char *name; /* within the folder */
    char digest[SB_DIGEST_SIZE];
} sb_llm_file;

typedef struct sb_llm_info {
    size_t size;              /* set to sizeof(sb_llm_info) before the call */
    const char *name;         /* as it was given */
    const char *folder;       /* where the files were found */
    const char *revision;     /* the commit, for a name on the hub; NULL for a folder */
    const char *architecture; /* config.json's model_type */
    const sb_tokenizer *tokenizer;
    int64_t vocabulary_size; /* the length of a row of logits */
    int64_t context_length;  /* the most tokens in a sequence, prompt and continuation together */
    int64_t begin_token;     /* -1 if there is none */
    const int64_t *end_tokens;
    int64_t end_token_count;
    const sb_llm_file *files; /* in the order of strcmp */
    int64_t file_count;
    uint64_t weight_bytes;
    uint64_t cache_bytes_per_token;
} sb_llm_info;

/* What the fields point at lasts as long as the model. */
SB_API sb_status sb_llm_get_info(const sb_llm *model, sb_llm_info *info);

/* float32 (count, vocabulary): row i rates the token that follows tokens[i]. */
SB_API sb_status sb_llm_logits(sb_context *context, sb_tensor **out, const sb_llm *model,
                               const int64_t *tokens, int64_t count);
/* float32 (count - 1): the log-probability of each token but the first, given those before it. */
SB_API sb_status sb_llm_score(sb_context *context, sb_tensor **out, const sb_llm *model,
                              const int64_t *tokens, int64_t count);

/* Text, or if that is NULL, tokens. A prompt of no tokens becomes the model's begin token, and is
 * an error if there is none. So is one that leaves no room in the context for a new token. */
typedef struct sb_llm_prompt {
    const char *text;
    size_t text_size;
    const int64_t *tokens;
    int64_t token_count;
} sb_llm_prompt;

#define SB_LLM_MAX_STOPS 16
#define SB_LLM_MAX_STOP_SIZE 256
#define SB_LLM_MAX_ALTERNATIVES 32

/* Start from SB_LLM_DEFAULTS. */
typedef struct sb_llm_options {
    size_t size;
    int64_t max_new_tokens; /* 1 or more */
    double temperature;     /* 0 or more; 0 takes the likeliest token */
    int64_t top_k;          /* draws from this many of the likeliest tokens; 0 for all */
    double top_p;           /* 0 to 1: then from the fewest of those that have this probability */
    uint64_t seed;
    /* Strings, none of them empty, that end the continuation and are left out of it. */
    const char *const *stops;
    int64_t stop_count;
    int64_t alternative_count; /* how many of the likeliest tokens each step reports */
    bool stop_at_end_token;
    bool add_special_tokens; /* to a text prompt; a chat template's text has them already */
} sb_llm_options;

#define SB_LLM_DEFAULTS                                                                            \
    { sizeof(sb_llm_options), 50, 0.8, 40, 1.0, 0, NULL, 0, 0, true, true }

/* Why a sequence ended; the first of these that holds. The numbers never change. */
typedef enum sb_llm_finish {
    SB_LLM_UNFINISHED = 0, /* it is still running, or the caller ended it */
    SB_LLM_STOP = 1,       /* a stop string */
    SB_LLM_END_TOKEN = 2,  /* which is its last token, and adds no text */
    SB_LLM_LENGTH = 3,     /* max_new_tokens */
    SB_LLM_CONTEXT = 4     /* the model's context is full */
} sb_llm_finish;

/* "unfinished", "stop", "end_token", "length" or "context"; NULL for another number. */
SB_API const char *sb_llm_finish_name(sb_llm_finish finish);

/* One new token of one sequence. Only the library makes these, and later versions may add fields.
 * Log-probabilities are the model's own, before the temperature and the cut-offs. */
typedef struct sb_llm_step {
    int64_t sequence; /* the prompt's index, or its number in a batch */
    int64_t index;    /* among the sequence's new tokens */
    int64_t token;
    float logprob;
    sb_llm_finish finish;
    const char *digest; /* of the logits that it was drawn from */
    /* What the continuation has gained: whole characters, and nothing that may yet turn out to be
     * part of a stop string. Joined, a finished sequence's pieces are its continuation. */
    const char *text; /* no NUL need follow this one */
    size_t text_size;
    int64_t alternative_count;
    const int64_t *alternatives; /* the likeliest first */
    const float *alternative_logprobs;
} sb_llm_step;

/* Runs on the calling thread, and `step` lasts until it returns. False ends that sequence. */
typedef bool (*sb_llm_callback)(void *user, const sb_llm_step *step);

/* Only the library makes these, and later versions may add fields. */
typedef struct sb_llm_result {
    /* The prompt, and from text + prompt_size on, the continuation. That leaves out special tokens,
     * and has U+FFFD for bytes that are not UTF-8. A prompt of tokens is decoded in full. */
    const char *text;
    size_t text_size, prompt_size;
    char output_hash[SB_DIGEST_SIZE]; /* the SHA-256 of all the text */
    bool prompt_is_text;
    const int64_t *prompt_tokens;
    int64_t prompt_token_count;
    /* For each new token. */
    const int64_t *tokens;
    const float *logprobs;
    const char (*digests)[SB_DIGEST_SIZE];
    int64_t token_count;
    sb_llm_finish finish;
    const sb_llm_options *options; /* a copy */
} sb_llm_result;

/* NULL is ignored. */
SB_API void sb_llm_result_destroy(sb_llm_result *result);

/* Continues `count` prompts together, each just as it would be alone, and puts their results in
 * `results`, which has room for as many. After a failure they are NULL. `callback` may be NULL. */
SB_API sb_status sb_llm_generate(sb_context *context, sb_llm_result **results, const sb_llm *model,
                                 const sb_llm_prompt *prompts, int64_t count,
                                 const sb_llm_options *options, sb_llm_callback callback,
                                 void *user);

/* Sequences that share their passes through a model, and join and leave between steps. Threads that
 * share a batch must take turns, and a callback must not use it. */
typedef struct sb_llm_batch sb_llm_batch;

/* The batch retains the model. The context must outlive the batch. */
SB_API sb_status sb_llm_batch_create(sb_context *context, sb_llm_batch **out, const sb_llm *model);
/* NULL is ignored. */
SB_API void sb_llm_batch_destroy(sb_llm_batch *batch);

/* Checks and copies a prompt and its options. Sequences are numbered from 0, in order. */
SB_API sb_status sb_llm_batch_add(sb_llm_batch *batch, int64_t *sequence,
                                  const sb_llm_prompt *prompt, const sb_llm_options *options);

/* One pass through the model. It reads up to 512 tokens of waiting prompts, and each sequence whose
 * prompt has been read gets a new token. At most 64 sequences run at once, and later ones wait.
 * After a failure the batch is still whole, and the step may be tried again. */
SB_API sb_status sb_llm_batch_step(sb_llm_batch *batch, sb_llm_callback callback, void *user);

/* The sequence that failed the latest step, since its logits were not finite; or -1. Remove it, and
 * the others go on. */
SB_API int64_t sb_llm_batch_culprit(const sb_llm_batch *batch);

/* How many sequences need more steps. */
SB_API int64_t sb_llm_batch_pending(const sb_llm_batch *batch);

/* Takes a sequence out, finished or not. `result` may be NULL. */
SB_API sb_status sb_llm_batch_remove(sb_llm_batch *batch, sb_llm_result **result, int64_t sequence);

#endif
