/* Reductions of int64, which are exact in any order. The compiler vectorises these loops. */
#include "cpu/kernels/reduce.h"

static void sum_rows(uint64_t *restrict sums, sbi_integer_sequences x) {
    for (int64_t i = 0; i < x.count; i++) {
        uint64_t sum = 0;
        for (int64_t j = 0; j < x.n; j++) {
            sum += (uint64_t)x.data[i * x.stride + j];
        }
        sums[i] = sum;
    }
}

static void sum_columns(uint64_t *restrict sums, sbi_integer_sequences x) {
    memset(sums, 0, (size_t)x.count * sizeof *sums);
    for (int64_t j = 0; j < x.n; j++) {
        for (int64_t i = 0; i < x.count; i++) {
            sums[i] += (uint64_t)x.data[j * x.stride + i];
        }
    }
}

static void find_in_rows(int64_t *results, int32_t *places, int64_t flip, sbi_integer_sequences x) {
    for (int64_t i = 0; i < x.count; i++) {
        const int64_t *row = x.data + i * x.stride;
        int64_t greatest = INT64_MIN;
        for (int64_t j = 0; j < x.n; j++) {
            greatest = sbi_max(greatest, row[j] ^ flip);
        }
        int32_t place = 0;
        while ((row[place] ^ flip) != greatest) {
            place++;
        }
        results[i] = row[place];
        places[i] = place;
    }
}

static void find_in_columns(int64_t *restrict results, int32_t *restrict places, int64_t flip,
                            sbi_integer_sequences x) {
    memcpy(results, x.data, (size_t)x.count * sizeof *results);
    memset(places, 0, (size_t)x.count * sizeof *places);
    for (int32_t j = 1; j < x.n; j++) {
        for (int64_t i = 0; i < x.count; i++) {
            const int64_t term = x.data[j * x.stride + i];
            const bool greater = (term ^ flip) > (results[i] ^ flip);
            results[i] = greater ? term : results[i];
            places[i] = greater ? j : places[i];
        }
    }
}

void KERNEL(fold_integers)(int64_t *results, int32_t *places, bool sum, int64_t flip,
                           sbi_integer_sequences x) {
    if (sum) {
        (x.columns ? sum_columns : sum_rows)((uint64_t *)results, x);
    } else {
        (x.columns ? find_in_columns : find_in_rows)(results, places, flip, x);
    }
}
