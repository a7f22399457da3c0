/* The primitives that pass over elements once: read, copy, range and Q16.16 decoding. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "cpu/lines.h"
#include "cpu/primitives.h"
#include "samebits/fixed.h"

static inline void move_elements(char *to, int64_t to_stride, sbi_line from, int64_t size) {
    for (int64_t i = 0; i < from.n; i++) {
        memcpy(to + i * to_stride * size, (const char *)from.data + i * from.stride * size,
               (size_t)size);
    }
}

static void move_line(void *state, void *to, int64_t to_stride, sbi_line from) {
    (void)state;
    const size_t size = sb_dtype_size(from.dtype);
    if (to_stride == 1 && from.stride == 1) {
        memcpy(to, from.data, (size_t)from.n * size);
        return;
    }
    switch (size) { /* constant sizes, so that each element is one move */
    case 1: move_elements(to, to_stride, from, 1); break;
    case 2: move_elements(to, to_stride, from, 2); break;
    case 4: move_elements(to, to_stride, from, 4); break;
    default: move_elements(to, to_stride, from, 8);
    }
}

sb_status sbi_cpu_read(const sbi_exec *exec, const sbi_view *from, int64_t first, int64_t count,
                       void *host) {
    SBI_TRY(sbi_exec_check(exec));
    const int64_t size = (int64_t)sb_dtype_size(from->dtype);
    for (int64_t done = 0; done < count;) {
        const sbi_line line = sbi_line_at(from, first + done, count - done);
        move_line(NULL, (char *)host + done * size, 1, line);
        done += line.n;
    }
    return SB_OK;
}

static void round_line(void *kernels, void *to, int64_t to_stride, sbi_line from) {
    ((const sbi_kernels *)kernels)->to_float(to, to_stride, from);
}

sb_status sbi_cpu_copy(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {
    return sbi_visit_lines(exec, exec->threads, to, from,
                           to->dtype == from->dtype ? move_line : round_line,
                           (void *)sbi_cpu_kernels(exec));
}

static void decode_line(void *kernels, void *to, int64_t to_stride, sbi_line from) {
    round_line(kernels, to, to_stride, from);
    for (int64_t i = 0; i < from.n; i++) {
        ((float *)to)[i * to_stride] /= SB_FIXED_SCALE;
    }
}

sb_status sbi_cpu_fixed_decode(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {
    return sbi_visit_lines(exec, exec->threads, to, from, decode_line,
                           (void *)sbi_cpu_kernels(exec));
}

typedef struct extremes {
    const sbi_kernels *kernels;
    double least, greatest;
} extremes;

static void widen_range(void *state, void *to, int64_t to_stride, sbi_line from) {
    (void)to;
    (void)to_stride;
    extremes *found = state;
    found->kernels->range(from, &found->least, &found->greatest);
}

sb_status sbi_cpu_range(const sbi_exec *exec, const sbi_view *from, double *least,
                        double *greatest) {
    extremes found = {sbi_cpu_kernels(exec), INFINITY, -INFINITY};
    SBI_TRY(sbi_visit_lines(exec, 1, from, from, widen_range, &found));
    *least = found.least;
    *greatest = found.greatest;
    return SB_OK;
}
