/* Choices for mutations and feeds. */
#include "base/integer.h"
#include "fuzz.h"

static uint64_t state;

void fuzz_seed(unsigned seed) {
    state = seed;
}

size_t fuzz_below(size_t count) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return count ? (size_t)(state >> 33) % count : 0;
}

int64_t fuzz_odd_integer(void) {
    static const int64_t ends[] = {INT64_MAX, INT64_MIN, INT64_MAX - 1, INT64_MIN + 1, 0, 1, -1};
    switch (fuzz_below(4)) {
    case 0: return ends[fuzz_below(SBI_COUNT(ends))];
    case 1:
        return ((INT64_C(1) << fuzz_below(63)) - (int64_t)fuzz_below(2)) * (fuzz_below(4) ? 1 : -1);
    case 2: return (int64_t)fuzz_below(36) - 6;
    default: return (int64_t)fuzz_below(5);
    }
}
