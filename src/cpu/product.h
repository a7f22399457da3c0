/* One thread's share of a float32 matmul. */
#ifndef SBI_CPU_PRODUCT_H
#define SBI_CPU_PRODUCT_H

#include "cpu/kernels.h"

/* How b reaches the registers. Every route runs the same chains. */
typedef enum sbi_route {
    SBI_ROUTE_DOT,
    SBI_ROUTE_ROWS,     /* few rows of a: b streams by, row by row */
    SBI_ROUTE_COLUMNS,  /* few rows of a: b streams by, column by column */
    SBI_ROUTE_IN_PLACE, /* tiles read a compact b where it lies */
    SBI_ROUTE_PACK      /* tiles read panels, packed a block at a time */
} sbi_route;

sbi_route sbi_product_route(const sbi_kernels *kernels, const sbi_product *product);

/* The most columns that sbi_product_run takes: as many as keep its working set in cache. */
int64_t sbi_product_width(const sbi_kernels *kernels, const sbi_product *product, sbi_route route);
/* And the most rows. */
int64_t sbi_product_height(const sbi_kernels *kernels, const sbi_product *product);

/* Writes the totals. Uses the thread's SBI_SCRATCH_TASK. */
sb_status sbi_product_run(const sbi_exec *exec, const sbi_product *product, sbi_route route);

#endif
