/* The kernels' source text, which the build embeds. A program is one .cl file of gpu/kernels. */
#ifndef SBI_GPU_SOURCES_H
#define SBI_GPU_SOURCES_H

#include "gpu/tiles.h"

typedef struct sbi_source {
    const char *path; /* under src/ */
    const unsigned char *text;
} sbi_source;

/* Ends with a NULL path. cmake/Embed.cmake writes both. */
extern const sbi_source sbi_sources[];
/* A digest of all the library's source files. */
extern const char sbi_build_digest[];

bool sbi_source_is_program(const sbi_source *source);

/* The whole text to compile, with a NUL: the tile sizes, the dialect, and the program with its
 * includes in place. */
sb_status sbi_source_expand(const sbi_source *program, const sbi_tiles *tiles, sbi_bytes *text);

#endif
