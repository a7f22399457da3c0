/* NumPy's .npy files: a magic string, a version, a Python dict as a header, and the elements. */
#ifndef SBI_FORMATS_NPY_H
#define SBI_FORMATS_NPY_H

#include "formats/input.h"
#include "samebits/tensor.h"

#define SBI_NPY_MAGIC "\x93NUMPY"
#define SBI_NPY_MAGIC_SIZE 6

typedef struct sbi_npy_header {
    sb_dtype dtype;   /* float64 for long double */
    size_t item_size; /* in the file; 12 or 16 for long double */
    bool big_endian, fortran_order;
    int ndim;
    int64_t shape[SB_MAX_DIMS];
} sbi_npy_header;

/* `text` ends with a NUL. */
sb_status sbi_npy_parse_header(const char *text, sbi_npy_header *header);

/* The letter that NumPy gives a type: f, i, u or b; 0 for one that it lacks. */
char sbi_npy_kind(sb_dtype dtype);

/* Reads what follows the magic string. */
sb_status sbi_npy_read(sb_context *context, sb_tensor **out, sbi_input *input);
sb_status sbi_npy_save(sb_context *context, const sb_tensor *tensor, const char *path);

/* Turns little-endian long doubles of 12 or 16 bytes into float64, in place. They are rounded to
 * odd, so that rounding them again, to float32, gives what rounding once would have. */
sb_status sbi_narrow_long_doubles(void *data, int64_t count, size_t item_size);

#endif
