/* Making a layer's tensors, and running a layer on tensors that Python holds.
 * samebits/_stubs/train.pyi describes the functions. */
#include "core.h"

#include <string.h>

#include "base/integer.h"
#include "train/layer.h"

/* PyArg_ParseTuple's own formats fill long long and int, not int64_t and bool. */
static int to_int64(PyObject *object, void *to) {
    const long long value = PyLong_AsLongLong(object);
    *(int64_t *)to = value;
    if (value == -1 && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_OverflowError)) {
        PyErr_Clear();
        PyErr_SetString(PyExc_ValueError,
                        "a layer's size is beyond 64 bits, but must be under 2^31");
    }
    return value != -1 || !PyErr_Occurred();
}

static int to_bool(PyObject *object, void *to) {
    const int value = PyObject_IsTrue(object);
    *(bool *)to = value > 0;
    return value >= 0;
}

#define INT(field) to_int64, &(field)
#define BOOL(field) to_bool, &(field)

static bool read_linear(PyObject *rest, sbi_layer_settings *s) {
    (void)s;
    return PyArg_ParseTuple(rest, "");
}

static bool read_embedding(PyObject *rest, sbi_layer_settings *s) {
    return PyArg_ParseTuple(rest, "O&O&", BOOL(s->embedding.has_padding),
                            INT(s->embedding.padding_index));
}

/* Five numbers for each spatial axis. */
static bool read_conv(PyObject *rest, sbi_layer_settings *s) {
    sb_conv_options *o = &s->conv.options;
    PyObject *axes[2] = {NULL};
    *o = (sb_conv_options)SB_CONV_DEFAULTS;
    bool done = PyArg_ParseTuple(rest, "O&O!|O!", INT(o->groups), &PyTuple_Type, &axes[0],
                                 &PyTuple_Type, &axes[1]);
    s->conv.axes = axes[1] ? 2 : 1;
    for (int i = 0; done && i < s->conv.axes; i++) {
        done = PyArg_ParseTuple(axes[i], "O&O&O&O&O&", INT(s->conv.kernel[i]), INT(o->stride[i]),
                                INT(o->dilation[i]), INT(o->padding_before[i]),
                                INT(o->padding_after[i]));
    }
    return done;
}

static bool read_norm(PyObject *rest, sbi_layer_settings *s) {
    PyObject *shape;
    bool done = PyArg_ParseTuple(rest, "O!ddO&O&", &PyTuple_Type, &shape, &s->eps, &s->momentum,
                                 BOOL(s->norm.weight), BOOL(s->norm.running_stats));
    if (done && PyTuple_Size(shape) > SB_MAX_DIMS) {
        PyErr_Format(PyExc_ValueError, "the shape is %R, but may have at most %d axes", shape,
                     SB_MAX_DIMS);
        return false;
    }
    for (; done && s->norm.ndim < PyTuple_Size(shape); s->norm.ndim++) {
        done = to_int64(PyTuple_GetItem(shape, s->norm.ndim), &s->norm.shape[s->norm.ndim]);
    }
    return done;
}

static bool read_block(PyObject *rest, sbi_layer_settings *s) {
    sb_block_options *o = &s->block;
    return PyArg_ParseTuple(rest, "O&O&dddO&O&O&O&", INT(o->kv_heads), INT(o->hidden), &o->dropout,
                            &s->eps, &o->rotary_base, BOOL(o->causal), BOOL(o->rotary),
                            BOOL(o->rms_norm), BOOL(o->tanh_gelu));
}

static bool read_gcn(PyObject *rest, sbi_layer_settings *s) {
    return PyArg_ParseTuple(rest, "O&O&", BOOL(s->graph.no_self_loops),
                            BOOL(s->graph.no_normalize));
}

static bool read_sage(PyObject *rest, sbi_layer_settings *s) {
    return PyArg_ParseTuple(rest, "O&", BOOL(s->graph.no_root_weight));
}

static bool read_gat(PyObject *rest, sbi_layer_settings *s) {
    sb_graph_layer_options *o = &s->graph;
    return PyArg_ParseTuple(rest, "O&dO&O&", INT(o->heads), &s->negative_slope,
                            BOOL(o->no_self_loops), BOOL(o->average_heads));
}

/* (kind, inputs, outputs, the kind's own tuple). */
static int to_settings(PyObject *object, void *to) {
    static const struct {
        const sbi_layer_kind *kind;
        bool (*read)(PyObject *rest, sbi_layer_settings *s);
    } kinds[] = {{&sbi_linear_layer, read_linear}, {&sbi_embedding_layer, read_embedding},
                 {&sbi_conv_layer, read_conv},     {&sbi_layer_norm_layer, read_norm},
                 {&sbi_rms_norm_layer, read_norm}, {&sbi_batch_norm_layer, read_norm},
                 {&sbi_block_layer, read_block},   {&sbi_gcn_layer, read_gcn},
                 {&sbi_sage_layer, read_sage},     {&sbi_gat_layer, read_gat}};
    sbi_layer_settings *s = memset(to, 0, sizeof *s);
    const char *name;
    PyObject *rest;
    if (!PyArg_ParseTuple(object, "sO&O&O!", &name, INT(s->inputs), INT(s->outputs), &PyTuple_Type,
                          &rest)) {
        return 0;
    }
    for (size_t i = 0; i < SBI_COUNT(kinds); i++) {
        if (strcmp(kinds[i].kind->name, name) == 0) {
            s->kind = kinds[i].kind;
            return kinds[i].read(rest, s);
        }
    }
    PyErr_Format(PyExc_ValueError, "there is no layer named '%s'", name);
    return 0;
}

