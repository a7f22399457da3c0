/* Prints what the drivers give their compilers:
 *
 *     print_kernels                  the programs' paths
 *     print_kernels nvrtc|hiprtc     the flags, less the architecture
 *     print_kernels tiles ARCH       the tiles that the architecture gets
 *     print_kernels source PATH TILES    a program's whole text */
#include <stdio.h>
#include <string.h>

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/hip_api.h"
#include "gpu/sources.h"

static bool print_source(const char *path, const char *tiles_name) {
    const sbi_source *source = sbi_sources;
    while (source->path && strcmp(source->path, path) != 0) {
        source++;
    }
    const sbi_tiles *tiles;
    for (int i = 0; (tiles = sbi_tiles_at(i)) && strcmp(tiles->name, tiles_name) != 0; i++) {
    }
    sbi_bytes text = {0};
    const bool done = source->path && tiles && sbi_source_expand(source, tiles, &text) == SB_OK &&
                      puts(text.data) >= 0;
    sbi_bytes_free(&text);
    return done;
}

static bool print_tiles(const char *architecture) {
    sbi_gpu_facts facts = {0};
    const sbi_tiles *tiles;
    snprintf(facts.architecture, SBI_FACT_SIZE, "%s", architecture);
    return sbi_tiles_choose(&facts, &tiles) == SB_OK && puts(tiles->name) >= 0;
}

int main(int argc, char **argv) {
    if (argc == 1) {
        for (const sbi_source *source = sbi_sources; source->path; source++) {
            if (sbi_source_is_program(source)) {
                puts(source->path);
            }
        }
    } else if (argc == 2) {
        puts(strcmp(argv[1], "nvrtc") == 0 ? SBI_NVRTC_FLAGS : SBI_HIPRTC_FLAGS);
    } else if (argc == 3 ? !print_tiles(argv[2]) : !print_source(argv[2], argv[3])) {
        fprintf(stderr, "could not print that: %s\n", sb_last_error());
        return 1;
    }
    return 0;
}
