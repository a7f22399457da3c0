#include "cpu/kernels/table.h"

#define QUOTE(word) #word
#define NAME(isa) QUOTE(isa)

const sbi_kernels KERNEL(kernels) = {
    .name = NAME(SBI_ISA),
    .lanes = LANES,
    .tile_rows = TILE_ROWS,
    .panel = PANEL,
    .tiles = KERNEL(tiles),
    .stream_rows = KERNEL(stream_rows),
    .stream_columns = KERNEL(stream_columns),
    .dot = KERNEL(dot),
    .pack = KERNEL(pack),
    .add_chains = KERNEL(add_chains),
    .scale = KERNEL(scale),
    .to_float = KERNEL(to_float),
    .range = KERNEL(range),
    .fixed_encode = KERNEL(fixed_encode),
    .fixed_tiles = KERNEL(fixed_tiles),
    .sum = KERNEL(sum),
    .scan = KERNEL(scan),
    .expectations = KERNEL(expectations),
};
