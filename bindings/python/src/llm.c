/* Language models, and the contexts through which a long call on one is cancelled. */
#include "llm.h"

#include "cpu/cpu.h"
#include "tokenizer.h"

static void destroy_context(void *context) {
    sb_context_destroy(context);
}

static void release_model(void *model) {
    sb_llm_release(model);
}

static const sbi_py_handle_type context_type = {"samebits.llm.context", destroy_context},
                                model_type = {"samebits.llm.model", release_model};

int sbi_py_to_context(PyObject *handle, void *context) {
    return (*(sb_context **)context = PyCapsule_GetPointer(handle, context_type.name)) != NULL;
}

int sbi_py_to_llm(PyObject *handle, void *model) {
    return (*(sb_llm **)model = PyCapsule_GetPointer(handle, model_type.name)) != NULL;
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
    return sbi_py_wrap_handle(status, &context_type, context);
}

static PyObject *llm_cancel(PyObject *module, PyObject *handle) {
    (void)module;
    sb_context *context;
    return sbi_py_to_context(handle, &context)
               ? sbi_py_none(sb_context_set_cancelled(context, true))
               : NULL;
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
    return sbi_py_wrap_handle(status, &model_type, model);
}

static PyObject *files_of(const sb_llm_info *info) {
    PyObject *list = PyList_New(0);
    for (int64_t i = 0; list && i < info->file_count; i++) {
        sbi_py_append(&list, Py_BuildValue("ys", info->files[i].name, info->files[i].digest));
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
                              sb_tokens tokens) {
    const sb_status status = rate(context, out, model, tokens.ids, tokens.count);
    return status != SB_OK || (*out)->device->is_host ? status : sbi_py_move(out, sbi_cpu_device());
}

static PyObject *rate_tokens(PyObject *args, rater rate) {
    sb_context *context;
    sb_llm *model;
    sb_tokens tokens;
    if (!PyArg_ParseTuple(args, "O&O&O&", sbi_py_to_context, &context, sbi_py_to_llm, &model,
                          sbi_py_to_tokens, &tokens)) {
        return NULL;
    }
    sb_tensor *out = NULL;
    sb_status status;
    SBI_PY_UNLOCKED(status, rate_on_host(rate, context, &out, model, tokens));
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
    return PyModule_AddFunctions(module, functions) == 0;
}
