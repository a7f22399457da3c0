/* Copying a box of floats: by rows, by squares transposed in registers, or one at a time. */
#include "cpu/kernels/conv.h"

INLINE void copy_row(float *restrict to, const float *restrict from, int64_t n) {
    if (n >= LANES) {
        for (int64_t i = 0; i < n - LANES; i += LANES) {
            vf_store(to + i, vf_load(from + i));
        }
        vf_store(to + n - LANES, vf_load(from + n - LANES));
        return;
    }
    /* Two pieces that may overlap, since a masked store is slow on some processors. */
    UNROLL
    for (int piece = LANES / 2; piece > 0; piece /= 2) {
        if (n >= piece) {
            memcpy(to, from, (size_t)piece * sizeof *to);
            memcpy(to + n - piece, from + n - piece, (size_t)piece * sizeof *to);
            return;
        }
    }
}

static void move_rows(float *to, const float *from, const sbi_move_loops *loops) {
    const sbi_move_loops l = *loops;
    for (int64_t i = 0; i < l.n[0]; i++) {
        for (int64_t j = 0; j < l.n[1]; j++) {
            copy_row(to + i * l.to[0] + j * l.to[1], from + i * l.from[0] + j * l.from[1], l.n[2]);
        }
    }
}

/* A very short last loop, such as a kernel's taps, changes places with a longer one. */
static void move_scattered(float *to, const float *from, const sbi_move_loops *loops) {
    const int inner = loops->n[2] >= 4 ? 2 : loops->n[1] >= 4 ? 1 : 0;
    const int outer = inner == 0, middle = 3 - inner - outer;
    const int64_t n = loops->n[inner], to_step = loops->to[inner], from_step = loops->from[inner];
    const int64_t *far = loops->outward ? loops->to : loops->from;
    for (int64_t i = 0; i < loops->n[outer]; i++) {
        for (int64_t j = 0; j < loops->n[middle]; j++) {
            float *row = to + i * loops->to[outer] + j * loops->to[middle];
            const float *source = from + i * loops->from[outer] + j * loops->from[middle];
            for (int64_t k = 0; k < n;) {
                prefetch_l1(loops->outward ? row : source, far[outer] + k * far[inner]);
#pragma GCC unroll 4
                for (const int64_t end = sbi_min(k + LINE / 2, n); k < end; k++) {
                    row[k * to_step] = source[k * from_step];
                }
            }
        }
    }
}

typedef struct turn {
    int64_t to_row, from_row;
    int64_t far_row, ahead; /* in the tensor: between a square's rows, and to a later square */
} turn;

/* LANES rows of `columns` floats become `columns` whole vectors. */
INLINE void turn_square(const turn *t, float *to, const float *from, int columns) {
    vf square[LANES];
    vf_load_square(square, from, t->from_row, LANES, columns);
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (i < columns) {
            __asm__("" : "+r"(to));
            vf_store(to, square[i]);
            to += i + 1 < columns ? t->to_row : 0;
        }
    }
}

static __attribute__((noinline)) void turn_whole(const turn *t, float *to, const float *from,
                                                 const float *far) {
    UNROLL
    for (int i = 0; i < LANES; i++) {
        prefetch_l2(far, t->ahead + i * t->far_row);
    }
    turn_square(t, to, from, LANES);
}

static __attribute__((noinline)) void turn_edge(const turn *t, float *to, const float *from,
                                                int rows, int columns) {
    if (rows == LANES && columns > LANES / 4) {
        turn_square(t, to, from, columns);
        return;
    }
    for (int j = 0; j < columns; j++) {
        UNROLL
        for (int i = 0; i < LANES; i++) {
            if (i < rows) {
                to[j * t->to_row + i] = from[i * t->from_row + j];
            }
        }
    }
}

/* How many of a loop's elements from *at a square takes. Near the end it steps back over some that
 * are done, if that makes it whole and enough are left to repay it. */
INLINE int take(int64_t *at, int64_t n, bool is_side) {
    const int64_t left = n - *at;
    if (!is_side || left >= LANES) {
        return is_side ? LANES : 1;
    }
    if (n > LANES && left > LANES / 4) {
        *at = n - LANES;
        return LANES;
    }
    return (int)left;
}

/* A square's rows are counted by loop `rows`, and its columns by loop `columns`. */
INLINE void move_squares(float *to, const float *from, const sbi_move_loops *loops, int rows,
                         int columns) {
    const sbi_move_loops l = *loops;
    const int64_t *far = l.outward ? loops->to : loops->from;
    const int outer = l.n[0] > 1 ? 0 : 1, plain = 3 - rows - columns;
    const turn t = {l.to[columns], l.from[rows], far[l.outward ? columns : rows],
                    far[outer] * (outer == plain ? 2 : LANES)};
    int size[3];
    for (int64_t i = 0; i < l.n[0]; i += size[0]) {
        size[0] = take(&i, l.n[0], plain != 0);
        for (int64_t j = 0; j < l.n[1]; j += size[1]) {
            size[1] = take(&j, l.n[1], plain != 1);
            for (int64_t k = 0; k < l.n[2]; k += size[2]) {
                size[2] = take(&k, l.n[2], plain != 2);
                float *target = to + i * l.to[0] + j * l.to[1] + k * l.to[2];
                const float *source = from + i * l.from[0] + j * l.from[1] + k * l.from[2];
                if (size[rows] == LANES && size[columns] == LANES) {
                    turn_whole(&t, target, source, l.outward ? target : source);
                } else {
                    turn_edge(&t, target, source, size[rows], size[columns]);
                }
            }
        }
    }
}

void KERNEL(conv_move)(float *to, const float *from, const sbi_move_loops *loops) {
    const int along = loops->along_to, columns = loops->along_from;
    /* An image's colours are too few for squares. */
    const int rows = along >= 0 && loops->n[along] <= 3 && !loops->outward ? -1 : along;
    if (along == 2 && columns == 2) {
        move_rows(to, from, loops);
    } else if (rows == 2 && columns == 1) {
        move_squares(to, from, loops, 2, 1);
    } else if (rows == 2 && columns == 0) {
        move_squares(to, from, loops, 2, 0);
    } else if (rows == 1 && columns == 2) {
        move_squares(to, from, loops, 1, 2);
    } else if (rows == 0 && columns == 2) {
        move_squares(to, from, loops, 0, 2);
    } else {
        move_scattered(to, from, loops);
    }
}
