/* Making and verifying the receipts of a _core.OnnxModel. */
#include "onnx_model.h"

#include "graph/session.h"
#include "receipts.h"

/* Starts as {0}. The names are borrowed from the caller's tuple. */
typedef struct feeds {
    sbi_py_site site;
    sbi_py_operand *operands;
    sb_receipt_input *inputs;
    size_t count;
} feeds;

/* `pairs` is a tuple of (name, adapted value). Close the feeds whatever the answer. */
static bool open_feeds(feeds *f, const onnx_model *own, PyObject *pairs) {
    const size_t count = (size_t)PyTuple_Size(pairs);
    f->operands = PyMem_Calloc(count, sizeof *f->operands);
    f->inputs = PyMem_Calloc(count, sizeof *f->inputs);
    if (!f->operands || !f->inputs) {
        return PyErr_NoMemory();
    }
    bool opened = sbi_py_site_named(&f->site, own->model->device->name);
    for (size_t i = 0; opened && i < count; i = f->count) {
        PyObject *name, *value;
        opened = PyArg_ParseTuple(PyTuple_GetItem(pairs, (Py_ssize_t)i), "OO", &name, &value) &&
                 (f->inputs[i].name = sbi_py_text("an input's name", name)) &&
                 sbi_py_open_adapted(&f->site, &f->operands[f->count++], f->inputs[i].name, value);
        f->inputs[i].tensor = f->operands[i].tensor;
    }
    return opened;
}

static void close_feeds(feeds *f) {
    for (size_t i = 0; i < f->count; i++) {
        sbi_py_close(&f->operands[i]);
    }
    PyMem_Free(f->operands);
    PyMem_Free(f->inputs);
}

static sb_status record(sb_text *json, sb_tensor **outputs, const onnx_model *own, const feeds *f,
                        const sb_receipt_run_options *options) {
    sb_receipt *receipt;
    sb_status status =
        sb_receipt_run(own->context, &receipt, outputs, own->model, f->inputs, f->count, options);
    status = status == SB_OK ? sb_receipt_format(receipt, json) : status;
    sb_receipt_destroy(receipt);
    return status;
}

static PyObject *run(const onnx_model *own, const feeds *f, const sb_receipt_run_options *options) {
    const size_t count = sb_onnx_output_count(own->model);
    sb_tensor **outputs = PyMem_Calloc(count, sizeof(sb_tensor *));
    if (!outputs) {
        return PyErr_NoMemory();
    }
    sb_text json = {0};
    sb_status status;
    SBI_PY_AT(&f->site, status, record(&json, outputs, own, f, options));
    PyObject *list = status == SB_OK ? PyList_New(0) : sbi_py_raise(status);
    for (size_t i = 0; i < count; i++) {
        if (list) {
            sbi_py_append(&list, sbi_py_result(&f->site, outputs[i], false));
        } else {
            sb_tensor_release(outputs[i]);
        }
    }
    PyObject *pair = list ? Py_BuildValue("Ny#", list, json.data, (Py_ssize_t)json.size) : NULL;
    sb_text_free(&json);
    PyMem_Free(outputs);
    return pair;
}

PyObject *sbi_py_onnx_record(PyObject *self, PyObject *args) {
    const onnx_model *own = (onnx_model *)self;
    PyObject *pairs;
    const char *path;
    unsigned long long seed;
    int trace;
    if (!PyArg_ParseTuple(args, "O!yKp", &PyTuple_Type, &pairs, &path, &seed, &trace)) {
        return NULL;
    }
    const sb_receipt_run_options options = {sizeof options, *path ? path : NULL, seed, trace};
    feeds f = {0};
    PyObject *result = open_feeds(&f, own, pairs) ? run(own, &f, &options) : NULL;
    close_feeds(&f);
    return result;
}

PyObject *sbi_py_onnx_verify(PyObject *self, PyObject *args) {
    const onnx_model *own = (onnx_model *)self;
    PyObject *pairs, *result = NULL;
    sbi_py_receipt receipt;
    if (!PyArg_ParseTuple(args, "O!y#p", &PyTuple_Type, &pairs, &receipt.data, &receipt.size,
                          &receipt.is_path)) {
        return NULL;
    }
    feeds f = {0};
    if (open_feeds(&f, own, pairs)) {
        const sb_verify_options options = {sizeof options, .onnx = own->model, .inputs = f.inputs,
                                           .input_count = f.count, .reads_no_file = true};
        result = sbi_py_verify(&f.site, own->context, &receipt, &options);
    }
    close_feeds(&f);
    return result;
}
