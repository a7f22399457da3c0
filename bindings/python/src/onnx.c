/* _core.OnnxModel, which samebits.onnx wraps. */
#include "onnx_model.h"

#include <errno.h>
#include <string.h>

#include "cpu/cpu.h"
#include "formats/input.h"
#include "graph/operators/table.h"
#include "graph/session.h"

static PyObject *unsupported_error;

/* Names in a file need not be UTF-8. */
static PyObject *text(const char *bytes) {
    return bytes ? PyUnicode_DecodeUTF8(bytes, (Py_ssize_t)strlen(bytes), "replace")
                 : Py_NewRef(Py_None);
}

static void model_free(PyObject *self) {
    sb_onnx_destroy(((onnx_model *)self)->model);
    sb_context_destroy(((onnx_model *)self)->context);
    sbi_py_free(self);
}

static sb_status load(onnx_model *own, const char *path, const Py_buffer *bytes, int threads,
                      const sb_onnx_options *options) {
    if (threads != 0) {
        SBI_TRY(sb_context_create(&own->context));
        SBI_TRY(sb_context_set_threads(own->context, threads));
    }
    return path ? sb_onnx_load(own->context, &own->model, path, options)
                : sb_onnx_load_bytes(own->context, &own->model, bytes->buf, (size_t)bytes->len,
                                     options);
}

static void raise_load_error(sb_status status) {
    if (status == SB_ERROR_UNSUPPORTED) {
        PyErr_Format(unsupported_error, "%s", sb_last_error());
    } else if (status == SB_ERROR_IO && sbi_last_system_error() == ENOENT) {
        PyErr_Format(PyExc_FileNotFoundError, "%s", sb_last_error());
    } else {
        sbi_py_raise(status);
    }
}

static int optional_path(PyObject *object, void *path) {
    *(const char **)path = NULL;
    return object == Py_None || PyBytes_AsStringAndSize(object, path, NULL) == 0;
}

static PyObject *model_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    const char *path, *device;
    Py_buffer bytes;
    int optimize, digests, threads;
    sb_onnx_options options = {sizeof options};
    if (!PyArg_ParseTuple(args, "O&y*O&ppiz", optional_path, &path, &bytes, optional_path,
                          &options.data_folder, &optimize, &digests, &threads, &device)) {
        return NULL;
    }
    options.node_by_node = !optimize;
    options.digests = digests;
    sbi_py_site site;
    onnx_model *own =
        sbi_py_site_named(&site, device) ? (onnx_model *)PyType_GenericAlloc(type, 0) : NULL;
    if (own) {
        sb_status status;
        SBI_PY_AT(&site, status, load(own, path, &bytes, threads, &options));
        if (status != SB_OK) {
            raise_load_error(status);
            Py_CLEAR(own);
        }
    }
    PyBuffer_Release(&bytes);
    return (PyObject *)own;
}

static PyObject *shape_of(const sb_onnx_value *value) {
    PyObject *shape = PyList_New(0);
    for (int axis = 0; shape && axis < value->ndim; axis++) {
        sbi_py_append(&shape, value->shape[axis] >= 0 ? PyLong_FromLongLong(value->shape[axis])
                                                      : text(value->symbols[axis]));
    }
    return shape;
}

static PyObject *values_of(const sb_onnx_model *model,
                           const sb_onnx_value *(*at)(const sb_onnx_model *, size_t)) {
    PyObject *list = PyList_New(0);
    const sb_onnx_value *value;
    for (size_t i = 0; list && (value = at(model, i)); i++) {
        sbi_py_append(&list,
                      Py_BuildValue("NzzNN", text(value->name),
                                    value->has_dtype ? sbi_onnx_type_name(value->dtype) : NULL,
                                    value->has_dtype ? sb_dtype_name(value->dtype) : NULL,
                                    shape_of(value),
                                    sbi_py_integers((int)value->label_count, value->labels, 1)));
    }
    return list;
}

static PyObject *model_values(PyObject *self, PyObject *unused) {
    (void)unused;
    const sb_onnx_model *model = ((onnx_model *)self)->model;
    return Py_BuildValue("NNN", values_of(model, sb_onnx_input), values_of(model, sb_onnx_output),
                         values_of(model, sb_onnx_optional_input));
}

