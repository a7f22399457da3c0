/* Products and convolutions whose weights are packed at load, and the maps that follow them. */
#ifndef SBI_GRAPH_PRODUCTS_H
#define SBI_GRAPH_PRODUCTS_H

#include "graph/execute.h"
#include "graph/routine.h"
#include "ops/fused.h"

/* It has one of `matrix` and `filter`. */
typedef struct sbi_product_fusion {
    sbi_fused_steps fusion;
    sbi_routine routine; /* its first move takes x, and maybe a bias or x's zero point */
    const sb_packed *matrix;
    const sbi_filter *filter;
    int ndim;            /* the axes that x must have; 0 for any number */
    int64_t columns;     /* of the matrix */
    bool next_adds_bias; /* the second move can be the product's own bias */
} sbi_product_fusion;

typedef struct sbi_packer {
    sbi_plan *plan;
    const sbi_call *call;
    const int *uses;
    const sb_packed *(*matrices)[2]; /* by value, and by whether it is transposed */
} sbi_packer;

/* If the step is one whose weights can be packed, packs them and starts the routine. Otherwise
 * leaves `product`, which starts as {0}, without a `run`. */
sb_status sbi_product_begin(const sbi_packer *packer, sbi_product_fusion *product,
                            const sbi_plan_step *step);

/* The most moves that its routine may have. */
int sbi_product_room(const sbi_product_fusion *product);

/* Call this once the routine is whole. */
void sbi_product_end(const sbi_plan *plan, sbi_product_fusion *product);

#endif
