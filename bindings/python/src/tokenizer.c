#include "core.h"

bool sbi_py_init_tokenizer(PyObject *module) {
    return module != NULL;
}
