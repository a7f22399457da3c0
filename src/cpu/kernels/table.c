#include "cpu/kernels/table.h"

#define QUOTE(word) #word
#define NAME(isa) QUOTE(isa)
#define FAMILY(name) .name = &KERNEL(name##_kernels),

const sbi_kernels KERNEL(kernels) = {.name = NAME(SBI_ISA),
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
                                     .add_bias = KERNEL(add_bias),
                                     .to_float = KERNEL(to_float),
                                     .fill = KERNEL(fill),
                                     .to_double = KERNEL(to_double),
                                     .range = KERNEL(range),
                                     .fixed_encode = KERNEL(fixed_encode),
                                     .fixed_tiles = KERNEL(fixed_tiles),
                                     .sum = KERNEL(sum),
                                     .scan = KERNEL(scan),
                                     .expectations = KERNEL(expectations),
                                     SBI_KERNEL_FAMILIES(FAMILY)};
