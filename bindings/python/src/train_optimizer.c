/* Optimisers, as capsules. samebits.optim holds a lock around every use of one. */
#include "train.h"

#include "base/memory.h"
#include "train/optimizer.h"

static int to_settings(PyObject *tuple, void *settings) {
    sb_optimizer_options *s = settings;
    int nesterov = 0, maximize = 0;
    const int done =
        PyArg_ParseTuple(tuple, "dddddddpp", &s->lr, &s->weight_decay, &s->beta1, &s->beta2,
                         &s->eps, &s->momentum, &s->dampening, &nesterov, &maximize);
    s->size = sizeof *s;
    s->nesterov = nesterov;
    s->maximize = maximize;
    return done;
}

static PyObject *create(PyObject *module, PyObject *args) {
    (void)module;
    int kind;
    if (!PyArg_ParseTuple(args, "i", &kind)) {
        return NULL;
    }
    sb_optimizer *optimizer = NULL;
    const sb_status status = sbi_optimizer_create(&optimizer, (sb_optimizer_kind)kind);
    return sbi_py_wrap_handle(status, &sbi_py_optimizer_type, optimizer);
}

/* As in PyTorch, a frozen parameter is kept, in case it thaws. */
static bool any_tensor(const sb_tensor *tensor) {
    return tensor;
}

static PyObject *add_group(PyObject *module, PyObject *args) {
    (void)module;
    sb_optimizer *optimizer;
    sb_state *parameters;
    sb_optimizer_options settings;
    if (!PyArg_ParseTuple(args, "O&O&O&", sbi_py_to_optimizer, &optimizer, sbi_py_to_state,
                          &parameters, to_settings, &settings)) {
        return NULL;
    }
    int64_t next = optimizer->count;
    const sb_status status = sbi_optimizer_add(optimizer, parameters, &settings, any_tensor);
    PyObject *kept = status == SB_OK ? PyList_New(0) : sbi_py_raise(status);
    for (int64_t i = 0; kept && next < optimizer->count; i++) {
        if (sb_state_tensor(parameters, i) == optimizer->slots[next].param) {
            sbi_py_append(&kept, PyLong_FromLongLong(i));
            next++;
        }
    }
    sb_state_destroy(parameters);
    return kept;
}

static PyObject *set_settings(PyObject *module, PyObject *args) {
    (void)module;
    sb_optimizer *optimizer;
    int group;
    sb_optimizer_options settings;
    return PyArg_ParseTuple(args, "O&iO&", sbi_py_to_optimizer, &optimizer, &group, to_settings,
                            &settings)
               ? sbi_py_none(sb_optimizer_set_options(optimizer, group, &settings))
               : NULL;
}

static PyObject *get_settings(PyObject *module, PyObject *handle) {
    (void)module;
    sb_optimizer *optimizer;
    PyObject *all = sbi_py_to_optimizer(handle, &optimizer) ? PyList_New(0) : NULL;
    for (int group = 0; all && group < optimizer->group_count; group++) {
        const sb_optimizer_options s = optimizer->groups[group];
        sbi_py_append(&all,
                      Py_BuildValue("dddddddOO", s.lr, s.weight_decay, s.beta1, s.beta2, s.eps,
                                    s.momentum, s.dampening, s.nesterov ? Py_True : Py_False,
                                    s.maximize ? Py_True : Py_False));
    }
    return all;
}

static PyObject *step(PyObject *module, PyObject *handle) {
    (void)module;
    sb_optimizer *optimizer;
    if (!sbi_py_to_optimizer(handle, &optimizer)) {
        return NULL;
    }
    sbi_py_site site = {0};
    for (int64_t i = 0; i < optimizer->count; i++) {
        if (!sbi_py_site_add_learner(&site, optimizer->slots[i].param)) {
            return NULL;
        }
    }
    sb_status status;
    SBI_PY_AT(&site, status, sb_optimizer_step(NULL, optimizer));
    return sbi_py_none(status);
}

