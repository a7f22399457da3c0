/* safetensors files and checkpoints. */
#include "train.h"

#include "base/error.h"
#include "formats/input.h"
#include "train/checkpoint.h"

/* What a call holds until it returns. Starts as {0}. */
typedef struct request {
    PyObject *path, *encoded;
    sbi_py_operand *operands;
    Py_ssize_t opened;
    sb_state *tensors, *metadata, *file;
    sb_checkpoint with;
} request;

static PyObject *finish(request *held, PyObject *result) {
    sb_state_destroy(held->tensors);
    sb_state_destroy(held->metadata);
    sb_state_destroy(held->file);
    for (Py_ssize_t i = 0; i < held->opened; i++) {
        sbi_py_close(&held->operands[i]);
    }
    PyMem_Free(held->operands);
    PyMem_Free(held->with.generators);
    Py_XDECREF(held->encoded);
    return result;
}

/* False, with the exception raised, for a failure. */
static bool check(const request *held, sb_status status) {
    return status == SB_OK || sbi_py_raise_for_file(status, held->path);
}

/* The path in the file system's encoding, or NULL with an exception set. */
static const char *path_of(request *held) {
    return PyUnicode_FSConverter(held->path, &held->encoded) ? PyBytes_AsString(held->encoded)
                                                             : NULL;
}

/* Each tensor is read from its own device, but not on its stream, so that must be done first. */
static bool open_tensor(const request *held, sbi_py_operand *operand, const char *name,
                        PyObject *object) {
    sbi_py_site site = {0};
    if (!sbi_py_open_adapted(&site, operand, name, object)) {
        return false;
    }
    sb_status status = SB_OK;
    if (site.place.stream) {
        SBI_PY_AT(&site, status, sb_synchronize(NULL));
    }
    return check(held, status) && check(held, sb_state_add(held->tensors, name, operand->tensor));
}

static bool open_tensors(request *held, PyObject *dict) {
    held->operands = PyMem_Calloc((size_t)PyDict_Size(dict), sizeof *held->operands);
    if (!held->operands) {
        PyErr_NoMemory();
        return false;
    }
    bool done = check(held, sb_state_create(&held->tensors));
    PyObject *key, *value;
    for (Py_ssize_t at = 0; done && PyDict_Next(dict, &at, &key, &value);) {
        sbi_py_operand *operand = &held->operands[held->opened++];
        const char *name = sbi_py_text("a tensor's name", key);
        done = name && open_tensor(held, operand, name, value);
    }
    return done;
}

static bool set_metadata(const request *held, sb_state *state, PyObject *dict) {
    bool done = true;
    PyObject *key, *value;
    for (Py_ssize_t at = 0; done && PyDict_Next(dict, &at, &key, &value);) {
        const char *name = sbi_py_text("a key of the metadata", key);
        const char *text = name ? sbi_py_text("a value of the metadata", value) : NULL;
        done = text && check(held, sb_state_set_metadata(state, name, text));
    }
    return done;
}

/* Takes over the value. After a failure the dict is gone. */
static void set_item(PyObject **dict, const char *key, PyObject *value) {
    PyObject *name = value ? PyUnicode_FromString(key) : NULL;
    if (!name || PyDict_SetItem(*dict, name, value) != 0) {
        Py_CLEAR(*dict);
    }
    Py_XDECREF(name);
    Py_XDECREF(value);
}

static PyObject *metadata_of(const sb_state *state) {
    PyObject *dict = PyDict_New();
    const char *key;
    for (int64_t i = 0; dict && (key = sb_state_metadata_key(state, i)); i++) {
        set_item(&dict, key, PyUnicode_FromString(sb_state_metadata(state, key)));
    }
    return dict;
}

static PyObject *tensors_of(const sb_state *state) {
    PyObject *dict = PyDict_New();
    for (int64_t i = 0; dict && i < sb_state_count(state); i++) {
        set_item(&dict, sb_state_name(state, i),
                 sbi_py_wrap_tensor(sb_tensor_retain(sb_state_tensor(state, i))));
    }
    return dict;
}

static PyObject *save_file(PyObject *module, PyObject *args) {
    (void)module;
    request held = {0};
    PyObject *tensors, *metadata;
    if (!PyArg_ParseTuple(args, "OO!O!", &held.path, &PyDict_Type, &tensors, &PyDict_Type,
                          &metadata)) {
        return NULL;
    }
    const char *path = path_of(&held);
    if (!path || !open_tensors(&held, tensors) || !set_metadata(&held, held.tensors, metadata)) {
        return finish(&held, NULL);
    }
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_safetensors_save(NULL, held.tensors, path));
    return finish(&held, check(&held, status) ? Py_NewRef(Py_None) : NULL);
}

