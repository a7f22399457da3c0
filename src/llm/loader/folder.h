/* The files of a model's folder, and the record of those that have been read. */
#ifndef SBI_LLM_LOADER_FOLDER_H
#define SBI_LLM_LOADER_FOLDER_H

#include "formats/hub.h"
#include "formats/json/json.h"
#include "samebits/llm.h"

typedef struct sbi_model_files {
    const char *name; /* the model's, as it was given */
    sbi_model_folder folder;
    char path[SBI_PATH_SIZE]; /* of the latest file that was asked for */
    sbi_bytes read;           /* of sb_llm_file, whose names it owns */
} sbi_model_files;

bool sbi_model_has_file(sbi_model_files *files, const char *name);

/* Sets `path`, and fails unless that is a regular file. The message names it. */
sb_status sbi_model_find_file(sbi_model_files *files, const char *name);

sb_status sbi_model_record_file(sbi_model_files *files, const char *name, const char *digest);

/* Finds, reads and records a JSON object. The caller gives `root` to json_decref, always. */
sb_status sbi_model_read_json(sbi_model_files *files, json_t **root, const char *name);

#endif
