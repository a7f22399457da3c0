/* Visiting two views of one shape as pairs of lines, in the order that suits their memory. */
#ifndef SBI_CPU_LINES_H
#define SBI_CPU_LINES_H

#include "cpu/kernels.h"

typedef void (*sbi_line_visitor)(void *state, void *to, int64_t to_stride, sbi_line from);

/* Visits every element of the non-empty views once, on up to `threads` threads. */
sb_status sbi_visit_lines(const sbi_exec *exec, int threads, const sbi_view *to,
                          const sbi_view *from, sbi_line_visitor visit, void *state);

/* The longest line of the view that starts at position `first` of its C order, up to `most`. */
sbi_line sbi_line_at(const sbi_view *view, int64_t first, int64_t most);

#endif
