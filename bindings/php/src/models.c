#include "models.h"

#include <pthread.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "cpu/cpu.h"
#include "formats/hub.h"
#include "tensor/context.h"

/* It is held while a model loads, so that two threads never load the same one. Nothing under it
 * allocates PHP's memory, since a fatal error would leave it held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sbi_php_model *cache;

typedef struct wish {
    sbi_php_kind kind;
    char name[MAXPATHLEN], root[MAXPATHLEN]; /* the root is the file or the folder */
    const sbi_device *device;
    int threads;
    bool is_preloaded;
} wish;

void sbi_php_model_release(void *model) {
    sbi_php_model *own = model;
    if (atomic_fetch_sub(&own->references, 1) == 1) {
        sb_tokenizer_release(own->tokenizer);
        sb_llm_release(own->llm);
        sb_onnx_destroy(own->onnx);
        sbi_php_watch_free(&own->watch);
        sbi_free(own);
    }
}

void sbi_php_share(zval *out, zend_class_entry *class, sbi_php_model *model) {
    void **slot = sbi_php_new(out, class, sbi_php_model_release);
    model->references++;
    *slot = model;
}

static bool is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Outside open_basedir, not even whether a file exists is told. */
static sb_status locate(wish *w, const char *path) {
    SBI_TRY(sbi_php_absolute(path, w->name));
    strlcpy(w->root, w->name, sizeof w->root);
    const sb_status allowed = sbi_php_allow(w->root);
    const bool is_local = allowed == SB_OK && is_folder(w->root);
    if (w->kind == SBI_PHP_TOKENIZER && is_local) {
        strlcat(w->root, "/tokenizer.json", sizeof w->root);
        strlcpy(w->name, w->root, sizeof w->name);
    }
    if (w->kind != SBI_PHP_LANGUAGE || is_local || *path == '/' || *path == '.') {
        return allowed;
    }
    strlcpy(w->name, path, sizeof w->name);
    sbi_model_folder folder;
    SBI_TRY(sbi_hub_find(&folder, path));
    SBI_TRY(sbi_php_absolute(folder.path, w->root));
    return sbi_php_allow(w->root);
}

static sb_status read_language(sb_context *context, sbi_php_model *model, const wish *w) {
    sb_llm_info info = {.size = sizeof info};
    /* Receipts keep a name on the hub, unless a folder that was not allowed has that name too. */
    const char *name = is_folder(w->name) ? w->root : w->name;
    SBI_TRY(sbi_php_watch_folder(&model->watch, w->root));
    SBI_TRY(sb_llm_load(context, &model->llm, name));
    SBI_TRY(sb_llm_get_info(model->llm, &info));
    model->tokenizer = sb_tokenizer_retain((sb_tokenizer *)info.tokenizer);
    return SB_OK;
}

static sb_status read_onnx(sb_context *context, sbi_php_model *model, const wish *w) {
    const sb_onnx_options options = {.size = sizeof options, .digests = true};
    SBI_TRY(sbi_php_watch_file(&model->watch, w->root));
    SBI_TRY(sb_onnx_load(context, &model->onnx, w->root, &options));
    const int folder = (int)(strrchr(w->root, '/') - w->root);
    for (size_t i = 1; sb_onnx_file(model->onnx, i); i++) {
        char path[2 * MAXPATHLEN];
        snprintf(path, sizeof path, "%.*s/%s", folder, w->root, sb_onnx_file(model->onnx, i)->name);
        SBI_TRY(sbi_php_watch_file(&model->watch, path));
    }
    return SB_OK;
}

/* In a context of its own, so that the weights don't count against a request's memory limit. */
static sb_status read_files(sbi_php_model *model, const wish *w) {
    if (w->kind == SBI_PHP_TOKENIZER) {
        SBI_TRY(sbi_php_watch_file(&model->watch, w->root));
        return sb_tokenizer_load(&model->tokenizer, w->root);
    }
    sb_context *context;
    SBI_TRY(sbi_context_for(&context, w->device));
    sb_status status = sb_context_set_threads(context, w->threads);
    if (status == SB_OK) {
        status = (w->kind == SBI_PHP_ONNX ? read_onnx : read_language)(context, model, w);
    }
    sb_empty_cache(context);
    sb_context_destroy(context);
    return status;
}