static PyObject *load_file(PyObject *module, PyObject *args) {
    (void)module;
    request held = {0};
    const char *device;
    sbi_py_site site;
    if (!PyArg_ParseTuple(args, "Oz", &held.path, &device) || !sbi_py_site_named(&site, device)) {
        return NULL;
    }
    const char *path = path_of(&held);
    if (!path) {
        return NULL;
    }
    sb_status status;
    SBI_PY_AT(&site, status, sb_safetensors_load(NULL, &held.file, path));
    PyObject *tensors = check(&held, status) ? tensors_of(held.file) : NULL;
    return finish(&held, tensors ? Py_BuildValue("NN", tensors, metadata_of(held.file)) : NULL);
}

static bool begin_checkpoint(request *held, PyObject *handle, size_t generators) {
    sb_checkpoint *with = &held->with;
    with->size = sizeof *with;
    with->generator_count = generators;
    with->generators = PyMem_Calloc(generators, sizeof *with->generators);
    if (!with->generators) {
        return PyErr_NoMemory();
    }
    const sb_status status = sb_state_create(&held->metadata);
    with->metadata = held->metadata;
    return check(held, status) &&
           (handle == Py_None || sbi_py_to_optimizer(handle, &with->optimizer));
}

static bool read_generators(sb_checkpoint *with, PyObject *list) {
    for (size_t i = 0; i < with->generator_count; i++) {
        PyObject *seed, *stream;
        if (!PyArg_ParseTuple(PyList_GetItem(list, (Py_ssize_t)i), "OO", &seed, &stream)) {
            return false;
        }
        with->generators[i].seed = PyLong_AsUnsignedLongLong(seed);
        with->generators[i].stream = PyErr_Occurred() ? 0 : PyLong_AsUnsignedLongLong(stream);
        if (PyErr_Occurred()) {
            return false;
        }
    }
    return true;
}

static PyObject *save_checkpoint(PyObject *module, PyObject *args) {
    (void)module;
    request held = {0};
    PyObject *model, *metadata, *handle, *generators;
    long long step;
    if (!PyArg_ParseTuple(args, "OO!O!OO!L", &held.path, &PyDict_Type, &model, &PyDict_Type,
                          &metadata, &handle, &PyList_Type, &generators, &step)) {
        return NULL;
    }
    held.with.step = step;
    const char *path = path_of(&held);
    if (!path || !open_tensors(&held, model) ||
        !begin_checkpoint(&held, handle, (size_t)PyList_Size(generators)) ||
        !set_metadata(&held, held.metadata, metadata) || !read_generators(&held.with, generators)) {
        return finish(&held, NULL);
    }
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_checkpoint_save(NULL, held.tensors, path, &held.with));
    return finish(&held, check(&held, status) ? Py_NewRef(Py_None) : NULL);
}

/* A resumed run must not lose generators silently, but a model alone may leave them. */
static sb_status load(request *held, const char *path, bool by_default) {
    SBI_TRY(sbi_checkpoint_read(NULL, &held->file, path));
    const size_t saved = sbi_checkpoint_generators(held->file);
    if (by_default &&
        (saved == 0 || (saved != held->with.generator_count && !held->with.optimizer))) {
        held->with.generator_count = 0;
    }
    return sbi_name_file(sbi_checkpoint_restore(NULL, held->tensors, held->file, &held->with),
                         path);
}

static PyObject *generators_of(const sb_checkpoint *with) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < with->generator_count; i++) {
        sbi_py_append(&list, Py_BuildValue("KK", (unsigned long long)with->generators[i].seed,
                                           (unsigned long long)with->generators[i].stream));
    }
    return list;
}

static bool find_site(sbi_py_site *site, const sb_state *model) {
    bool found = true;
    for (int64_t i = 0; found && i < sb_state_count(model); i++) {
        found = sbi_py_site_add(site, sb_state_name(model, i), sb_state_tensor(model, i)->device);
    }
    return found;
}

static PyObject *load_checkpoint(PyObject *module, PyObject *args) {
    (void)module;
    request held = {0};
    PyObject *handle;
    Py_ssize_t count;
    int by_default;
    if (!PyArg_ParseTuple(args, "OO&Onp", &held.path, sbi_py_to_state, &held.tensors, &handle,
                          &count, &by_default)) {
        return NULL;
    }
    const char *path = path_of(&held);
    sbi_py_site site = {0};
    if (!path || !find_site(&site, held.tensors) ||
        !begin_checkpoint(&held, handle, (size_t)count)) {
        return finish(&held, NULL);
    }
    sb_status status;
    SBI_PY_AT(&site, status, load(&held, path, by_default));
    PyObject *metadata = check(&held, status) ? metadata_of(held.metadata) : NULL;
    return finish(&held, metadata ? Py_BuildValue("LNN", (long long)held.with.step, metadata,
                                                  generators_of(&held.with))
                                  : NULL);
}

bool sbi_py_init_files(PyObject *module) {
    static PyMethodDef functions[] = {
        {"save_file", save_file, METH_VARARGS},
        {"load_file", load_file, METH_VARARGS},
        {"save_checkpoint", save_checkpoint, METH_VARARGS},
        {"load_checkpoint", load_checkpoint, METH_VARARGS},
        {NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
