/* safetensors files: the header's length in 8 bytes, a header in JSON, and the tensors' bytes. */
#ifndef SBI_FORMATS_SAFETENSORS_H
#define SBI_FORMATS_SAFETENSORS_H

#include "formats/text.h"
#include "samebits/safetensors.h"

#define SBI_SAFETENSORS_LONGEST_HEADER (16 << 20)
#define SBI_SAFETENSORS_METADATA "__metadata__"

/* A seal is a uint8 tensor in a file's last bytes: the SHA-256 of all the others, in hexadecimal.
 */
#define SBI_SEAL_SIZE (SB_DIGEST_SIZE - 1)

/* A name or key, fit for a message. */
#define SBI_SHOWN(name) (sbi_excerpt_of(name, strlen(name)).text)

/* Such as "F32"; NULL for a number that is no type. */
const char *sbi_safetensors_code(sb_dtype dtype);

/* What a header says of a tensor. Its offsets count from the header's end, and fit its size. */
typedef struct sbi_stored {
    char *name;
    sb_dtype dtype;
    int ndim;
    int64_t shape[SB_MAX_DIMS];
    int64_t begin, end;
} sbi_stored;

/* Starts as {0}. Free it whether or not it was parsed. */
typedef struct sbi_safetensors_header {
    sbi_stored *tensors; /* in the header's order */
    size_t count;
} sbi_safetensors_header;

/* Checks each entry by itself, and puts the metadata in `state`. */
sb_status sbi_safetensors_parse(sbi_safetensors_header *header, sb_state *state, const char *text,
                                size_t size);
void sbi_safetensors_header_free(sbi_safetensors_header *header);

/* The public calls, with the name of a seal or NULL. Loading checks it if the file has that name.
 */
sb_status sbi_safetensors_load(sb_context *context, sb_state **out, const char *path,
                               const char *seal);
sb_status sbi_safetensors_save(sb_context *context, const sb_state *state, const char *path,
                               const char *seal);

#endif