static PyObject *model_metadata(PyObject *self, PyObject *unused) {
    (void)unused;
    const sbi_onnx_model *file = &((onnx_model *)self)->model->file;
    const sb_onnx_info *info = &file->info;
    PyObject *pairs = PyList_New(0);
    for (size_t i = 0; pairs && i < file->property_count; i++) {
        sbi_py_append(&pairs, Py_BuildValue("NN", text(file->properties[i].key),
                                            text(file->properties[i].value)));
    }
    return Py_BuildValue("(NNNNN)LN", text(info->producer_name), text(info->graph_name),
                         text(info->domain), text(info->description), text(info->graph_description),
                         (long long)info->version, pairs);
}

static PyObject *model_device(PyObject *self, PyObject *unused) {
    (void)unused;
    return text(((onnx_model *)self)->model->device->name);
}

/* One call's arguments, in one block. `held` keeps the names alive while the GIL is released. */
typedef struct request {
    sbi_py_operand *operands;
    sb_onnx_feed *feeds;
    PyObject **held;
    const char **names;
    sb_tensor **outputs;
    size_t feed_count, output_count, opened;
    sbi_py_site site; /* it has a device if any feed is a tensor, and then so are the outputs */
} request;

static sbi_py_opened open_feeds(request *r, PyObject *feeds) {
    PyObject *name, *value;
    for (Py_ssize_t at = 0; r->opened < r->feed_count && PyDict_Next(feeds, &at, &name, &value);) {
        sb_onnx_feed *feed = &r->feeds[r->opened];
        if (!(feed->name = sbi_py_text("an input's name", name))) {
            return SBI_PY_FAILED;
        }
        if (value == Py_None || PyFloat_CheckExact(value) || PyLong_CheckExact(value)) {
            return SBI_PY_FOREIGN;
        }
        sbi_py_operand *operand = &r->operands[r->opened];
        r->held[r->opened++] = Py_NewRef(name);
        const sbi_py_opened state = sbi_py_open(&r->site, operand, feed->name, value, false);
        if (state != SBI_PY_OPEN) {
            return state;
        }
        feed->tensor = operand->tensor;
    }
    r->feed_count = r->opened;
    return SBI_PY_OPEN;
}

static sb_status compute(const onnx_model *own, const request *r, sb_onnx_run_options *options) {
    sb_status status =
        sb_onnx_run(own->context, r->outputs, own->model, r->feeds, r->feed_count, options);
    const bool to_host = !r->site.place.device && !own->model->device->is_host;
    for (size_t i = 0; i < r->output_count && to_host && status == SB_OK; i++) {
        status = sbi_py_move(&r->outputs[i], sbi_cpu_device());
    }
    return status;
}

