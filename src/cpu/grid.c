#include "cpu/grid.h"

#include "base/host.h"
#include "base/integer.h"

enum {
    /* Fetching a block's operands costs about as much as this many more rows and columns. */
    PACK_ROWS = 16,
    FETCH_COLUMNS = 8
};

int64_t sbi_cache_floats(void) {
    return sbi_min(sbi_host_get()->l2_bytes, 2 << 20) / (int64_t)sizeof(float);
}

static int64_t units(const sbi_grid_axis *axis) {
    return sbi_ceil_div(axis->size, axis->unit);
}

static int64_t largest_part(const sbi_grid_axis *axis, int64_t parts) {
    return sbi_min(axis->size, sbi_ceil_div(units(axis), parts) * axis->unit);
}

void sbi_grid_plan(sbi_grid *grid, int64_t batches, int threads) {
    const int64_t least_rows = grid->rows.parts = sbi_ceil_div(grid->rows.size, grid->rows.most);
    const int64_t least_columns = grid->columns.parts =
        sbi_ceil_div(grid->columns.size, grid->columns.most);
    if (threads == 1) {
        return;
    }
    double best = 0;
    for (int64_t rows = least_rows; rows < least_rows + threads && rows <= units(&grid->rows);
         rows++) {
        /* The cuts worth trying fill one, two or three rounds of all the threads. */
        const int64_t first = sbi_ceil_div(batches * rows * least_columns, threads);
        for (int64_t rounds = first; rounds < first + 3; rounds++) {
            const int64_t columns =
                sbi_min(rounds * threads / (batches * rows), units(&grid->columns));
            const double time = (double)sbi_ceil_div(batches * rows * columns, threads) *
                                (double)(largest_part(&grid->rows, rows) + PACK_ROWS) *
                                (double)(largest_part(&grid->columns, columns) + FETCH_COLUMNS);
            if (best == 0 || time < best) {
                best = time;
                grid->rows.parts = rows;
                grid->columns.parts = columns;
            }
        }
    }
}

/* The larger parts come first. */
static int64_t part_start(const sbi_grid_axis *axis, int64_t part) {
    const int64_t all = units(axis);
    return sbi_min(axis->size,
                   (part * (all / axis->parts) + sbi_min(part, all % axis->parts)) * axis->unit);
}

sbi_block sbi_grid_block(const sbi_grid *grid, int64_t index) {
    const int64_t i = index / grid->columns.parts, j = index % grid->columns.parts;
    const int64_t row = part_start(&grid->rows, i), column = part_start(&grid->columns, j);
    return (sbi_block){row, column, part_start(&grid->rows, i + 1) - row,
                       part_start(&grid->columns, j + 1) - column};
}
