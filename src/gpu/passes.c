#include "gpu/passes.h"

#include "base/args/reduce.h"
#include "gpu/primitives.h"

/* Turns the units' results of the present pass into the rows'. */
static sb_status settle(sbi_job *job, const gpu_rows *rows, const sbi_view *ledger) {
    const int64_t count = rows->kept.count;
    const bool maximum = rows->pass == 0 && rows->first_is_maximum;
    for (int which = 0; which < rows->sums[rows->pass]; which++) {
        sbi_reduce_args args = {maximum ? SBI_REDUCE_MAX : SBI_REDUCE_SUM, .out = *ledger};
        sbi_view units = *ledger;
        units.offset = (LAST_PASS * PASS_SUMS + which * rows->chunks) * count;
        args.out.offset = (rows->pass * PASS_SUMS + which) * count;
        args.out.shape[0] = count;
        args.x = sbi_rows_of_units(rows, &units, &args.out);
        SBI_TRY(sbi_gpu_reduce(job, &args));
    }
    return SB_OK;
}

sb_status sbi_run_passes(sbi_job *job, const char *kernel, gpu_rows *rows, size_t params_size,
                         void **buffers, int buffer_count) {
    sbi_rows_join_chunks(rows);
    const int64_t groups = sbi_rows_groups(rows);
    if (rows->parts < rows->chunks) {
        const int64_t size = (LAST_PASS + rows->chunks) * PASS_SUMS * rows->kept.count;
        sbi_view ledger;
        SBI_TRY(sbi_job_temporary(job, &ledger, SB_FLOAT32, 1, &size));
        buffers[0] = ledger.memory;
        for (rows->pass = 0; rows->pass < LAST_PASS; rows->pass++) {
            if (rows->sums[rows->pass] > 0) {
                SBI_TRY(sbi_job_launch(job, kernel, groups, ROWS_THREADS, rows, params_size,
                                       buffers, buffer_count));
                SBI_TRY(settle(job, rows, &ledger));
            }
        }
    }
    return sbi_job_launch(job, kernel, groups, ROWS_THREADS, rows, params_size, buffers,
                          buffer_count);
}
