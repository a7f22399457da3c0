/* _core.pack and the object that owns its result. */
#include "core.h"

typedef struct packed_matrix {
    PyObject base;
    sb_packed *packed;
    const sbi_device *device;
    long long k, n;
} packed_matrix;

static PyTypeObject *packed_type;

const sb_packed *sbi_py_packed(PyObject *object) {
    return Py_TYPE(object) == packed_type ? ((packed_matrix *)object)->packed : NULL;
}

const sbi_device *sbi_py_packed_device(PyObject *packed) {
    return ((packed_matrix *)packed)->device;
}

static void packed_free(PyObject *self) {
    sb_packed_destroy(((packed_matrix *)self)->packed);
    sbi_py_free(self);
}

static PyObject *packed_shape(PyObject *self, void *unused) {
    (void)unused;
    const packed_matrix *own = (packed_matrix *)self;
    return Py_BuildValue("LL", own->k, own->n);
}

static PyObject *pack(const sbi_py_site *site, sbi_py_operand *b) {
    sb_packed *packed = NULL;
    sb_status status;
    SBI_PY_WITH(site, b, 1, status, sb_pack(NULL, &packed, b->tensor));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    packed_matrix *own = PyObject_New(packed_matrix, packed_type);
    if (!own) {
        sb_packed_destroy(packed);
        return NULL;
    }
    own->packed = packed;
    own->device = b->tensor->device;
    own->k = sb_tensor_shape(b->tensor)[0];
    own->n = sb_tensor_shape(b->tensor)[1];
    return (PyObject *)own;
}

static PyObject *core_pack(PyObject *module, PyObject *object) {
    (void)module;
    sbi_py_operand b;
    sbi_py_site site = {0};
    PyObject *result = sbi_py_open_adapted(&site, &b, "b", object) ? pack(&site, &b) : NULL;
    sbi_py_close(&b);
    return result;
}

bool sbi_py_init_packed(PyObject *module) {
    static PyMethodDef functions[] = {{"pack", core_pack, METH_O, NULL}, {NULL, NULL, 0, NULL}};
    static PyGetSetDef properties[] = {{.name = "shape", .get = packed_shape}, {.name = NULL}};
    static PyType_Slot slots[] = {
        {Py_tp_getset, properties}, {Py_tp_dealloc, packed_free}, {0, NULL}};
    static PyType_Spec spec = {.name = "samebits._core.PackedMatrix",
                               .basicsize = sizeof(packed_matrix),
                               .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               .slots = slots};
    packed_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return packed_type && PyModule_AddType(module, packed_type) == 0 &&
           PyModule_AddFunctions(module, functions) == 0;
}
