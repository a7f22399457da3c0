#include "core.h"

bool sbi_py_init_llm(PyObject *module) {
    return module != NULL;
}
