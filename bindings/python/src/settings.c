/* The default context's settings, and what this build and machine offer. */
#include "core.h"

#include "base/pool.h"
#include "formats/list.h"

/* The names of a list such as sb_isa_name's. */
static PyObject *list_names(const char *(*name_at)(int)) {
    PyObject *names = PyList_New(0);
    for (int i = 0; names && name_at(i); i++) {
        PyObject *name = PyUnicode_FromString(name_at(i));
        if (!name || PyList_Append(names, name) != 0) {
            Py_CLEAR(names);
        }
        Py_XDECREF(name);
    }
    return names;
}

static PyObject *core_info(PyObject *module, PyObject *unused) {
    (void)module;
    (void)unused;
    sb_context_info info = {.size = sizeof info};
    const sb_status status = sb_context_get_info(NULL, &info);
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    PyObject *hardware = PyUnicode_FromFormat("%s", info.hardware); /* any bytes will do */
    PyObject *isas = hardware ? list_names(sb_isa_name) : NULL;
    PyObject *devices = isas ? list_names(sb_device_name) : NULL;
    PyObject *formats = devices ? list_names(sbi_format_name) : NULL;
    return Py_BuildValue("{ss si sN ss sN si ss sN sN}", "version", sb_version(), "contract",
                         SB_CONTRACT_VERSION, "hardware", hardware, "isa", info.isa, "isas", isas,
                         "threads", info.threads, "device", info.device, "devices", devices,
                         "formats", formats);
}

static PyObject *core_set_threads(PyObject *module, PyObject *number) {
    (void)module;
    int too_large;
    const long threads = PyLong_AsLongAndOverflow(number, &too_large);
    if (threads == -1 && PyErr_Occurred()) {
        return NULL;
    }
    if (threads < 1 || threads > SBI_MAX_THREADS) {
        return PyErr_Format(PyExc_ValueError, "the number of threads is %S, but must be 1 to %d",
                            number, SBI_MAX_THREADS);
    }
    const sb_status status = sb_context_set_threads(NULL, (int)threads);
    return status == SB_OK ? Py_NewRef(Py_None) : sbi_py_raise(status);
}

bool sbi_py_init_settings(PyObject *module) {
    static PyMethodDef functions[] = {
        {"info", core_info, METH_NOARGS, NULL},
        {"set_threads", core_set_threads, METH_O, NULL},
        {NULL, NULL, 0, NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