static sb_status create(sbi_php_model **out, const wish *w) {
    sbi_php_model *model = sbi_alloc(sizeof *model);
    if (!model) {
        return SB_ERROR_MEMORY;
    }
    *model = (sbi_php_model){.references = 1,
                             .kind = w->kind,
                             .device = w->device->name,
                             .is_preloaded = w->is_preloaded};
    strlcpy(model->name, w->name, sizeof model->name);
    const sb_status status = read_files(model, w);
    if (status != SB_OK) {
        sbi_php_model_release(model);
        return status;
    }
    *out = model;
    return SB_OK;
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

static bool is_wished(const sbi_php_model *model, const wish *w) {
    return model->kind == w->kind && model->device == w->device->name &&
           strcmp(model->name, w->name) == 0;
}

static sb_status find_or_create(sbi_php_model **out, wish *w) {
    sbi_php_model **link = &cache, *model = NULL;
    while (*link && !is_wished(*link, w)) {
        link = &(*link)->next;
    }
    if (*link && (strcmp(sbi_php_watch_root(&(*link)->watch), w->root) != 0 ||
                  sbi_php_watch_has_changed(&(*link)->watch))) {
        w->is_preloaded |= (*link)->is_preloaded;
        sbi_php_model_release(unlink_model(link));
    } else if (*link) {
        SBI_TRY(sbi_php_watch_allow(&(*link)->watch));
        model = unlink_model(link);
    }
    SBI_TRY(model ? SB_OK : create(&model, w));
    model->references++;
    model->next = cache;
    *out = cache = model;
    evict(SBI_PHP(cache_size));
    return SB_OK;
}

static sb_status fetch(sbi_php_model **out, wish *w, const char *path) {
    SBI_TRY(locate(w, path));
    pthread_mutex_lock(&lock);
    const sb_status status = find_or_create(out, w);
    pthread_mutex_unlock(&lock);
    return status;
}

sb_status sbi_php_load(zval *out, zend_class_entry *class, sbi_php_kind kind, const char *path) {
    sb_context *context;
    SBI_TRY(sbi_php_context(&context));
    wish w = {.kind = kind,
              .device = kind == SBI_PHP_TOKENIZER ? sbi_cpu_device() : context->device,
              .threads = context->threads};
    return fetch((sbi_php_model **)sbi_php_new(out, class, sbi_php_model_release), &w, path);
}

static void preload(const char *path) {
    const char *suffix = strrchr(path, '.') ? strrchr(path, '.') : "";
    wish w = {.kind = strcasecmp(suffix, ".onnx") == 0   ? SBI_PHP_ONNX
                      : strcasecmp(suffix, ".json") == 0 ? SBI_PHP_TOKENIZER
                                                         : SBI_PHP_LANGUAGE,
              .device = sbi_cpu_device(),
              .threads = 1,
              .is_preloaded = true};
    sbi_php_model *model;
    if (w.kind != SBI_PHP_TOKENIZER && strcmp(sbi_php_device_name(), "cpu") != 0) {
        sbi_set_error(
            "%.600s is left to each worker, since device %.64s can't be opened before a fork", path,
            sbi_php_device_name());
    } else if (fetch(&model, &w, path) == SB_OK) {
        sbi_php_model_release(model);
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
    bool is_preloaded;
    sbi_php_model *model;
    for (int index = 0; (model = retain_model_at(index, &is_preloaded)); index++) {
        char name[MAXPATHLEN];
        const char *device = model->device;
        const bool is_visible = sbi_php_watch_allow(&model->watch) == SB_OK;
        strlcpy(name, model->name, sizeof name);
        sbi_php_model_release(model);
        if (is_visible) {
            zval facts;
            array_init(&facts);
            add_assoc_string(&facts, "name", name);
            add_assoc_string(&facts, "device", device);
            add_assoc_bool(&facts, "preloaded", is_preloaded);
            add_next_index_zval(out, &facts);
        }
    }
}
