/* Finding a model's files and reading them, within open_basedir. */
#ifndef SBI_PHP_MODEL_FILES_H
#define SBI_PHP_MODEL_FILES_H

#include "base/backend.h"
#include "extension.h"
#include "samebits/receipt.h"
#include "samebits/tokenizer.h"
#include "watch.h"

typedef enum sbi_php_kind {
    SBI_PHP_TOKENIZER,
    SBI_PHP_LANGUAGE,
    SBI_PHP_ONNX
} sbi_php_kind;

typedef struct sbi_php_wish {
    sbi_php_kind kind;
    const sbi_device *device;
    int threads;
    bool is_preloaded;
    char name[MAXPATHLEN]; /* an absolute path, or a name on the hub */
    char root[MAXPATHLEN]; /* the file or the folder */
} sbi_php_wish;

/* Start from {0}. */
typedef struct sbi_php_files {
    sbi_php_watch watch;
    sb_tokenizer *tokenizer; /* a language model has one too */
    sb_llm *llm;
    sb_onnx_model *onnx;
} sbi_php_files;

/* Sets the wish's name and root. */
sb_status sbi_php_locate(sbi_php_wish *wish, const char *path);
/* Whether a name of the wish's kind is another path to the same place. */
bool sbi_php_is_alias(const sbi_php_wish *wish, const char *name);

/* Free them after a failure too. */
sb_status sbi_php_files_read(sbi_php_files *files, const sbi_php_wish *wish);
void sbi_php_files_free(sbi_php_files *files);

#endif
