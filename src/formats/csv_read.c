/* From rows of cells to a matrix. What could be read in two ways is refused, not guessed. */
#include "formats/csv.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/integer.h"
#include "formats/decimal.h"
#include "formats/shown.h"

typedef struct place {
    size_t line, column; /* from 1; line 0 is nowhere */
    sbi_csv_cell cell;
} place;

/* The numbers that hold one kind of decimal mark. */
typedef struct marked {
    place first;
    bool certain; /* in one of them, it can't be separating thousands */
} marked;

typedef struct table {
    sbi_csv_splitter splitter;
    sbi_bytes values;
    size_t rows, columns, first_line;
    size_t header_line, header_columns; /* of the widest line before the numbers */
    bool indexed;                       /* the first column labels the rows */
    bool counts_up;                     /* the first row is 0, 1, 2, ... */
    size_t wholes;                      /* cells written as integers */
    marked point, comma;
} table;

static sb_status refuse(place at, const char *why) {
    return SBI_FAIL(SB_ERROR_FORMAT, "line %zu, column %zu: '%s' %s", at.line, at.column,
                    sbi_excerpt_of(at.cell.text, at.cell.size).text, why);
}

static bool spells(sbi_csv_cell cell, const char *word) {
    return cell.size == strlen(word) && strncasecmp(cell.text, word, cell.size) == 0;
}

/* Whether the cell could be a column's name, rather than a mistyped or missing number. */
static bool is_name(sbi_csv_cell cell) {
    static const char *const missing[] = {"na",   "n/a",   "null",    "none",     "<na>",     "?",
                                          "true", "false", "missing", "nan(ind)", "-nan(ind)"};
    for (size_t i = 0; i < SBI_COUNT(missing); i++) {
        if (spells(cell, missing[i])) {
            return false;
        }
    }
    if (cell.size > 4 && memcmp(cell.text, "Err:", 4) == 0) { /* LibreOffice's failed cell */
        return false;
    }
    for (size_t i = 0; i < cell.size; i++) {
        const char c = cell.text[i];
        if ((c >= '0' && c <= '9') || (c == '#' && i == 0)) {
            return false;
        }
        /* A character of any script, but not Unicode's punctuation, currency signs and dashes. */
        const unsigned char lead = (unsigned char)c;
        if (((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
            (lead > 0xc2 && lead < 0xef && lead != 0xe2)) {
            return true;
        }
    }
    return false;
}

/* Whether the cells from `first` on are 0, 1, 2, ...: pandas' names for unnamed columns. */
static bool counts_up(const sbi_csv_row *row, size_t first) {
    for (size_t i = first; i < row->count; i++) {
        sbi_decimal number;
        if (!sbi_decimal_parse(row->cells[i].text, row->cells[i].size, &number) || !number.whole ||
            number.value != (double)(i - first)) {
            return false;
        }
    }
    return row->count > first;
}

static bool is_header(const sbi_csv_row *row, char delimiter) {
    size_t names = 0, numbers = 0;
    for (size_t i = 0; i < row->count; i++) {
        sbi_decimal number;
        if (sbi_decimal_parse(row->cells[i].text, row->cells[i].size, &number)) {
            numbers++;
        } else {
            names += is_name(row->cells[i]);
        }
    }
    const bool pandas = delimiter != ' ' && row->cells[0].size == 0 && counts_up(row, 1);
    return pandas || (names > 0 && numbers == 0);
}

static void note_header(table *t, const sbi_csv_row *row) {
    if (row->count > t->header_columns) {
        t->header_line = row->line;
        t->header_columns = row->count;
        t->indexed = row->cells[0].size == 0 || spells(row->cells[0], "Unnamed: 0");
    }
}

static sb_status add_cell(table *t, place at) {
    if (at.cell.size == 0) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "line %zu, column %zu is empty; write nan for a missing value", at.line,
                        at.column);
    }
    if (at.cell.size > SBI_DECIMAL_LIMIT) {
        return refuse(at, "is too long for a number, which has at most 1200 characters");
    }
    sbi_decimal number;
    if (!sbi_decimal_parse(at.cell.text, at.cell.size, &number) ||
        (number.mark == ',' && t->splitter.delimiter == ' ' && !at.cell.quoted)) {
        return refuse(at, "is not a number such as 12, -1.5, 2e-3 or nan");
    }
    if (number.mark) {
        marked *kind = number.mark == '.' ? &t->point : &t->comma;
        kind->first = kind->first.line ? kind->first : at;
        kind->certain |= !number.groupable;
        if (t->point.first.line && t->comma.first.line) {
            return refuse(at, "has another decimal mark than the numbers before it; use one mark, "
                              "and no thousands separators");
        }
    }
    t->wholes += number.whole;
    return sbi_bytes_append(&t->values, &number.value, sizeof number.value);
}

