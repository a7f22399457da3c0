/* Visiting views of one shape line by line, in the order that suits their memory. */
#ifndef SBI_CPU_LINES_H
#define SBI_CPU_LINES_H

#include "base/integer.h"
#include "cpu/kernels.h"

#define SBI_MAX_LINES 6

/* Gets the same elements of each view. It may write through the first line. The line of a later
 * view that is float32 may be a copy, so nothing outside it can be reached from it. */
typedef void (*sbi_line_visitor)(void *state, const sbi_line *lines);

/* Visits every element of `count` non-empty views once, on up to `threads` threads. The first
 * view's layout leads. */
sb_status sbi_visit_lines(const sbi_exec *exec, int threads, const sbi_view *const *views,
                          int count, sbi_line_visitor visit, void *state);

/* The longest line of the view that starts at position `first` of its C order, up to `most`. */
sbi_line sbi_line_at(const sbi_view *view, int64_t first, int64_t most);

static inline sbi_line sbi_line_part(sbi_line line, int64_t start, int64_t n) {
    if (start != 0) {
        line.data =
            (const char *)line.data + start * line.stride * (int64_t)sb_dtype_size(line.dtype);
    }
    line.n = n;
    return line;
}

#endif
