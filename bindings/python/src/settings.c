/* The default context's settings, and what this build and machine offer. */
#include "core.h"

#include "base/pool.h"
#include "formats/list.h"
#include "verify/facts.h"

/* The names of a list such as sb_isa_name's. */
static PyObject *list_names(const char *(*name_at)(int)) {
    PyObject *names = PyList_New(0);
    for (int i = 0; names && name_at(i); i++) {
        sbi_py_append(&names, PyUnicode_FromString(name_at(i)));
    }
    return names;
}

static PyObject *text_of(const char *bytes) {
    return PyUnicode_FromFormat("%s", bytes); /* they need not be UTF-8 */
}

static PyObject *describe(const sbi_facts *facts) {
    return Py_BuildValue("{ss sN sO sN sN sN}", "name", facts->device, "hardware",
                         text_of(facts->hardware), "software",
                         facts->is_software ? Py_True : Py_False, "architecture",
                         text_of(facts->architecture), "driver", text_of(facts->driver), "compiler",
                         text_of(facts->compiler));
}

static PyObject *describe_all(void) {
    PyObject *all = PyList_New(0);
    sbi_facts facts;
    for (int i = 0; all && sbi_facts_at(i, &facts); i++) {
        sbi_py_append(&all, describe(&facts));
    }
    return all;
}

static PyObject *core_describe(PyObject *module, PyObject *args) {
    (void)module;
    const char *device;
    sbi_py_site site;
    if (!PyArg_ParseTuple(args, "z", &device) || !sbi_py_site_named(&site, device)) {
        return NULL;
    }
    sbi_facts facts;
    sb_status status;
    SBI_PY_AT(&site, status, sbi_facts_in_use(NULL, &facts));
    return status == SB_OK ? describe(&facts) : sbi_py_raise(status);
}

static PyObject *core_settings(PyObject *module, PyObject *unused) {
    (void)module;
    (void)unused;
    sb_context_info info = {.size = sizeof info};
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_context_get_info(NULL, &info));
    return status == SB_OK ? Py_BuildValue("si", info.isa, info.threads) : sbi_py_raise(status);
}

static PyObject *core_offers(PyObject *module, PyObject *unused) {
    (void)module;
    (void)unused;
    PyObject *isas = list_names(sb_isa_name);
    PyObject *devices = isas ? describe_all() : NULL;
    PyObject *formats = devices ? list_names(sbi_format_name) : NULL;
    return Py_BuildValue("NNN", isas, devices, formats);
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
    return sbi_py_none(status);
}

bool sbi_py_init_settings(PyObject *module) {
    static PyMethodDef functions[] = {
        {"offers", core_offers, METH_NOARGS, NULL},
        {"settings", core_settings, METH_NOARGS, NULL},
        {"describe", core_describe, METH_VARARGS, NULL},
        {"set_threads", core_set_threads, METH_O, NULL},
        {NULL, NULL, 0, NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
