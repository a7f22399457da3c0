/* Tables of numbers as text. docs/formats.md gives the rules. */
#ifndef SBI_FORMATS_CSV_H
#define SBI_FORMATS_CSV_H

#include "base/bytes.h"
#include "samebits/tensor.h"

/* `text` is decoded and ends with a NUL. The tensor is float64, with two axes. */
sb_status sbi_csv_read(sb_context *context, sb_tensor **out, const char *text);
sb_status sbi_csv_save(sb_context *context, const sb_tensor *tensor, const char *path);

/* A cell without its quotes and padding. */
typedef struct sbi_csv_cell {
    const char *text;
    size_t size;
    bool quoted;
} sbi_csv_cell;

typedef struct sbi_csv_row {
    const sbi_csv_cell *cells; /* valid until the next row is asked for */
    size_t count;              /* without the empty cells at the end; 0 after the last row */
    size_t line;
} sbi_csv_row;

typedef struct sbi_csv_splitter {
    const char *at;
    size_t line;
    char delimiter; /* ' ' for any run of spaces and tabs */
    sbi_bytes cells;
} sbi_csv_splitter;

/* Finds the delimiter. The caller frees `cells`. */
sbi_csv_splitter sbi_csv_begin(const char *text);

/* The next row that is neither blank nor a comment. */
sb_status sbi_csv_next(sbi_csv_splitter *splitter, sbi_csv_row *row);

#endif
