/* Cutting a batch of m x n outputs into blocks, one task each. The cut changes only speed. */
#ifndef SBI_CPU_GRID_H
#define SBI_CPU_GRID_H

#include <stdint.h>

typedef struct sbi_grid_axis {
    int64_t size;
    int64_t unit;  /* blocks start at multiples of this */
    int64_t most;  /* the largest block; a multiple of the unit */
    int64_t parts; /* the result */
} sbi_grid_axis;

typedef struct sbi_grid {
    sbi_grid_axis rows, columns;
} sbi_grid;

typedef struct sbi_block {
    int64_t row, column, m, n;
} sbi_block;

/* The multiply-adds that are worth waking a thread for: a few microseconds of them. */
#define SBI_PRODUCT_GRAIN 400000

/* The floats of L2 that a task may plan on. */
int64_t sbi_cache_floats(void);

/* Sets the parts so that the last thread finishes soonest. */
void sbi_grid_plan(sbi_grid *grid, int64_t batches, int threads);

static inline int64_t sbi_grid_blocks(const sbi_grid *grid) {
    return grid->rows.parts * grid->columns.parts;
}

sbi_block sbi_grid_block(const sbi_grid *grid, int64_t index);

#endif
