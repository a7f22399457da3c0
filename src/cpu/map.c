/* The map primitive. Kernels take contiguous operands of one type; any other is cast into a buffer,
 * a piece at a time. */
#include "base/integer.h"
#include "cpu/cast.h"
#include "cpu/lines.h"
#include "cpu/map_integers.h"
#include "cpu/map_kernels.h"
#include "cpu/primitives.h"

enum {
    PIECE = 512,
    CHEAP_GRAIN = 1 << 16, /* the elements that are worth a thread */
    COSTLY_GRAIN = 1 << 13
};

typedef struct mapping {
    const sbi_map_args *args;
    const sbi_kernels *kernels;
    sbi_map_line *line;
    sb_dtype working;
} mapping;

typedef union buffer {
    _Alignas(64) float reals[2 * PIECE];
    int64_t integers[PIECE];
} buffer;

static bool is_direct(const mapping *m, sbi_line line) {
    return line.dtype == m->working && (line.stride == 1 || line.n == 1);
}

static void map_lines(void *state, const sbi_line *lines) {
    const mapping *m = state;
    const int count = m->args->count;
    bool direct = true;
    for (int i = 0; i <= count; i++) {
        direct &= is_direct(m, lines[i]);
    }
    const int64_t n = lines[0].n, step = direct ? n : m->args->integers ? PIECE : 2 * PIECE;
    buffer buffers[1 + SBI_MAP_INPUTS];
    for (int64_t start = 0; start < n; start += step) {
        const int64_t length = sbi_min(step, n - start);
        const float *reals[SBI_MAP_INPUTS] = {NULL};
        const int64_t *integers[SBI_MAP_INPUTS] = {NULL};
        for (int i = 1; i <= count; i++) {
            const sbi_line from = sbi_line_part(lines[i], start, length);
            const bool staged = !is_direct(m, lines[i]);
            if (staged && (from.stride != 0 || start == 0)) {
                sbi_cast_line(m->kernels, (sbi_line){&buffers[i], 1, length, m->working}, from);
            }
            const void *data = staged ? &buffers[i] : from.data;
            reals[i - 1] = data;
            integers[i - 1] = data;
        }
        const sbi_line to = sbi_line_part(lines[0], start, length);
        void *out = is_direct(m, to) ? (void *)to.data : buffers;
        if (m->args->integers) {
            sbi_map_integers(m->args->op, out, integers, length);
        } else {
            m->line(out, reals, length);
        }
        if (out == buffers) {
            sbi_cast_line(m->kernels, to, (sbi_line){buffers, 1, length, m->working});
        }
    }
}

sb_status sbi_cpu_map(const sbi_exec *exec, const sbi_map_args *args) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    sbi_map_line *costly = kernels->functions->lines[args->op];
    mapping m = {args, kernels, costly ? costly : kernels->arithmetic->lines[args->op],
                 args->integers ? SB_INT64 : SB_FLOAT32};
    const sbi_view *views[1 + SBI_MAP_INPUTS] = {&args->out};
    for (int i = 0; i < args->count; i++) {
        views[1 + i] = &args->in[i];
    }
    const int threads =
        sbi_threads_for(exec, sbi_view_count(&args->out), costly ? COSTLY_GRAIN : CHEAP_GRAIN);
    return sbi_visit_lines(exec, threads, views, 1 + args->count, map_lines, &m);
}
