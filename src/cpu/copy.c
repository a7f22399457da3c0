/* The primitives that pass over elements once: read, copy, range and Q16.16 decoding. */
#include <math.h>

#include "base/error.h"
#include "cpu/cast.h"
#include "cpu/lines.h"
#include "cpu/primitives.h"
#include "samebits/fixed.h"

static sb_status visit_pairs(const sbi_exec *exec, const sbi_view *to, const sbi_view *from,
                             sbi_line_visitor visit) {
    return sbi_visit_lines(exec, sbi_threads_for(exec, sbi_view_count(to), 1 << 16),
                           (const sbi_view *const[]){to, from}, 2, visit,
                           (void *)sbi_cpu_kernels(exec));
}

sb_status sbi_cpu_read(const sbi_exec *exec, const sbi_view *from, int64_t first, int64_t count,
                       void *host) {
    SBI_TRY(sbi_exec_check(exec));
    const int64_t size = (int64_t)sb_dtype_size(from->dtype);
    for (int64_t done = 0; done < count;) {
        const sbi_line line = sbi_line_at(from, first + done, count - done);
        sbi_move_line((sbi_line){(char *)host + done * size, 1, line.n, line.dtype}, line);
        done += line.n;
    }
    return SB_OK;
}

static void copy_line(void *kernels, const sbi_line *lines) {
    sbi_cast_line(kernels, lines[0], lines[1]);
}

sb_status sbi_cpu_copy(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {
    return visit_pairs(exec, to, from, copy_line);
}

static void decode_line(void *kernels, const sbi_line *lines) {
    float *to = (float *)lines[0].data;
    ((const sbi_kernels *)kernels)->to_float(to, lines[0].stride, lines[1]);
    for (int64_t i = 0; i < lines[0].n; i++) {
        to[i * lines[0].stride] /= SB_FIXED_SCALE;
    }
}

sb_status sbi_cpu_fixed_decode(const sbi_exec *exec, const sbi_view *to, const sbi_view *from) {
    return visit_pairs(exec, to, from, decode_line);
}

typedef struct extremes {
    const sbi_kernels *kernels;
    double least, greatest;
} extremes;

static void widen_range(void *state, const sbi_line *lines) {
    extremes *found = state;
    found->kernels->range(lines[0], &found->least, &found->greatest);
}

sb_status sbi_cpu_range(const sbi_exec *exec, const sbi_view *from, double *least,
                        double *greatest) {
    extremes found = {sbi_cpu_kernels(exec), INFINITY, -INFINITY};
    SBI_TRY(sbi_visit_lines(exec, 1, &from, 1, widen_range, &found));
    *least = found.least;
    *greatest = found.greatest;
    return SB_OK;
}