static PyObject *serve(const onnx_model *own, request *r, PyObject *names, uint64_t seed) {
    sb_onnx_run_options options = {sizeof options, names == Py_None ? NULL : r->names,
                                   r->output_count, seed};
    for (size_t i = 0; options.output_names && i < r->output_count; i++) {
        if (!(r->names[i] =
                  sbi_py_text("an output's name", PyTuple_GetItem(names, (Py_ssize_t)i)))) {
            return NULL;
        }
    }
    const sbi_device *fed = r->site.place.device;
    if (fed && !fed->is_host && fed != own->model->device) {
        return PyErr_Format(PyExc_ValueError,
                            "input '%s' is on device '%s', but the model is on '%s'",
                            r->site.chooser, fed->name, own->model->device->name);
    }
    sb_status status;
    SBI_PY_AT(&r->site, status, compute(own, r, &options));
    PyObject *list =
        status == SB_OK ? PyList_New((Py_ssize_t)r->output_count) : sbi_py_raise(status);
    for (size_t i = 0; i < r->output_count; i++) {
        sb_tensor *output = r->outputs[i];
        if (!list) {
            sb_tensor_release(output);
            continue;
        }
        PyObject *item = r->site.place.device || output->view.dtype == SB_BFLOAT16
                             ? sbi_py_wrap_tensor(output)
                             : sbi_py_array(output, false);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

/* run(names, feeds, seed). NotImplemented if a feed must be adapted first. */
static PyObject *model_run(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    const onnx_model *own = (onnx_model *)self;
    if (count != 3 || !(args[0] == Py_None || PyTuple_CheckExact(args[0])) ||
        !PyDict_CheckExact(args[1]) || !PyLong_CheckExact(args[2])) {
        return Py_NewRef(Py_NotImplemented);
    }
    const uint64_t seed = PyLong_AsUnsignedLongLong(args[2]);
    if (seed == UINT64_MAX && PyErr_Occurred()) {
        PyErr_Clear();
        return PyErr_Format(PyExc_ValueError, "seed is %R, but must be 0 to 2**64 - 1", args[2]);
    }
    const size_t feeds = (size_t)PyDict_Size(args[1]),
                 outputs = args[0] == Py_None ? sb_onnx_output_count(own->model)
                                              : (size_t)PyTuple_Size(args[0]);
    request r = {.feed_count = feeds, .output_count = outputs};
    r.operands = PyMem_Calloc(feeds * (sizeof *r.operands + sizeof *r.feeds + sizeof(void *)) +
                                  outputs * 2 * sizeof(void *),
                              1);
    if (!r.operands) {
        return PyErr_NoMemory();
    }
    r.feeds = (sb_onnx_feed *)(r.operands + feeds);
    r.held = (PyObject **)(r.feeds + feeds);
    r.names = (const char **)(r.held + feeds);
    r.outputs = (sb_tensor **)(r.names + outputs);
    const sbi_py_opened state = open_feeds(&r, args[1]);
    PyObject *result = state == SBI_PY_OPEN      ? serve(own, &r, args[0], seed)
                       : state == SBI_PY_FOREIGN ? Py_NewRef(Py_NotImplemented)
                                                 : NULL;
    for (size_t i = 0; i < r.opened; i++) {
        sbi_py_close(&r.operands[i]);
        Py_DECREF(r.held[i]);
    }
    PyMem_Free(r.operands);
    return result;
}

static PyObject *core_onnx_operators(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *list = PyList_New(0);
    const sbi_operator *op;
    for (size_t i = 0; list && (op = sbi_operator_at(i)); i++) {
        sbi_py_append(&list,
                      Py_BuildValue("ssi", op->domain ? op->domain : "", op->name, op->since));
    }
    return list;
}

bool sbi_py_init_onnx(PyObject *module) {
    static PyMethodDef functions[] = {{"onnx_operators", core_onnx_operators, METH_NOARGS}, {NULL}};
    static PyMethodDef methods[] = {{"run", (PyCFunction)(void (*)(void))model_run, METH_FASTCALL},
                                    {"record", sbi_py_onnx_record, METH_VARARGS},
                                    {"verify", sbi_py_onnx_verify, METH_VARARGS},
                                    {"values", model_values, METH_NOARGS},
                                    {"metadata", model_metadata, METH_NOARGS},
                                    {"device", model_device, METH_NOARGS},
                                    {NULL}};
    static PyType_Slot slots[] = {
        {Py_tp_new, model_new}, {Py_tp_methods, methods}, {Py_tp_dealloc, model_free}, {0, NULL}};
    static PyType_Spec spec = {.name = "samebits._core.OnnxModel",
                               .basicsize = sizeof(onnx_model),
                               .flags = Py_TPFLAGS_DEFAULT,
                               .slots = slots};
    unsupported_error = PyErr_NewExceptionWithDoc(
        "samebits.onnx.UnsupportedModelError",
        "A model needs an operator, an attribute or a type that samebits lacks.", PyExc_ValueError,
        NULL);
    PyObject *type = unsupported_error ? PyType_FromSpec(&spec) : NULL;
    const bool done =
        type && PyModule_AddType(module, (PyTypeObject *)type) == 0 &&
        PyModule_AddObjectRef(module, "UnsupportedModelError", unsupported_error) == 0 &&
        PyModule_AddFunctions(module, functions) == 0;
    Py_XDECREF(type);
    return done;
}
