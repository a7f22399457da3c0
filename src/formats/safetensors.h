/* safetensors files: the header's length in 8 bytes, a header in JSON, and the tensors' bytes. */
#ifndef SBI_FORMATS_SAFETENSORS_H
#define SBI_FORMATS_SAFETENSORS_H

#include "base/sha256.h"
#include "formats/input.h"
#include "samebits/safetensors.h"

#define SBI_SAFETENSORS_LONGEST_HEADER (16 << 20)
#define SBI_SAFETENSORS_METADATA "__metadata__"

/* A seal is a uint8 tensor that ends a file: the SHA-256 of all before it, in hexadecimal. */
#define SBI_SEAL_SIZE (SB_DIGEST_SIZE - 1)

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

/* A file whose header has been read, and whose tensors cover its data exactly. */
typedef struct sbi_safetensors_file {
    sbi_input input;
    bool is_open;
    sbi_safetensors_header header;
    sb_state *state;          /* with the metadata */
    const sbi_stored **order; /* by place in the file */
    int64_t data_size, data_read;
    sbi_sha256 hash; /* of all that comes before the data; a reader may go on with it */
} sbi_safetensors_file;

/* Close it whether or not this succeeds. Messages leave the path to sbi_name_file. */
sb_status sbi_safetensors_open(sbi_safetensors_file *file, const char *path);
void sbi_safetensors_close(sbi_safetensors_file *file);

/* The next `size` bytes of the data. The second replaces what `bytes` held, and takes memory only
 * for what has come. */
sb_status sbi_safetensors_read(sbi_safetensors_file *file, void *data, size_t size);
sb_status sbi_safetensors_next(sbi_safetensors_file *file, sbi_bytes *bytes, int64_t size);

/* Checks that nothing follows the data, and finishes the hash. */
sb_status sbi_safetensors_finish(sbi_safetensors_file *file, char digest[SB_DIGEST_SIZE]);

/* The public calls, with a seal's name or NULL. Loading checks it if the file has that name. */
sb_status sbi_safetensors_load(sb_context *context, sb_state **out, const char *path,
                               const char *seal);
sb_status sbi_safetensors_save(sb_context *context, const sb_state *state, const char *path,
                               const char *seal);

#endif
