#include "core.h"

bool sbi_py_init_layers(PyObject *module) {
    (void)module;
    return true;
}
