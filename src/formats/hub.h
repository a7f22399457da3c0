/* Finding a model's folder, by its path or in the Hugging Face cache. Nothing is downloaded. */
#ifndef SBI_FORMATS_HUB_H
#define SBI_FORMATS_HUB_H

#include "formats/paths.h"

/* The arguments with which `hf download` fetches only the files that we read. */
#define SBI_HUB_PATTERNS "--include '*.json' --include 'model*.safetensors' --include '*.jinja'"

typedef struct sbi_model_folder {
    char path[SBI_PATH_SIZE];
    char revision[41]; /* the commit, for a name on the hub; empty for a folder */
} sbi_model_folder;

/* `name` is a folder, or else OWNER/NAME or NAME, with or without @REVISION. A name that the cache
 * lacks is SB_ERROR_IO, with the `hf download` command to run. */
sb_status sbi_hub_resolve(sbi_model_folder *folder, const char *name);

/* Only the second of those: for a name that is not trusted to be a path. */
sb_status sbi_hub_find(sbi_model_folder *folder, const char *name);

#endif
