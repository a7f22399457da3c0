/* Language models, and the contexts through which a long call on one is cancelled. */
#include "llm.h"

#include "cpu/cpu.h"
#include "tokenizer.h"

static const char context_name[] = "samebits.llm.context", model_name[] = "samebits.llm.model";

int sbi_py_to_context(PyObject *handle, void *context) {
    return (*(sb_context **)context = PyCapsule_GetPointer(handle, context_name)) != NULL;
}

int sbi_py_to_llm(PyObject *handle, void *model) {
    return (*(sb_llm **)model = PyCapsule_GetPointer(handle, model_name)) != NULL;
}

/* Takes over the references to `list` and `item`, and gives the first back unless it fails. */
static PyObject *set_item(PyObject *list, int64_t index, PyObject *item) {
    if (!item || PyList_SetItem(list, (Py_ssize_t)index, item) != 0) {
        Py_CLEAR(list);
    }
    return list;
}

PyObject *sbi_py_token_list(const int64_t *tokens, int64_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (int64_t i = 0; list && i < count; i++) {
        list = set_item(list, i, PyLong_FromLongLong(tokens[i]));
    }
    return list;
}

PyObject *sbi_py_float_list(const float *values, int64_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (int64_t i = 0; list && i < count; i++) {
        list = set_item(list, i, PyFloat_FromDouble(values[i]));
    }
    return list;
}

static void context_free(PyObject *handle) {
    sb_context_destroy(PyCapsule_GetPointer(handle, context_name));
}

static sb_status open_context(sb_context **context, const char *device) {
    const sb_status status = sb_context_create(context);
    return status == SB_OK && device ? sb_context_set_device(*context, device) : status;
}

static PyObject *llm_context(PyObject *module, PyObject *args) {
    (void)module;
    const char *device;
    if (!PyArg_ParseTuple(args, "z", &device)) {
        return NULL;
    }
    sb_context *context = NULL;
    sb_status status;
    SBI_PY_UNLOCKED(status, open_context(&context, device));
    PyObject *handle =
        status == SB_OK ? PyCapsule_New(context, context_name, context_free) : sbi_py_raise(status);
    if (!handle) {
        sb_context_destroy(context);
    }
    return handle;
}

static PyObject *llm_cancel(PyObject *module, PyObject *handle) {
    (void)module;
    sb_context *context;
    if (!sbi_py_to_context(handle, &context)) {
        return NULL;
    }
    const sb_status status = sb_context_set_cancelled(context, true);
    return status == SB_OK ? Py_NewRef(Py_None) : sbi_py_raise(status);
}

static void model_free(PyObject *handle) {
    sb_llm_release(PyCapsule_GetPointer(handle, model_name));
}

static PyObject *llm_load(PyObject *module, PyObject *args) {
    (void)module;
    sb_context *context;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&y", sbi_py_to_context, &context, &name)) {
        return NULL;
    }
    sb_llm *model = NULL;
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_llm_load(context, &model, name));
    PyObject *handle =
        status == SB_OK ? PyCapsule_New(model, model_name, model_free) : sbi_py_raise(status);
    if (!handle) {
        sb_llm_release(model);
    }
    return handle;
}

static PyObject *files_of(const sb_llm_info *info) {
    PyObject *list = PyList_New((Py_ssize_t)info->file_count);
    for (int64_t i = 0; list && i < info->file_count; i++) {
        list = set_item(list, i, Py_BuildValue("ys", info->files[i].name, info->files[i].digest));
    }
    return list;
}

static PyObject *llm_info(PyObject *module, PyObject *handle) {
    (void)module;
    sb_llm *model;
    if (!sbi_py_to_llm(handle, &model)) {
        return NULL;
    }
    sb_llm_info info = {.size = sizeof info};
    const sb_status status = sb_llm_get_info(model, &info);
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    PyObject *tokenizer = sbi_py_wrap_tokenizer(info.tokenizer);
    PyObject *ends = tokenizer ? sbi_py_token_list(info.end_tokens, info.end_token_count) : NULL;
    PyObject *files = ends ? files_of(&info) : NULL;
    return Py_BuildValue("{sN sN sN sy sz ss sL sL}", "tokenizer", tokenizer, "end_tokens", ends,
                         "files", files, "folder", info.folder, "revision", info.revision,
                         "architecture", info.architecture, "vocab_size",
                         (long long)info.vocabulary_size, "context_length",
                         (long long)info.context_length);
}

typedef sb_status (*rater)(sb_context *, sb_tensor **, const sb_llm *, const int64_t *, int64_t);

static sb_status rate_on_host(rater rate, sb_context *context, sb_tensor **out, const sb_llm *model,
                              const char *packed, Py_ssize_t size) {
    const sb_status status =
        rate(context, out, model, (const void *)packed, size / (Py_ssize_t)sizeof(int64_t));
    return status != SB_OK || (*out)->device->is_host ? status : sbi_py_move(out, sbi_cpu_device());
}

static PyObject *rate_tokens(PyObject *args, rater rate) {
    sb_context *context;
    sb_llm *model;
    const char *packed;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O&O&y#", sbi_py_to_context, &context, sbi_py_to_llm, &model,
                          &packed, &size)) {
        return NULL;
    }
    sb_tensor *out = NULL;
    sb_status status;
    SBI_PY_UNLOCKED(status, rate_on_host(rate, context, &out, model, packed, size));
    return status == SB_OK ? sbi_py_array(out, false) : sbi_py_raise(status);
}

static PyObject *llm_logits(PyObject *module, PyObject *args) {
    (void)module;
    return rate_tokens(args, sb_llm_logits);
}

static PyObject *llm_score(PyObject *module, PyObject *args) {
    (void)module;
    return rate_tokens(args, sb_llm_score);
}

bool sbi_py_init_llm(PyObject *module) {
    static PyMethodDef functions[] = {
        {"llm_context", llm_context, METH_VARARGS},
        {"llm_cancel", llm_cancel, METH_O},
        {"llm_load", llm_load, METH_VARARGS},
        {"llm_info", llm_info, METH_O},
        {"llm_logits", llm_logits, METH_VARARGS},
        {"llm_score", llm_score, METH_VARARGS},
        {NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0 && sbi_py_init_llm_batch(module) &&
           sbi_py_init_llm_receipts(module);
}
