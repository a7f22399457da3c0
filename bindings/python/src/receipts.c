#include "receipts.h"

#include "llm.h"

static sb_status save(const char *json, size_t size, const char *path) {
    sb_receipt *receipt;
    sb_status status = sb_receipt_parse(&receipt, json, size);
    status = status == SB_OK ? sb_receipt_save(receipt, path) : status;
    sb_receipt_destroy(receipt);
    return status;
}

static PyObject *llm_save_receipt(PyObject *module, PyObject *args) {
    (void)module;
    const char *json, *path;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "y#y", &json, &size, &path)) {
        return NULL;
    }
    sb_status status;
    SBI_PY_UNLOCKED(status, save(json, (size_t)size, path));
    return sbi_py_none(status);
}

static sb_status verify(sb_context *context, sb_verdict *verdict, const sbi_py_receipt *source,
                        const sb_verify_options *options) {
    sb_receipt *receipt;
    sb_status status = source->is_path
                           ? sb_receipt_load(&receipt, source->data)
                           : sb_receipt_parse(&receipt, source->data, (size_t)source->size);
    status = status == SB_OK ? sb_receipt_verify(context, verdict, receipt, options) : status;
    sb_receipt_destroy(receipt);
    return status;
}

PyObject *sbi_py_verify(const sbi_py_site *site, sb_context *context, const sbi_py_receipt *receipt,
                        const sb_verify_options *options) {
    sb_verdict verdict = {.size = sizeof verdict};
    sb_status status;
    SBI_PY_AT(site, status, verify(context, &verdict, receipt, options));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    return Py_BuildValue("zLs", verdict.difference ? sb_difference_name(verdict.difference) : NULL,
                         (long long)verdict.index, verdict.message);
}

/* None, a path as bytes, or a model's handle. */
static int to_model_option(PyObject *model, void *address) {
    sb_verify_options *options = address;
    if (PyBytes_Check(model)) {
        return PyBytes_AsStringAndSize(model, (char **)&options->model_path, NULL) == 0;
    }
    return model == Py_None || sbi_py_to_llm(model, &options->llm);
}

static PyObject *llm_verify(PyObject *module, PyObject *args) {
    (void)module;
    sb_context *context;
    sbi_py_receipt receipt;
    sb_verify_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(args, "O&y#pO&", sbi_py_to_context, &context, &receipt.data,
                          &receipt.size, &receipt.is_path, to_model_option, &options)) {
        return NULL;
    }
    return sbi_py_verify(&(sbi_py_site){0}, context, &receipt, &options);
}

bool sbi_py_init_receipts(PyObject *module) {
    static PyMethodDef functions[] = {{"llm_save_receipt", llm_save_receipt, METH_VARARGS},
                                      {"llm_verify", llm_verify, METH_VARARGS},
                                      {NULL}};
    return PyModule_AddFunctions(module, functions) == 0;
}
