/* Cutting text into rows and cells. */
#include "formats/csv.h"

#include <string.h>

#include "base/error.h"
#include "base/integer.h"

enum {
    SAMPLE_LINES = 200
};

static bool ends_line(char c) {
    return c == '\n' || c == '\r' || c == '\0';
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c);
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\r\n");
    return at[0] == '\r' && at[1] == '\n' ? at + 2 : at + (*at != '\0');
}

/* A spreadsheet's failed cell (#N/A, #DIV/0!, ###) must not hide its row as a comment would. */
static bool starts_comment(const char *at) {
    static const char *const missing[] = {"#N/A", "#NA", "#NV", "#N/D", "#N/B"};
    if (*at != '#') {
        return false;
    }
    const size_t size = strcspn(at, ",;| \t\r\n");
    for (size_t i = 0; i < SBI_COUNT(missing); i++) {
        if (size == strlen(missing[i]) && memcmp(at, missing[i], size) == 0) {
            return false;
        }
    }
    const bool shouts =
        is_one_of(at[size - 1], "!?") && (at[1] < 'a' || at[1] > 'z'); /* any script */
    const bool too_narrow = size > 2 && strspn(at, "#") == size && is_one_of(at[size], ",;|\t");
    return !shouts && !too_narrow;
}

/* After a line's first cell, a comment has padding before it, unlike the # of 1.#INF. */
static bool starts_late_comment(const char *at) {
    return *at == '#' && is_blank(at[-1]) && !is_one_of(at[1], ",;|\t") && starts_comment(at);
}

/* In rising order of evidence: a space may be padding, and a comma a decimal mark. */
typedef enum separator {
    SPACE,
    COMMA,
    TAB,
    BAR,
    SEMICOLON
} separator;

static const char delimiters[] = " ,\t|;";

/* The best evidence on one line. A tab counts only between cells, and with no comma beside it. */
static separator judge_line(const char *at) {
    at += strspn(at, " \t");
    separator best = SPACE;
    for (bool first = true; !ends_line(*at); first = false) {
        if (first ? starts_comment(at) : starts_late_comment(at)) {
            break;
        }
        if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"\r\n");
        }
        at += strcspn(at, " ,\t|;\r\n");
        const size_t gap = strspn(at, delimiters);
        const bool tabs_pad = memchr(at, ',', gap) || ends_line(at[gap]) || at[gap] == '#';
        for (const char *end = at + gap; at < end; at++) {
            const separator found = (separator)(strchr(delimiters, *at) - delimiters);
            best = found > best && !(found == TAB && tabs_pad) ? found : best;
        }
    }
    return best;
}

/* The last line with any evidence decides, since a title or header may hold any punctuation. */
static char find_delimiter(const char *at) {
    separator latest = SPACE;
    for (int lines = 0; *at && lines < SAMPLE_LINES; at = next_line(at)) {
        const separator found = judge_line(at);
        const char *first = at + strspn(at, " \t");
        const bool numbers = is_one_of(*first, "0123456789+-.");
        /* Rows that only spaces divide overrule a header's punctuation, not an earlier row's. */
        if (found != SPACE) {
            latest = found;
        } else if (numbers && lines == 0 && first[strcspn(first, " \r\n")] == ' ') {
            latest = SPACE;
        }
        lines += numbers;
    }
    return delimiters[latest];
}

sbi_csv_splitter sbi_csv_begin(const char *text) {
    /* Excel's own way to name the delimiter. */
    if (strncmp(text, "sep=", 4) == 0 && is_one_of(text[4], delimiters) && ends_line(text[5])) {
        return (sbi_csv_splitter){.at = next_line(text), .line = 2, .delimiter = text[4]};
    }
    return (sbi_csv_splitter){.at = text, .line = 1, .delimiter = find_delimiter(text)};
}

static const char *skip_padding(const char *at, char delimiter) {
    while (*at == ' ' || (*at == '\t' && delimiter != '\t')) {
        at++;
    }
    return at;
}

static bool ends_cell(const char *at, char delimiter) {
    return ends_line(*at) || *at == delimiter || (delimiter == ' ' && *at == '\t');
}

static void trim(sbi_csv_cell *cell) {
    static const char no_break_space[] = "\xc2\xa0";
    for (size_t cut = 1; cut > 0 && cell->size > 0; cell->size -= cut) {
        const char *last = cell->text + cell->size - 1;
        cut = 0;
        if (is_blank(*cell->text) || (cell->size > 1 && !memcmp(cell->text, no_break_space, 2))) {
            cut = is_blank(*cell->text) ? 1 : 2;
            cell->text += cut;
        } else if (is_blank(*last) || (cell->size > 1 && !memcmp(last - 1, no_break_space, 2))) {
            cut = is_blank(*last) ? 1 : 2;
        }
    }
}

/* Leaves `at` after the closing quote. Doubled quotes stay doubled: no number holds one. */
static sb_status take_quoted(sbi_csv_splitter *splitter, sbi_csv_cell *cell) {
    const size_t opened = splitter->line;
    const char *at = splitter->at + 1;
    for (; *at != '"' || at[1] == '"'; at += *at == '"' ? 2 : 1) {
        if (!*at) {
            return SBI_FAIL(SB_ERROR_FORMAT, "line %zu opens a quote that is never closed", opened);
        }
        splitter->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    *cell = (sbi_csv_cell){splitter->at + 1, (size_t)(at - splitter->at) - 1, true};
    splitter->at = at + 1;
    return SB_OK;
}

/* Leaves `at` on the delimiter, the comment or the line's end. */
static sb_status take_cell(sbi_csv_splitter *splitter, sbi_csv_cell *cell) {
    const char *start = splitter->at;
    *cell = (sbi_csv_cell){start, 0, false};
    if (*start == '"') {
        SBI_TRY(take_quoted(splitter, cell));
    }
    const char *at = splitter->at;
    bool more = !cell->quoted;
    for (; !ends_cell(at, splitter->delimiter) && !(at > start && starts_late_comment(at)); at++) {
        more |= !is_blank(*at);
    }
    if (more) {
        *cell = (sbi_csv_cell){start, (size_t)(at - start), false};
    }
    splitter->at = at;
    trim(cell);
    return SB_OK;
}

static sb_status take_line(sbi_csv_splitter *splitter, sbi_csv_row *row) {
    const char delimiter = splitter->delimiter;
    splitter->cells.size = 0;
    row->line = splitter->line;
    for (size_t count = 1;; count++) {
        const char *at = splitter->at = skip_padding(splitter->at, delimiter);
        if (count == 1 ? starts_comment(at + strspn(at, "\t")) : starts_late_comment(at)) {
            break;
        }
        sbi_csv_cell cell;
        SBI_TRY(take_cell(splitter, &cell));
        SBI_TRY(sbi_bytes_append(&splitter->cells, &cell, sizeof cell));
        /* A line of just "" is how one column's missing value is written. */
        row->count = cell.size > 0 || (cell.quoted && count == 1) ? count : row->count;
        if (ends_line(*splitter->at) || *splitter->at == '#') {
            break;
        }
        splitter->at++;
    }
    row->cells = (const sbi_csv_cell *)splitter->cells.data;
    splitter->at = next_line(splitter->at);
    splitter->line++;
    return SB_OK;
}

sb_status sbi_csv_next(sbi_csv_splitter *splitter, sbi_csv_row *row) {
    *row = (sbi_csv_row){0};
    while (*splitter->at && row->count == 0) {
        SBI_TRY(take_line(splitter, row));
    }
    return SB_OK;
}
