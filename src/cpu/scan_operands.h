/* Bringing a block of a scan's operands, of any type and layout, to the kernel's float32 rows.
 * Those that are in that form already are used where they lie. */
#ifndef SBI_CPU_SCAN_OPERANDS_H
#define SBI_CPU_SCAN_OPERANDS_H

#include "cpu/kernels.h"
#include "cpu/scan_block.h"

/* Strides are in elements, along the block's rows and columns and along actions. */
typedef struct sbi_operand {
    char *data; /* NULL for an absent role */
    sb_dtype dtype;
    int64_t size, row, column, action;
} sbi_operand;

/* The elements of an actions axis that are converted at a time. */
#define SBI_SCAN_PATCH 16

typedef struct sbi_scan_buffers {
    float roles[SBI_ROLE_LAST + 1][SBI_SCAN_BLOCK];
    float patches[3][SBI_SCAN_PATCH * SBI_DOT_BLOCK];
    float results[2][SBI_SCAN_BLOCK];
} sbi_scan_buffers;

static inline sbi_operand sbi_operand_at(sbi_operand x, int64_t row, int64_t column) {
    x.data += (row * x.row + column * x.column) * x.size;
    return x;
}

extern const float sbi_scan_zeros[SBI_SCAN_ROW];

/* Sets the block's `in` but for SBI_ROLE_LAST, and its `out`, from operands that start at it. */
void sbi_scan_fetch(const sbi_kernels *kernels, sbi_scan_block *block,
                    const sbi_operand operands[SBI_ROLES], sbi_scan_buffers *buffers);

/* Copies out the results that could not be written in place. */
void sbi_scan_deliver(const sbi_kernels *kernels, const sbi_scan_block *block,
                      const sbi_operand operands[SBI_ROLES]);

/* The error for a block that the kernel refused. */
sb_status sbi_scan_explain(const sbi_scan_block *block, const char *const names[SBI_ROLES]);

#endif
