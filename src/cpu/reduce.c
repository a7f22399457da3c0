#include "base/args/reduce.h"

#include "base/error.h"
#include "cpu/cast.h"
#include "cpu/lines.h"
#include "cpu/primitives.h"
#include "cpu/sum.h"
#include "math/bits.h"

sb_status sbi_cpu_reduce(const sbi_exec *exec, const sbi_reduce_args *args) {
    const sbi_kernels *kernels = sbi_cpu_kernels(exec);
    const int64_t rows = sbi_view_count(&args->out), n = sbi_view_count(&args->x) / rows;
    for (int64_t row = 0; row < rows; row++) {
        SBI_TRY(sbi_exec_check(exec));
        sbi_sum sum;
        sbi_sum_start(&sum, kernels);
        uint64_t exact = 0, integers[SBI_SUM_CHUNK];
        float floats[SBI_SUM_CHUNK];
        for (int64_t done = 0; done < n;) {
            const sbi_line line =
                sbi_line_at(&args->x, row * n + done, sbi_min(SBI_SUM_CHUNK, n - done));
            if (args->out.dtype == SB_INT64) {
                sbi_cast_line(kernels, (sbi_line){integers, 1, line.n, SB_INT64}, line);
                for (int64_t i = 0; i < line.n; i++) {
                    exact += integers[i];
                }
            } else {
                kernels->to_float(floats, 1, line);
                sbi_sum_add(&sum, floats, line.n);
            }
            done += line.n;
        }
        void *to = (void *)sbi_line_at(&args->out, row, 1).data;
        if (args->out.dtype == SB_INT64) {
            *(uint64_t *)to = exact;
        } else {
            const float total = sbi_sum_finish(&sum);
            *(float *)to = args->op == SBI_REDUCE_MEAN ? sbi_canonical(total / (float)n) : total;
        }
    }
    return SB_OK;
}
