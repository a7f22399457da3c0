#include "core.h"

bool sbi_py_init_onnx(PyObject *module) {
    return module != NULL;
}