static PyObject *zero_grad(PyObject *module, PyObject *handle) {
    (void)module;
    sb_optimizer *optimizer;
    if (!sbi_py_to_optimizer(handle, &optimizer)) {
        return NULL;
    }
    sb_optimizer_zero_grad(optimizer);
    return Py_NewRef(Py_None);
}

static PyObject *view_of(const sb_tensor *moment) {
    sb_tensor *view = NULL;
    const sb_status status = moment ? sb_tensor_detach(&view, moment) : SB_OK;
    return view ? sbi_py_wrap_tensor(view) : sbi_py_none(status);
}

static PyObject *get_histories(PyObject *module, PyObject *handle) {
    (void)module;
    sb_optimizer *optimizer;
    PyObject *all = sbi_py_to_optimizer(handle, &optimizer) ? PyList_New(0) : NULL;
    for (int64_t i = 0; all && i < optimizer->count; i++) {
        const sbi_history *history = &optimizer->slots[i].history;
        PyObject *first = view_of(history->moments[0]);
        PyObject *second = first ? view_of(history->moments[1]) : NULL;
        sbi_py_append(&all, Py_BuildValue("LNN", (long long)history->steps, first, second));
    }
    return all;
}

static bool read_groups(const sb_optimizer *optimizer, PyObject *list,
                        sb_optimizer_options *groups) {
    for (int i = 0; i < optimizer->group_count; i++) {
        PyObject *item = PyList_GetItem(list, i);
        if (!item || !to_settings(item, &groups[i])) {
            return false;
        }
        const sb_status status = sbi_update_check(optimizer->kind, &groups[i]);
        if (status != SB_OK) {
            return sbi_py_raise(status);
        }
    }
    return true;
}

static bool read_histories(const sb_optimizer *optimizer, PyObject *list, sbi_history *histories) {
    for (int64_t i = 0; i < optimizer->count; i++) {
        PyObject *item = PyList_GetItem(list, (Py_ssize_t)i), *first, *second;
        const char *name;
        long long steps;
        if (!item || !PyArg_ParseTuple(item, "sLOO", &name, &steps, &first, &second)) {
            return false;
        }
        histories[i] = (sbi_history){steps, {sbi_py_tensor(first), sbi_py_tensor(second)}};
        const sb_status status =
            sbi_history_check(optimizer->kind, name, optimizer->slots[i].param, &histories[i]);
        if (status != SB_OK) {
            return sbi_py_raise(status);
        }
    }
    return true;
}

static PyObject *restore(PyObject *module, PyObject *args) {
    (void)module;
    sb_optimizer *optimizer;
    PyObject *history_list, *group_list, *result = NULL;
    if (!PyArg_ParseTuple(args, "O&OO", sbi_py_to_optimizer, &optimizer, &history_list,
                          &group_list)) {
        return NULL;
    }
    sbi_history *histories = sbi_alloc((uint64_t)optimizer->count * sizeof *histories);
    sb_optimizer_options *groups = sbi_alloc((uint64_t)optimizer->group_count * sizeof *groups);
    if (!histories || !groups) {
        sbi_py_raise(SB_ERROR_MEMORY);
    } else if (read_groups(optimizer, group_list, groups) &&
               read_histories(optimizer, history_list, histories)) {
        sbi_optimizer_restore(optimizer, histories, groups);
        result = Py_NewRef(Py_None);
    }
    sbi_free(histories);
    sbi_free(groups);
    return result;
}

bool sbi_py_init_optimizers(PyObject *module) {
    static PyMethodDef functions[] = {
        {"optimizer_create", create, METH_VARARGS},
        {"optimizer_add_group", add_group, METH_VARARGS},
        {"optimizer_set_settings", set_settings, METH_VARARGS},
        {"optimizer_get_settings", get_settings, METH_O},
        {"optimizer_step", step, METH_O},
        {"optimizer_zero_grad", zero_grad, METH_O},
        {"optimizer_get_histories", get_histories, METH_O},
        {"optimizer_restore", restore, METH_VARARGS},
        {NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
