/* The kernels of the instruction set being compiled; cpu/kernels.h says what each does. */
#ifndef SBI_CPU_KERNELS_TABLE_H
#define SBI_CPU_KERNELS_TABLE_H

#include "base/integer.h"
#include "cpu/kernels.h"
#include "cpu/simd/simd.h"

void KERNEL(tiles)(const sbi_product *product);
void KERNEL(stream_rows)(const sbi_product *product, float *chains);
void KERNEL(stream_columns)(const sbi_product *product);
void KERNEL(dot)(const sbi_product *product);
void KERNEL(pack)(float *to, int64_t width, int64_t panel_stride, sbi_matrix from, int64_t k,
                  int64_t n);
void KERNEL(add_chains)(float *totals, const float *chains, int64_t stride, int64_t count,
                        int64_t n);
void KERNEL(scale)(sbi_matrix c, sbi_matrix totals, int64_t m, int64_t n, float alpha, float beta);
void KERNEL(add_bias)(sbi_matrix c, sbi_matrix bias, int64_t m, int64_t n);
void KERNEL(to_float)(float *to, int64_t to_stride, sbi_line from);
void KERNEL(fill)(void *to, const void *element, int64_t n);
void KERNEL(to_double)(double *to, sbi_line from);
void KERNEL(range)(sbi_line from, double *least, double *greatest);
void KERNEL(fixed_encode)(void *to, sbi_line from, bool encoded, sbi_fixed_method method);
void KERNEL(fixed_tiles)(void *sums, int64_t stride, const void *a, const void *b, int64_t k,
                         int64_t panels, sbi_fixed_method method);
float KERNEL(sum)(const float *x, int64_t n);
bool KERNEL(scan)(const sbi_scan_block *block);
void KERNEL(expectations)(const sbi_expectations *line);

#define SBI_DECLARE_KERNELS(name) extern const struct sbi_##name##_kernels KERNEL(name##_kernels);
SBI_KERNEL_FAMILIES(SBI_DECLARE_KERNELS)

#endif
