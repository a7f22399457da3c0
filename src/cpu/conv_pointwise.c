/* A kernel of one tap over planes: each sample is the product weight[O, C] @ x[C, pixels], which
 * needs no transposing. */
#include "base/error.h"
#include "base/pool.h"
#include "cpu/conv.h"
#include "cpu/grid.h"
#include "cpu/product.h"

typedef struct plan {
    const sbi_conv *conv;
    sbi_product product; /* the first sample's */
    sbi_grid grid;
} plan;

static sb_status run_block(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_conv *c = p->conv;
    const int64_t blocks = sbi_grid_blocks(&p->grid), sample = index / blocks;
    const sbi_block block = sbi_grid_block(&p->grid, index % blocks);
    sbi_product x = p->product;
    x.m = block.m;
    x.n = block.n;
    x.a = sbi_matrix_at(x.a, block.row, 0);
    x.b.data += sample * c->x.sample + block.column;
    x.c.data += sample * c->y.sample + block.row * x.c.row + block.column;
    SBI_TRY(sbi_product_run(c->exec, &x, SBI_ROUTE_PACK));
    for (int64_t i = 0; i < x.m && c->bias.data; i++) {
        c->kernels->conv->add(x.c.data + i * x.c.row, x.n,
                              *sbi_conv_at(&c->bias, 0, block.row + i));
    }
    return SB_OK;
}

sb_status sbi_conv_pointwise(const sbi_conv *c) {
    const sbi_kernels *kernels = c->kernels;
    const int threads = sbi_conv_threads(c);
    plan p = {c,
              {.m = c->columns,
               .n = sbi_conv_pixels(c),
               .k = c->channels,
               .a = {c->weight.data, c->weight.column, c->weight.channel},
               .b = {c->x.data, c->x.channel, 1},
               .c = {c->y.data, c->y.column, 1}}};
    p.grid.rows = (sbi_grid_axis){p.product.m, kernels->tile_rows, 512 * kernels->tile_rows};
    p.grid.columns = (sbi_grid_axis){p.product.n, kernels->panel,
                                     sbi_product_width(kernels, &p.product, SBI_ROUTE_PACK)};
    sbi_grid_plan(&p.grid, c->samples, threads);
    return sbi_parallel_for(threads, c->samples * sbi_grid_blocks(&p.grid), run_block, &p);
}
