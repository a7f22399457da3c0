#include "core.h"

bool sbi_py_init_train(PyObject *module) {
    (void)module;
    return true;
}
