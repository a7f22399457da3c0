#include "gpu/tiles.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"

/* A tile's totals are a second set of accumulators, so 8 by 8 a thread takes over 200 registers. */
static const sbi_tiles candidates[] = {
    {"small", 64, 64, 16, 4, 4, 32, 32},
    {"medium", 128, 64, 16, 8, 4, 32, 64},
    {"large", 128, 128, 8, 8, 8, 64, 64},
};

/* The first whose prefix fits. */
static const struct {
    const char *architecture, *tiles;
} table[] = {
    {"sm_6", "medium"}, {"sm_7", "medium"}, {"sm_", "large"}, {"gfx", "medium"}, {"", "small"}};

const sbi_tiles *sbi_tiles_at(int index) {
    return index >= 0 && index < (int)SBI_COUNT(candidates) ? &candidates[index] : NULL;
}

sb_status sbi_tiles_choose(const sbi_gpu_facts *facts, const sbi_tiles **tiles) {
    const char *name = getenv("SAMEBITS_TILES");
    for (size_t row = 0; !name || !*name; row++) {
        const char *prefix = table[row].architecture;
        name = strncmp(facts->architecture, prefix, strlen(prefix)) == 0 ? table[row].tiles : NULL;
    }
    for (int i = 0; (*tiles = sbi_tiles_at(i)); i++) {
        if (strcmp((*tiles)->name, name) == 0) {
            return SB_OK;
        }
    }
    return SBI_FAIL(SB_ERROR_VALUE, "SAMEBITS_TILES is '%.32s', but must be small, medium or large",
                    name);
}
