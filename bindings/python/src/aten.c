#include "core.h"

bool sbi_py_init_aten(PyObject *module) {
    return module != NULL;
}
