/* Choosing the device that a call runs on. */
#include "core.h"

#include <string.h>

#include "cpu/cpu.h"
#include "gpu/forks.h"
#include "gpu/gpu.h"
#include "tensor/opening.h"

static PyObject *opened; /* the address of each device that has been named, under its own name */

bool sbi_py_site_add(sbi_py_site *site, const char *name, const sbi_device *device) {
    if (!site->place.device) {
        site->place.device = device;
        site->chooser = name;
    } else if (site->place.device != device) {
        PyErr_Format(PyExc_ValueError,
                     "%s is on device '%s', but %s is on '%s': move one with .to(device)", name,
                     device->name, strcmp(name, site->chooser) ? site->chooser : "another",
                     site->place.device->name);
        return false;
    }
    return true;
}

bool sbi_py_site_named(sbi_py_site *site, const char *name) {
    *site = (sbi_py_site){.chooser = "the call"};
    if (!name) {
        return true;
    }
    sb_status status;
    SBI_PY_UNLOCKED(status, sbi_device_open(name, &site->place.device));
    if (status != SB_OK) {
        return sbi_py_raise(status);
    }
    PyObject *address = PyLong_FromVoidPtr((void *)site->place.device);
    const bool noted =
        address && PyDict_SetItemString(opened, site->place.device->name, address) == 0;
    Py_XDECREF(address);
    return noted;
}

sb_status sbi_py_move(sb_tensor **tensor, const sbi_device *device) {
    sb_tensor *from = *tensor;
    const sbi_place before = sbi_place_set((sbi_place){device});
    const sb_status status = sb_to_device(NULL, tensor, from);
    sbi_place_set(before);
    sb_tensor_release(from);
    return status;
}

static bool run_at(sbi_py_site site, sb_status (*function)(sb_context *)) {
    sb_status status;
    SBI_PY_AT(&site, status, function(NULL));
    return status == SB_OK || sbi_py_raise(status);
}

/* On the named device; or for None on the CPU, the default device and all that have been named. A
 * forked child has nothing of its own on a GPU. */
static PyObject *on_devices(PyObject *args, sb_status (*function)(sb_context *)) {
    const char *name;
    sbi_py_site site;
    if (!PyArg_ParseTuple(args, "z", &name) || !sbi_py_site_named(&site, name)) {
        return NULL;
    }
    bool done = name || run_at((sbi_py_site){{sbi_cpu_device()}}, function);
    if (done && (name || !sbi_gpu_is_inherited())) {
        PyObject *others = name ? PyList_New(0) : PyDict_Values(opened);
        done = others && run_at(site, function);
        for (Py_ssize_t i = 0; done && i < PyList_Size(others); i++) {
            done = run_at((sbi_py_site){{PyLong_AsVoidPtr(PyList_GetItem(others, i))}}, function);
        }
        Py_XDECREF(others);
    }
    return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *core_synchronize(PyObject *module, PyObject *args) {
    (void)module;
    return on_devices(args, sb_synchronize);
}

static PyObject *core_empty_cache(PyObject *module, PyObject *args) {
    (void)module;
    return on_devices(args, sb_empty_cache);
}

bool sbi_py_init_site(PyObject *module) {
    static PyMethodDef functions[] = {{"synchronize", core_synchronize, METH_VARARGS},
                                      {"empty_cache", core_empty_cache, METH_VARARGS},
                                      {NULL}};
    opened = PyDict_New();
    return opened && PyModule_AddFunctions(module, functions) == 0;
}
