#include "models.h"

#include <pthread.h>

#include "base/memory.h"
#include "cpu/cpu.h"
#include "tensor/context.h"

/* It is held while a model loads, so that two threads never load the same one. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sbi_php_model *cache;

void sbi_php_model_release(void *model) {
    sbi_php_model *own = model;
    if (own && atomic_fetch_sub(&own->references, 1) == 1) {
        sbi_php_files_free(&own->files);
        sbi_free(own);
    }
}

void sbi_php_share(zval *out, zend_class_entry *class, sbi_php_model *model) {
    void **slot = sbi_php_new(out, class, sbi_php_model_release);
    model->references++;
    *slot = model;
}

/* The caller owns `*out` from the start, so also after a failure or a fatal error. */
static sb_status create(sbi_php_model **out, const sbi_php_wish *w) {
    sbi_php_model *model = *out = sbi_alloc(sizeof *model);
    if (!model) {
        return SB_ERROR_MEMORY;
    }
    *model = (sbi_php_model){.references = 1,
                             .kind = w->kind,
                             .device = w->device->name,
                             .is_preloaded = w->is_preloaded};
    strlcpy(model->name, w->name, sizeof model->name);
    return sbi_php_files_read(&model->files, w);
}

static sbi_php_model *unlink_model(sbi_php_model **link) {
    sbi_php_model *model = *link;
    *link = model->next;
    return model;
}

/* Preloaded models are not counted, and stay. */
static void evict(zend_long room) {
    for (sbi_php_model **link = &cache; *link;) {
        if ((*link)->is_preloaded || room-- > 0) {
            link = &(*link)->next;
        } else {
            sbi_php_model_release(unlink_model(link));
        }
    }
}

/* The link to it, or the list's last, which is NULL. */
static sbi_php_model **find(const sbi_php_wish *w, bool by_alias) {
    sbi_php_model **link = &cache;
    for (const sbi_php_model *model; (model = *link); link = &(*link)->next) {
        if (model->kind == w->kind && model->device == w->device->name &&
            (by_alias ? sbi_php_is_alias(w, model->name) : strcmp(model->name, w->name) == 0)) {
            break;
        }
    }
    return link;
}

static bool is_stale(const sbi_php_model *model, const sbi_php_wish *w) {
    const sbi_php_watch *watch = &model->files.watch;
    const bool has_new_commit = *w->name != '/' && strcmp(sbi_php_watch_root(watch), w->root) != 0;
    return has_new_commit || sbi_php_watch_has_changed(watch);
}

static sb_status find_or_create(sbi_php_model **out, sbi_php_wish *w) {
    sbi_php_model **link = find(w, false);
    link = *link ? link : find(w, true);
    if (*link && is_stale(*link, w)) {
        w->is_preloaded |= (*link)->is_preloaded;
        sbi_php_model_release(unlink_model(link));
    } else if (*link) {
        SBI_TRY(sbi_php_watch_allow(&(*link)->files.watch));
        *out = unlink_model(link);
    }
    SBI_TRY(*out ? SB_OK : create(out, w));
    (*out)->references++;
    (*out)->next = cache;
    cache = *out;
    evict(SBI_PHP(cache_size));
    return SB_OK;
}

/* Checking open_basedir may run out of PHP's memory, which must not leave the lock held. */
static sb_status fetch(sbi_php_model **out, sbi_php_wish *w, const char *path) {
    SBI_TRY(sbi_php_locate(w, path));
    volatile sb_status status = SB_OK;
    pthread_mutex_lock(&lock);
    zend_try {
        status = find_or_create(out, w);
    }
    zend_catch {
        pthread_mutex_unlock(&lock);
        zend_bailout();
    }
    zend_end_try();
    pthread_mutex_unlock(&lock);
    return status;
}

sb_status sbi_php_load(zval *out, zend_class_entry *class, sbi_php_kind kind, const char *path) {
    sb_context *context;
    SBI_TRY(sbi_php_context(&context));
    sbi_php_wish w = {.kind = kind,
                      .device = kind == SBI_PHP_TOKENIZER ? sbi_cpu_device() : context->device,
                      .threads = context->threads};
    return fetch((sbi_php_model **)sbi_php_new(out, class, sbi_php_model_release), &w, path);
}

static void preload(const char *path) {
    const char *suffix = strrchr(path, '.') ? strrchr(path, '.') : "";
    sbi_php_wish w = {.kind = strcasecmp(suffix, ".onnx") == 0   ? SBI_PHP_ONNX
                              : strcasecmp(suffix, ".json") == 0 ? SBI_PHP_TOKENIZER
                                                                 : SBI_PHP_LANGUAGE,
                      .device = sbi_cpu_device(),
                      .threads = 1,
                      .is_preloaded = true};
    sbi_php_model *model = NULL;
    const sb_status status =
        w.kind == SBI_PHP_TOKENIZER || strcmp(sbi_php_device_name(), "cpu") == 0
            ? fetch(&model, &w, path)
            : SBI_FAIL(
                  SB_ERROR_DEVICE,
                  "%.600s is left to each worker, since device %.64s can't be opened before a fork",
                  path, sbi_php_device_name());
    sbi_php_model_release(model);
    if (status == SB_OK) {
        return;
    }
    /* Not as a PHP warning, which the usual settings of a server would show to nobody. */
    sbi_set_error("samebits.preload: %.1000s", sb_last_error());
    php_log_err(sb_last_error());
}

void sbi_php_preload(void) {
    for (const char *rest = SBI_PHP(preload); *(rest += strspn(rest, ", \t\r\n"));) {
        size_t length = strcspn(rest, ",\r\n");
        const char *start = rest;
        for (rest += length; start[length - 1] == ' ' || start[length - 1] == '\t'; length--) {
        }
        char path[MAXPATHLEN + 1];
        snprintf(path, sizeof path, "%.*s", (int)length, start);
        preload(path);
    }
}

void sbi_php_forget_models(void) {
    while (cache) {
        sbi_php_model_release(unlink_model(&cache));
    }
}

static sbi_php_model *retain_model_at(int index, bool *is_preloaded) {
    pthread_mutex_lock(&lock);
    sbi_php_model *model = cache;
    for (; model && index > 0; index--) {
        model = model->next;
    }
    if (model) {
        model->references++;
        *is_preloaded = model->is_preloaded;
    }
    pthread_mutex_unlock(&lock);
    return model;
}

void sbi_php_list_models(zval *out) {
    array_init(out);
    bool has_more = true;
    for (int index = 0; has_more; index++) {
        zval holder, facts;
        bool is_preloaded = false;
        void **slot = sbi_php_new(&holder, sbi_php.tokenizer, sbi_php_model_release);
        const sbi_php_model *model = *slot = retain_model_at(index, &is_preloaded);
        has_more = model != NULL;
        if (model && sbi_php_watch_allow(&model->files.watch) == SB_OK) {
            array_init(&facts);
            add_assoc_string(&facts, "name", model->name);
            add_assoc_string(&facts, "device", model->device);
            add_assoc_bool(&facts, "preloaded", is_preloaded);
            add_next_index_zval(out, &facts);
        }
        zval_ptr_dtor(&holder);
    }
}