static PyObject *list_slots(const sb_layer *layer) {
    PyObject *slots = PyList_New(0);
    for (int i = 0; slots && i < layer->plan.count; i++) {
        sb_tensor *tensor = layer->tensors[i];
        PyObject *slot = Py_BuildValue("sNO", layer->plan.slots[i].name,
                                       tensor ? sbi_py_wrap_tensor(sb_tensor_retain(tensor))
                                              : Py_NewRef(Py_None),
                                       layer->plan.slots[i].is_buffer ? Py_True : Py_False);
        sbi_py_append(&slots, slot);
    }
    return slots;
}

static PyObject *layer_create(PyObject *module, PyObject *args) {
    (void)module;
    unsigned long long seed, stream;
    sbi_layer_settings settings;
    if (!PyArg_ParseTuple(args, "KKO&O&", &seed, &stream, to_settings, &settings,
                          BOOL(settings.bias))) {
        return NULL;
    }
    sb_generator generator = {seed, stream};
    sb_layer *layer;
    sb_status status;
    SBI_PY_UNLOCKED(status, sbi_layer_create(NULL, &layer, &generator, &settings));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    PyObject *slots = list_slots(layer);
    sb_layer_destroy(layer);
    return Py_BuildValue("NK", slots, (unsigned long long)generator.stream);
}

/* Checks the settings, which Python code may have changed, and borrows the tensors. The settings
 * ask for no bias, so any bias may be None. */
static bool read_tensors(sbi_py_site *site, sb_tensor **tensors, const sbi_layer_settings *settings,
                         PyObject *tuple) {
    sbi_layer_plan plan;
    plan.count = 0;
    const sb_status status = settings->kind->plan(settings, &plan);
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    for (int i = 0; i < plan.count; i++) {
        PyObject *object = PyTuple_GetItem(tuple, i);
        if (!object) {
            return false;
        }
        tensors[i] = sbi_py_tensor(object);
        if (!tensors[i] && (object != Py_None || plan.slots[i].fill != SBI_SLOT_ABSENT)) {
            PyErr_Format(PyExc_TypeError, "%s: %s must be a samebits.Tensor, not %R",
                         settings->kind->name, plan.slots[i].name, Py_TYPE(object));
            return false;
        }
        if (tensors[i] && !sbi_py_site_add(site, plan.slots[i].name, tensors[i]->device)) {
            return false;
        }
    }
    return true;
}

enum {
    X,
    MASK,
    POSITIONS,
    EDGE_INDEX,
    EDGE_WEIGHT,
    INPUTS
};

static sb_status forward(sb_tensor **out, sbi_layer_pass pass,
                         const sbi_py_operand inputs[INPUTS]) {
    pass.options.mask = inputs[MASK].tensor;
    pass.options.positions = inputs[POSITIONS].tensor;
    pass.options.edge_index = inputs[EDGE_INDEX].tensor;
    pass.options.edge_weight = inputs[EDGE_WEIGHT].tensor;
    return sbi_layer_run(NULL, out, inputs[X].tensor, pass);
}

static PyObject *run(const sbi_py_site *site, sbi_layer_pass pass, sbi_py_operand inputs[INPUTS]) {
    sb_tensor *out = NULL;
    sb_status status;
    SBI_PY_WITH(site, inputs, INPUTS, status, forward(&out, pass, inputs));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    return Py_BuildValue("NK", sbi_py_wrap_tensor(out),
                         (unsigned long long)pass.options.generator->stream);
}

static PyObject *layer_forward(PyObject *module, PyObject *args) {
    (void)module;
    static const char *const names[] = {"x", "mask", "positions", "edge_index", "edge_weight"};
    unsigned long long seed, stream;
    sbi_layer_settings settings;
    sb_tensor *tensors[SBI_LAYER_TENSORS];
    sbi_layer_pass pass = {&settings, tensors};
    PyObject *tuple, *objects[INPUTS];
    sbi_py_site site = {0};
    if (!PyArg_ParseTuple(args, "KKO&O!O&OOOOO", &seed, &stream, to_settings, &settings,
                          &PyTuple_Type, &tuple, BOOL(pass.options.training), &objects[X],
                          &objects[MASK], &objects[POSITIONS], &objects[EDGE_INDEX],
                          &objects[EDGE_WEIGHT]) ||
        !read_tensors(&site, tensors, &settings, tuple)) {
        return NULL;
    }
    sb_generator generator = {seed, stream};
    pass.options.generator = &generator;
    sbi_py_operand inputs[INPUTS] = {{0}};
    bool opened = true;
    for (int i = 0; opened && i < INPUTS; i++) {
        opened =
            objects[i] == Py_None || sbi_py_open_adapted(&site, &inputs[i], names[i], objects[i]);
    }
    PyObject *result = opened ? run(&site, pass, inputs) : NULL;
    for (int i = 0; i < INPUTS; i++) {
        sbi_py_close(&inputs[i]);
    }
    return result;
}

bool sbi_py_init_layers(PyObject *module) {
    static PyMethodDef functions[] = {{"layer_create", layer_create, METH_VARARGS},
                                      {"layer_forward", layer_forward, METH_VARARGS},
                                      {NULL}};
    return PyModule_AddFunctions(module, functions) == 0;
}
