/* The process's loaded models, which outlive requests. All threads share them. */
#ifndef SBI_PHP_MODELS_H
#define SBI_PHP_MODELS_H

#include <stdatomic.h>

#include "model_files.h"

typedef struct sbi_php_model {
    atomic_long references;
    sbi_php_kind kind;
    char name[MAXPATHLEN]; /* an absolute path, or a name on the hub */
    const char *device;
    sbi_php_files files;
    /* Under the cache's lock. */
    struct sbi_php_model *next; /* one that was used less lately */
    bool is_preloaded;
} sbi_php_model;

/* For a static load method: makes `out` an object of the class, which holds the model. */
sb_status sbi_php_load(zval *out, zend_class_entry *class, sbi_php_kind kind, const char *path);

/* Makes `out` another object that holds the model. */
void sbi_php_share(zval *out, zend_class_entry *class, sbi_php_model *model);
void sbi_php_model_release(void *model);

/* Loads the models of samebits.preload on the CPU, with no thread. A failure is logged. */
void sbi_php_preload(void);
void sbi_php_forget_models(void);

/* A list of each cached model's name and device, and whether it was preloaded. */
void sbi_php_list_models(zval *out);

#endif
