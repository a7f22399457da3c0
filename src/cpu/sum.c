#include "cpu/sum.h"

#include <string.h>

#include "base/integer.h"
#include "math/bits.h"

void sbi_sum_start(sbi_sum *sum, const sbi_kernels *kernels) {
    sum->kernels = kernels;
    memset(sum->held, 0, sizeof sum->held);
}

/* Moves a level's sum up, and on through every level that this fills. The sum of one chunk's sum
 * is that sum, so it does no harm to move a level that turns out to be the top. */
static void carry_up(sbi_sum *sum, int level) {
    do {
        const float total = sum->kernels->sum(sum->pending[level], sum->held[level]);
        sum->held[level++] = 0;
        sum->pending[level][sum->held[level]++] = total;
    } while (sum->held[level] == SBI_SUM_CHUNK);
}

void sbi_sum_add(sbi_sum *sum, const float *x, int64_t n) {
    for (int64_t done = 0, taken; done < n; done += taken) {
        taken = sbi_min(n - done, SBI_SUM_CHUNK - sum->held[0]);
        memcpy(sum->pending[0] + sum->held[0], x + done, (size_t)taken * sizeof *x);
        sum->held[0] += taken;
        if (sum->held[0] == SBI_SUM_CHUNK) {
            carry_up(sum, 0);
        }
    }
}

float sbi_sum_finish(sbi_sum *sum) {
    for (int level = 0;; level++) {
        int64_t above = 0;
        for (int higher = level + 1; higher < SBI_SUM_LEVELS; higher++) {
            above += sum->held[higher];
        }
        if (above == 0) {
            return sbi_canonical(sum->kernels->sum(sum->pending[level], sum->held[level]));
        }
        if (sum->held[level] > 0) {
            carry_up(sum, level);
        }
    }
}
