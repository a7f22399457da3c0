/* Named tensors, and the safetensors files that hold them. */
#ifndef SAMEBITS_SAFETENSORS_H
#define SAMEBITS_SAFETENSORS_H

#include "tensor.h"

/* Tensors by name, in the order that they were added, and metadata: strings by key. Names, keys and
 * values are copied. Threads may read one state at once, but not while it is being changed. */
typedef struct sb_state sb_state;

SB_API sb_status sb_state_create(sb_state **out);
/* Releases its references to the tensors. NULL is ignored. */
SB_API void sb_state_destroy(sb_state *state);

/* Keeps a reference to `tensor`. The name must be new; a tensor may have several. */
SB_API sb_status sb_state_add(sb_state *state, const char *name, sb_tensor *tensor);
/* Replaces the value of a key that is already there. */
SB_API sb_status sb_state_set_metadata(sb_state *state, const char *key, const char *value);

/* These take a valid state, and give NULL for a name or an index that it lacks. What they return is
 * borrowed, and lasts as long as the state does, or until that metadata is replaced. */
SB_API int64_t sb_state_count(const sb_state *state);
SB_API const char *sb_state_name(const sb_state *state, int64_t index);
SB_API sb_tensor *sb_state_tensor(const sb_state *state, int64_t index);
SB_API sb_tensor *sb_state_find(const sb_state *state, const char *name);
SB_API const char *sb_state_metadata_key(const sb_state *state, int64_t index);
SB_API const char *sb_state_metadata(const sb_state *state, const char *key);

/* SHA-256 of the elements of all the tensors, end to end. Names and shapes play no part. */
SB_API sb_status sb_state_digest(sb_context *context, const sb_state *state,
                                 char digest[SB_DIGEST_SIZE]);

/* Reads a whole file into a new state, in the order of its header. */
SB_API sb_status sb_safetensors_load(sb_context *context, sb_state **out, const char *path);
/* Names and metadata must be UTF-8. A failure leaves an existing file as it was. */
SB_API sb_status sb_safetensors_save(sb_context *context, const sb_state *state, const char *path);

#endif
