/* The panels primitive. A packed matrix is [panel][k][the panel's columns]. */
#include "base/args/panels.h"

#include "base/pool.h"
#include "cpu/cast.h"
#include "cpu/primitives.h"

enum {
    THREAD_ELEMENTS = 64 << 10,
    PIECE = 256 /* of k; its part of a panel stays in cache */
};

typedef struct plan {
    const sbi_exec *exec;
    const sbi_kernels *kernels;
    const sbi_panels_args *args;
} plan;

/* Where a column starts. Two vectors of bfloat16 share their 32-bit words, the first in the low
 * halves, so that a shift and a mask widen them. */
static int64_t column_start(const plan *p, int64_t column) {
    const sbi_view *panels = p->args->panels;
    const int64_t lanes = p->kernels->lanes, j = column % p->kernels->panel;
    const int64_t half = (j / lanes + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) % 2;
    const int64_t paired = j - j % (2 * lanes) + j % lanes * 2 + half;
    return (column - j) * panels->shape[0] + (panels->dtype == SB_BFLOAT16 ? paired : j);
}

#define MOVE_COLUMN(type)                                                                          \
    for (int64_t i = 0; i < depth; i++) {                                                          \
        ((type *)panels)[to + i * width] = ((const type *)plain)[from + i * strides[0]];           \
    }

static void write_columns(const plan *p, int64_t first, int64_t end, int64_t k, int64_t depth) {
    const sbi_panels_args *a = p->args;
    const int64_t width = p->kernels->panel, *strides = a->plain->strides;
    void *panels = sbi_view_address(a->panels), *plain = sbi_view_address(a->plain);
    for (int64_t j = first; j < end; j++) {
        const int64_t to = column_start(p, j) + (a->row + k) * width;
        const int64_t from = k * strides[0] + (j - a->column) * strides[1];
        if (a->panels->dtype == SB_FLOAT32) {
            MOVE_COLUMN(uint32_t)
        } else {
            MOVE_COLUMN(uint16_t)
        }
    }
}

static sb_status write_panel(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_panels_args *a = p->args;
    const int64_t width = p->kernels->panel, *shape = a->plain->shape;
    const int64_t start = (a->column / width + index) * width;
    const int64_t first = sbi_max(start, a->column),
                  end = sbi_min(start + width, a->column + shape[1]);
    if (a->panels->dtype == SB_FLOAT32 && end - first == width) {
        const sbi_matrix from = {sbi_view_address(a->plain), a->plain->strides[0],
                                 a->plain->strides[1]};
        float *to = (float *)sbi_view_address(a->panels) + column_start(p, first) + a->row * width;
        p->kernels->pack(to, width, 0, sbi_matrix_at(from, 0, first - a->column), shape[0], width);
    } else {
        for (int64_t k = 0; k < shape[0]; k += PIECE) {
            write_columns(p, first, end, k, sbi_min(PIECE, shape[0] - k));
        }
    }
    return sbi_exec_check(p->exec);
}

static sb_status read_column(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_view *panels = p->args->panels, *plain = p->args->plain;
    const int64_t start = column_start(p, p->args->columns[index]);
    const char *from =
        (char *)sbi_view_address(panels) + start * (int64_t)sb_dtype_size(panels->dtype);
    const float *to = (float *)sbi_view_address(plain) + index * plain->strides[0];
    sbi_cast_line(p->kernels, (sbi_line){to, plain->strides[1], plain->shape[1], SB_FLOAT32},
                  (sbi_line){from, p->kernels->panel, plain->shape[1], panels->dtype});
    return SB_OK;
}

sb_status sbi_cpu_panels(const sbi_exec *exec, const sbi_panels_args *args) {
    const plan p = {exec, sbi_cpu_kernels(exec), args};
    const int64_t width = p.kernels->panel, count = sbi_view_count(args->plain);
    if (args->columns) {
        return sbi_parallel_for(sbi_threads_for(exec, count, THREAD_ELEMENTS / width),
                                args->plain->shape[0], read_column, &p);
    }
    return sbi_parallel_for(sbi_threads_for(exec, count, THREAD_ELEMENTS),
                            sbi_ceil_div(args->column % width + args->plain->shape[1], width),
                            write_panel, &p);
}