static sb_status add_row(table *t, const sbi_csv_row *row) {
    if (t->rows++ == 0) {
        t->columns = row->count;
        t->first_line = row->line;
        t->counts_up = !t->header_line && row->count > 1 && counts_up(row, 0);
    }
    /* An unlabelled row under ",0,1" shows that line to be data with a cell missing. */
    for (size_t i = t->indexed && row->cells[0].size > 0; i < row->count; i++) {
        SBI_TRY(add_cell(t, (place){row->line, i + 1, row->cells[i]}));
    }
    if (row->count != t->columns) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "line %zu ends at column %zu, but line %zu ends at column %zu", row->line,
                        row->count, t->first_line, t->columns);
    }
    return SB_OK;
}

/* Whether the first column counts the rows, from 0 or 1, as R and pandas label them. */
static bool has_row_numbers(const table *t) {
    const double *values = (const double *)t->values.data;
    bool counts = values[0] == 0 || values[0] == 1;
    for (size_t row = 1; counts && row < t->rows; row++) {
        counts = values[row * t->columns] == values[0] + (double)row;
    }
    return counts;
}

static sb_status check_header(const table *t) {
    const char delimiter = t->splitter.delimiter;
    /* One name over 1,5 may be a title, or the head of one column with a decimal comma. */
    const bool is_title =
        t->header_columns == 1 && (delimiter != ',' || t->columns != 2 || t->point.first.line);
    const bool may_differ = !t->indexed && (delimiter == ' ' || is_title);
    if (t->header_line && t->header_columns != t->columns && !may_differ) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the header on line %zu ends at column %zu, but line %zu ends at column "
                        "%zu%s",
                        t->header_line, t->header_columns, t->first_line, t->columns,
                        delimiter == ',' && t->columns > t->header_columns
                            ? "; if its commas are decimal marks, put the line sep=; first"
                            : "");
    }
    if (may_differ && t->header_columns > 1 && t->header_columns + 1 == t->columns &&
        has_row_numbers(t)) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the header on line %zu has no name for column 1, which may be row "
                        "numbers; remove that column, or name it to keep it",
                        t->header_line);
    }
    if (t->counts_up && t->rows > 1 && t->wholes == t->columns) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "line %zu (0, 1, ...) may be data or pandas' column numbers; remove it, or "
                        "write its first cell as 0.0 to keep it",
                        t->first_line);
    }
    return SB_OK;
}

/* Semicolons vouch for decimal commas, as anything else does for decimal points. */
static sb_status check_marks(const table *t) {
    const bool semicolons = t->splitter.delimiter == ';';
    const marked *foreign = semicolons ? &t->point : &t->comma;
    if (foreign->first.line && !foreign->certain && (!semicolons || t->wholes > 0)) {
        return refuse(foreign->first, "may have a decimal mark or a thousands separator; add a 0 "
                                      "at its end if it is the first, or else remove the mark");
    }
    return SB_OK;
}

static sb_status read_table(sb_context *context, sb_tensor **out, table *t) {
    sbi_csv_row row;
    SBI_TRY(sbi_csv_next(&t->splitter, &row));
    while (row.count > 0) {
        if (t->rows == 0 && is_header(&row, t->splitter.delimiter)) {
            note_header(t, &row);
        } else {
            SBI_TRY(add_row(t, &row));
        }
        SBI_TRY(sbi_csv_next(&t->splitter, &row));
    }
    if (t->rows == 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the file is not .npy, and holds no row of numbers");
    }
    SBI_TRY(check_header(t));
    SBI_TRY(check_marks(t));
    const int64_t shape[2] = {(int64_t)t->rows, (int64_t)(t->columns - t->indexed)};
    return sb_tensor_create(context, out, SB_FLOAT64, 2, shape, t->values.data);
}

sb_status sbi_csv_read(sb_context *context, sb_tensor **out, const char *text) {
    sbi_decimal_mode caller;
    SBI_TRY(sbi_decimal_enter(&caller));
    table t = {.splitter = sbi_csv_begin(text)};
    const sb_status status = read_table(context, out, &t);
    sbi_bytes_free(&t.splitter.cells);
    sbi_bytes_free(&t.values);
    sbi_decimal_leave(&caller);
    return status;
}
