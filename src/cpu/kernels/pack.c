/* Copying a matrix into panels. Only whole vectors are stored; lanes past n get +0. */
#include "cpu/kernels/table.h"

typedef struct panels {
    float *data;
    int64_t width, stride;
} panels;

/* Hardware prefetchers start over at each row, so the source is asked for some 8 KiB early. */
static void pack_rows(panels to, sbi_matrix from, int64_t k, int64_t n) {
    const int64_t ahead = sbi_min(sbi_ceil_div(2048, n), 8) * from.row;
    for (int64_t i = 0; i < k; i++) {
        const float *row = from.data + i * from.row;
        for (int64_t start = 0, panel = 0; start < n; start += to.width, panel++) {
            float *out = to.data + panel * to.stride + i * to.width;
            const int64_t columns = sbi_min(to.width, n - start);
            if (columns == PANEL) {
                UNROLL
                for (int j = 0; j < PANEL; j += LINE) {
                    prefetch_l1(row, ahead + start + j);
                }
                UNROLL
                for (int j = 0; j < PANEL; j += LANES) {
                    vf_store(out + j, vf_load(row + start + j));
                }
                continue;
            }
            for (int64_t j = 0; j < columns; j += LANES) {
                vf_store(out + j, vf_load_n(row + start + j, (int)sbi_min(LANES, columns - j)));
            }
        }
    }
}

INLINE void pack_square(float *out, int64_t width, const float *from, int64_t stride, int columns,
                        int depth) {
    vf square[LANES];
    vf_load_square(square, from, stride, columns, depth);
    UNROLL
    for (int i = 0; i < LANES; i++) {
        if (i < depth) {
            vf_store(out + i * width, square[i]);
        }
    }
}

/* One vector's width of columns, each contiguous. */
static void pack_columns(float *out, int64_t width, sbi_matrix from, int64_t k, int columns) {
    int64_t i = 0;
    for (; columns == LANES && i + LANES <= k; i += LANES) {
        for (int j = LANES; j < 2 * LANES && i % LINE == 0; j++) {
            prefetch_l1(from.data, j * from.column + i);
        }
        pack_square(out + i * width, width, from.data + i, from.column, LANES, LANES);
    }
    for (; i < k; i += LANES) {
        pack_square(out + i * width, width, from.data + i, from.column, columns,
                    (int)sbi_min(LANES, k - i));
    }
}

static void pack_scattered(float *out, int64_t width, sbi_matrix from, int64_t k, int columns) {
    for (int64_t i = 0; i < k; i++) {
        for (int j = 0; j < LANES; j++) {
            out[i * width + j] = j < columns ? *sbi_matrix_at(from, i, j).data : 0;
        }
    }
}

void KERNEL(pack)(float *to, int64_t width, int64_t panel_stride, sbi_matrix from, int64_t k,
                  int64_t n) {
    if (from.column == 1) {
        pack_rows((panels){to, width, panel_stride}, from, k, n);
        return;
    }
    for (int64_t j = 0; j < n; j += LANES) {
        float *out = to + j / width * panel_stride + j % width;
        (from.row == 1 ? pack_columns : pack_scattered)(out, width, sbi_matrix_at(from, 0, j), k,
                                                        (int)sbi_min(LANES, n - j));
    }
}
