/* Generation in progress, held by a SameBits\TextStream. PHP code runs only between its steps, so
 * nothing that it does can leave one half done. */
#ifndef SBI_PHP_STREAM_H
#define SBI_PHP_STREAM_H

#include "models.h"

typedef struct sbi_php_stream sbi_php_stream;

/* Makes `out` a TextStream, whose sequences are the prompts. */
sb_status sbi_php_stream_start(sb_context *context, zval *out, sbi_php_model *model,
                               const sb_text *prompts, int64_t count,
                               const sb_llm_options *options);

/* Runs the stream to its end, and makes `out` a sequence's Generation. */
sb_status sbi_php_stream_result(sbi_php_stream *stream, zval *out, int64_t sequence);

#endif
