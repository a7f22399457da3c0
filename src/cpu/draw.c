/* The draw primitive, a piece of the stream at a time. Operands that are not contiguous go through
 * a buffer. */
#include "base/error.h"
#include "base/pool.h"
#include "cpu/cast.h"
#include "cpu/draw_kernels.h"
#include "cpu/lines.h"
#include "cpu/primitives.h"

enum {
    TASK_PIECES = 8,
    GRAIN = 1 << 14 /* the elements that are worth a thread */
};

typedef struct drawing {
    const sbi_exec *exec;
    const sbi_draw_args *args;
    const sbi_kernels *kernels;
    int64_t count, piece_length; /* in elements */
} drawing;

typedef union buffer {
    _Alignas(64) float reals[SBI_DRAW_PIECE];
    uint64_t integers[SBI_DRAW_PIECE / 2];
} buffer;

/* Where elements [first, first + n) lie, if they are contiguous and of this type; else NULL. */
static void *in_place(const sbi_view *view, sb_dtype dtype, int64_t first, int64_t n) {
    const sbi_line line = sbi_line_at(view, first, n);
    return line.n == n && line.stride == 1 && line.dtype == dtype ? (void *)line.data : NULL;
}

static const float *read_piece(const drawing *d, float *staged, int64_t first, int64_t n) {
    const float *x = in_place(d->args->x, SB_FLOAT32, first, n);
    for (int64_t done = 0; !x && done < n;) {
        const sbi_line from = sbi_line_at(d->args->x, first + done, n - done);
        sbi_cast_line(d->kernels, (sbi_line){staged + done, 1, from.n, SB_FLOAT32}, from);
        done += from.n;
    }
    return x ? x : staged;
}

static void write_piece(const sbi_view *out, const void *staged, int64_t first, int64_t n) {
    const sbi_line from = {staged, 1, n, out->dtype};
    for (int64_t done = 0; done < n;) {
        const sbi_line to = sbi_line_at(out, first + done, n - done);
        sbi_move_line(to, sbi_line_part(from, done, to.n));
        done += to.n;
    }
}

static void integers(uint64_t *to, const uint32_t *words, int64_t n, int64_t low, uint64_t span) {
    for (int64_t i = 0; i < n; i++) {
        to[i] = (uint64_t)low + (words[2 * i] | (uint64_t)words[2 * i + 1] << 32) % span;
    }
}

static void draw_piece(const drawing *d, int64_t piece, float a, float b) {
    const sbi_draw_args *args = d->args;
    const int64_t first = piece * d->piece_length, n = sbi_min(d->piece_length, d->count - first);
    _Alignas(64) uint32_t words[SBI_DRAW_PIECE];
    buffer staged;
    void *direct = in_place(&args->out, args->out.dtype, first, n), *to = direct ? direct : &staged;
    if (args->kind == SBI_DRAW_INTEGERS) {
        d->kernels->draw->words(words, args->generator, (uint64_t)piece, 2 * n);
        integers(to, words, n, args->low, args->span);
    } else {
        const float *x = args->x ? read_piece(d, staged.reals, first, n) : NULL;
        d->kernels->draw->words(words, args->generator, (uint64_t)piece, n);
        d->kernels->draw->lines[args->kind](to, x, words, n, a, b);
    }
    if (!direct) {
        write_piece(&args->out, &staged, first, n);
    }
}

static sb_status draw_pieces(const void *argument, int64_t task) {
    const drawing *d = argument;
    const sbi_draw_args *args = d->args;
    SBI_TRY(sbi_exec_check(d->exec));
    const float scale = args->fan ? __builtin_sqrtf((float)args->spread / (float)args->fan) : 1;
    const int64_t end = sbi_min((task + 1) * TASK_PIECES, sbi_ceil_div(d->count, d->piece_length));
    for (int64_t piece = task * TASK_PIECES; piece < end; piece++) {
        draw_piece(d, piece, (float)args->a * scale, (float)args->b * scale);
    }
    return SB_OK;
}

sb_status sbi_cpu_draw(const sbi_exec *exec, const sbi_draw_args *args) {
    const drawing d = {exec, args, sbi_cpu_kernels(exec), sbi_view_count(&args->out),
                       args->kind == SBI_DRAW_INTEGERS ? SBI_DRAW_PIECE / 2 : SBI_DRAW_PIECE};
    return sbi_parallel_for(sbi_threads_for(exec, d.count, GRAIN),
                            sbi_ceil_div(d.count, TASK_PIECES * d.piece_length), draw_pieces, &d);
}
