/* Text to token ids and back, as a Hugging Face tokenizer.json defines them. */
#ifndef SAMEBITS_TOKENIZER_H
#define SAMEBITS_TOKENIZER_H

#include <stdbool.h>

#include "tensor.h"
#include "text.h"

/* Never changes once it is loaded, so any threads may use one at once. */
typedef struct sb_tokenizer sb_tokenizer;

/* `path` is a tokenizer.json or the folder that holds one. A part that we can't follow exactly is
 * SB_ERROR_UNSUPPORTED, and is named. */
SB_API sb_status sb_tokenizer_load(sb_tokenizer **out, const char *path);

/* Both ignore NULL. */
SB_API sb_tokenizer *sb_tokenizer_retain(sb_tokenizer *tokenizer);
SB_API void sb_tokenizer_release(sb_tokenizer *tokenizer);

/* These take a valid tokenizer. Its size is the largest id plus one, added tokens included. */
SB_API int64_t sb_tokenizer_vocab_size(const sb_tokenizer *tokenizer);
/* A token as the file spells it, such as "##ing". It is borrowed. Data is NULL for an unused id. */
SB_API sb_text sb_tokenizer_id_to_token(const sb_tokenizer *tokenizer, int64_t id);
/* -1 if no token is spelt so. */
SB_API int64_t sb_tokenizer_token_to_id(const sb_tokenizer *tokenizer, const char *token,
                                        size_t size);
SB_API bool sb_tokenizer_is_special(const sb_tokenizer *tokenizer, int64_t id);

/* The bytes that a token stands for in the middle of a text. They may be part of a character. */
SB_API sb_status sb_tokenizer_token_bytes(const sb_tokenizer *tokenizer, sb_text *out, int64_t id);

/* Zeros are the defaults. Nothing is cut or padded unless these ask, whatever the file says. */
typedef struct sb_encode_options {
    size_t size;
    int64_t max_length;        /* a longer result is an error, unless `truncate`; 0: no limit */
    bool truncate;             /* cuts to max_length or, if that is 0, to the file's */
    bool pad;                  /* a batch has max_length columns or, if that is 0, the file's */
    bool omit_special_tokens;  /* leaves out those put around the text, such as [CLS] or <s> */
    bool split_special_tokens; /* "<|endoftext|>" in the text is ordinary text, not that token */
} sb_encode_options;

/* The text must be UTF-8. Free the result with sb_tokens_free. */
SB_API sb_status sb_tokenizer_encode(const sb_tokenizer *tokenizer, sb_tokens *out,
                                     const char *text, size_t size,
                                     const sb_encode_options *options);

/* What an encoder such as BERT takes: int64 tensors of [texts, columns]. Release each. */
typedef struct sb_encoded_batch {
    sb_tensor *input_ids, *attention_mask, *token_type_ids;
} sb_encoded_batch;

/* A row for each text, padded on the right to the longest. `pairs` is NULL, or has a second text
 * for each row. What `out` held is ignored, and after a failure it is zero. */
SB_API sb_status sb_tokenizer_encode_batch(sb_context *context, const sb_tokenizer *tokenizer,
                                           sb_encoded_batch *out, const sb_text *texts,
                                           const sb_text *pairs, int64_t count,
                                           const sb_encode_options *options);

/* Zeros are the defaults. */
typedef struct sb_decode_options {
    size_t size;
    bool skip_special_tokens;
    bool skip_unknown_ids; /* else an error; a model may have more ids than its tokenizer */
} sb_decode_options;

/* The result is UTF-8, with U+FFFD for bytes that form no character. Free it with sb_text_free. */
SB_API sb_status sb_tokenizer_decode(const sb_tokenizer *tokenizer, sb_text *out,
                                     const int64_t *ids, int64_t count,
                                     const sb_decode_options *options);

/* Decodes tokens as they come. Each piece is whole characters, and may be empty: what a later token
 * could change is held back. The pieces join to what sb_tokenizer_decode gives for all the ids.
 * A stream keeps a reference to its tokenizer, and serves one thread at a time. */
typedef struct sb_decode_stream sb_decode_stream;

SB_API sb_status sb_decode_stream_create(sb_decode_stream **out, const sb_tokenizer *tokenizer,
                                         const sb_decode_options *options);
/* NULL is ignored. */
SB_API void sb_decode_stream_destroy(sb_decode_stream *stream);

/* `piece` is borrowed until the stream's next call. */
SB_API sb_status sb_decode_stream_push(sb_decode_stream *stream, sb_text *piece, const int64_t *ids,
                                       int64_t count);
/* Gives what was held back. The stream then starts a new text. */
SB_API sb_status sb_decode_stream_finish(sb_decode_stream *stream, sb_text *piece);

#endif
