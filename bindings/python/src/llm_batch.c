/* Batches of sequences. samebits.llm lets one thread at a time into each. */
#include "llm.h"

#include <string.h>

#include "base/bytes.h"
#include "llm/score.h"

/* A batch, and the handle of its context, which must outlive it. */
typedef struct held_batch {
    sb_llm_batch *batch;
    PyObject *context;
} held_batch;

static void destroy_batch(void *handle) {
    held_batch *held = handle;
    sb_llm_batch_destroy(held->batch);
    Py_DECREF(held->context);
    PyMem_Free(held);
}

static const sbi_py_handle_type batch_type = {"samebits.llm.batch", destroy_batch};

static int to_batch(PyObject *handle, void *batch) {
    const held_batch *held = PyCapsule_GetPointer(handle, batch_type.name);
    *(sb_llm_batch **)batch = held ? held->batch : NULL;
    return held != NULL;
}

static PyObject *llm_batch(PyObject *module, PyObject *args) {
    (void)module;
    sb_context *context;
    sb_llm *model;
    if (!PyArg_ParseTuple(args, "O&O&", sbi_py_to_context, &context, sbi_py_to_llm, &model)) {
        return NULL;
    }
    held_batch *held = PyMem_Malloc(sizeof *held);
    if (!held) {
        return PyErr_NoMemory();
    }
    *held = (held_batch){.context = Py_NewRef(PyTuple_GetItem(args, 0))};
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_llm_batch_create(context, &held->batch, model));
    return sbi_py_wrap_handle(status, &batch_type, held);
}

/* The strings are borrowed from the tuple. */
static bool read_options(sb_llm_options *options, const char *stops[SB_LLM_MAX_STOPS],
                         PyObject *tuple) {
    long long tokens, top_k, alternatives;
    unsigned long long seed;
    int stop_at_end, add_special;
    PyObject *strings;
    if (!PyArg_ParseTuple(tuple, "LdLdKO!Lpp", &tokens, &options->temperature, &top_k,
                          &options->top_p, &seed, &PyTuple_Type, &strings, &alternatives,
                          &stop_at_end, &add_special)) {
        return false;
    }
    const Py_ssize_t count = PyTuple_Size(strings);
    if (count > SB_LLM_MAX_STOPS) {
        return PyErr_Format(PyExc_ValueError, "stop has %zd strings, but may have at most %d",
                            count, SB_LLM_MAX_STOPS);
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        stops[i] = sbi_py_text("a stop string", PyTuple_GetItem(strings, i));
        if (!stops[i]) {
            return false;
        }
    }
    options->max_new_tokens = tokens;
    options->top_k = top_k;
    options->seed = seed;
    options->stops = stops;
    options->stop_count = count;
    options->alternative_count = alternatives;
    options->stop_at_end_token = stop_at_end;
    options->add_special_tokens = add_special;
    return true;
}

static PyObject *llm_add(PyObject *module, PyObject *args) {
    (void)module;
    sb_llm_batch *batch;
    const char *data, *stops[SB_LLM_MAX_STOPS];
    Py_ssize_t size;
    int is_text;
    PyObject *tuple;
    sb_llm_options options = SB_LLM_DEFAULTS;
    if (!PyArg_ParseTuple(args, "O&y#pO!", to_batch, &batch, &data, &size, &is_text, &PyTuple_Type,
                          &tuple) ||
        !read_options(&options, stops, tuple)) {
        return NULL;
    }
    const sb_llm_prompt prompt =
        is_text ? (sb_llm_prompt){.text = data, .text_size = (size_t)size}
                : (sb_llm_prompt){.tokens = (const void *)data,
                                  .token_count = size / (Py_ssize_t)sizeof(int64_t)};
    int64_t sequence;
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_llm_batch_add(batch, &sequence, &prompt, &options));
    return status == SB_OK ? PyLong_FromLongLong(sequence) : sbi_py_raise(status);
}

/* Steps are copied, so that the GIL is taken once for a pass and not once for each sequence. */
typedef struct kept_step {
    sb_llm_step step; /* whose pointers are stale */
    char digest[SB_DIGEST_SIZE];
    int64_t alternatives[SB_LLM_MAX_ALTERNATIVES];
    float alternative_logprobs[SB_LLM_MAX_ALTERNATIVES];
} kept_step;

typedef struct kept_steps {
    sbi_bytes steps, texts;
    sb_status status;
} kept_steps;

static bool keep_step(void *user, const sb_llm_step *step) {
    kept_steps *kept = user;
    kept_step copy = {*step};
    memcpy(copy.digest, step->digest, SB_DIGEST_SIZE);
    for (int64_t i = 0; i < step->alternative_count; i++) {
        copy.alternatives[i] = step->alternatives[i];
        copy.alternative_logprobs[i] = step->alternative_logprobs[i];
    }
    if (kept->status == SB_OK) {
        kept->status =
            sbi_bytes_append(&kept->texts, step->text_size ? step->text : "", step->text_size);
    }
    if (kept->status == SB_OK) {
        kept->status = sbi_bytes_append(&kept->steps, &copy, sizeof copy);
    }
    return true;
}

static PyObject *float_list(const float *values, int64_t count) {
    PyObject *list = PyList_New(0);
    for (int64_t i = 0; list && i < count; i++) {
        sbi_py_append(&list, PyFloat_FromDouble(values[i]));
    }
    return list;
}

static PyObject *step_of(const kept_step *kept, const char *text) {
    const sb_llm_step *step = &kept->step;
    PyObject *tokens = sbi_py_token_list(kept->alternatives, step->alternative_count);
    PyObject *logprobs =
        tokens ? float_list(kept->alternative_logprobs, step->alternative_count) : NULL;
    return Py_BuildValue("LLds#szNN", (long long)step->sequence, (long long)step->token,
                         (double)step->logprob, text, (Py_ssize_t)step->text_size, kept->digest,
                         step->finish ? sb_llm_finish_name(step->finish) : NULL, tokens, logprobs);
}

static PyObject *list_steps(const kept_steps *kept) {
    const kept_step *steps = (const void *)kept->steps.data;
    const char *text = kept->texts.data;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < kept->steps.size / sizeof *steps; i++) {
        sbi_py_append(&list, step_of(&steps[i], text));
        text += steps[i].step.text_size;
    }
    return list;
}

/* Frees what was kept. */
static PyObject *hand_over(kept_steps *kept, sb_status status) {
    status = status == SB_OK ? kept->status : status;
    PyObject *list = status == SB_OK ? list_steps(kept) : sbi_py_raise(status);
    sbi_bytes_free(&kept->steps);
    sbi_bytes_free(&kept->texts);
    return list;
}

static PyObject *llm_step(PyObject *module, PyObject *handle) {
    (void)module;
    sb_llm_batch *batch;
    if (!to_batch(handle, &batch)) {
        return NULL;
    }
    kept_steps kept = {0};
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_llm_batch_step(batch, keep_step, &kept));
    return hand_over(&kept, status);
}

static PyObject *llm_culprit(PyObject *module, PyObject *handle) {
    (void)module;
    sb_llm_batch *batch;
    return to_batch(handle, &batch) ? PyLong_FromLongLong(sb_llm_batch_culprit(batch)) : NULL;
}

static PyObject *llm_rate(PyObject *module, PyObject *args) {
    (void)module;
    sb_context *context;
    sb_llm *model;
    sb_tokens tokens;
    int alternatives;
    if (!PyArg_ParseTuple(args, "O&O&O&i", sbi_py_to_context, &context, sbi_py_to_llm, &model,
                          sbi_py_to_tokens, &tokens, &alternatives)) {
        return NULL;
    }
    kept_steps kept = {0};
    sb_status status;
    SBI_PY_UNLOCKED(status, sbi_llm_rate(context, model, tokens, alternatives, keep_step, &kept));
    return hand_over(&kept, status);
}

static sb_status take_result(sb_llm_result **result, sb_text *json, sb_llm_batch *batch,
                             const sb_llm *model, int64_t sequence) {
    sb_receipt *receipt = NULL;
    sb_status status = sb_llm_batch_remove(batch, result, sequence);
    status = status == SB_OK ? sb_receipt_of_generation(&receipt, model, *result) : status;
    status = status == SB_OK ? sb_receipt_format(receipt, json) : status;
    sb_receipt_destroy(receipt);
    return status;
}

static PyObject *result_of(const sb_llm_result *result, const sb_text *json) {
    PyObject *given = sbi_py_token_list(result->prompt_tokens, result->prompt_token_count);
    PyObject *tokens = given ? sbi_py_token_list(result->tokens, result->token_count) : NULL;
    PyObject *logprobs = tokens ? float_list(result->logprobs, result->token_count) : NULL;
    return Py_BuildValue("s#s#NNNssy#", result->text, (Py_ssize_t)result->prompt_size,
                         result->text + result->prompt_size,
                         (Py_ssize_t)(result->text_size - result->prompt_size), given, tokens,
                         logprobs, result->output_hash, sb_llm_finish_name(result->finish),
                         json->data, (Py_ssize_t)json->size);
}

static PyObject *llm_take(PyObject *module, PyObject *args) {
    (void)module;
    sb_llm_batch *batch;
    sb_llm *model;
    long long sequence;
    if (!PyArg_ParseTuple(args, "O&O&L", to_batch, &batch, sbi_py_to_llm, &model, &sequence)) {
        return NULL;
    }
    sb_llm_result *result = NULL;
    sb_text json = {0};
    sb_status status;
    SBI_PY_UNLOCKED(status, take_result(&result, &json, batch, model, sequence));
    PyObject *tuple = status == SB_OK ? result_of(result, &json) : sbi_py_raise(status);
    sb_text_free(&json);
    sb_llm_result_destroy(result);
    return tuple;
}

static PyObject *llm_drop(PyObject *module, PyObject *args) {
    (void)module;
    sb_llm_batch *batch;
    long long sequence;
    if (!PyArg_ParseTuple(args, "O&L", to_batch, &batch, &sequence)) {
        return NULL;
    }
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_llm_batch_remove(batch, NULL, sequence));
    return sbi_py_none(status);
}

bool sbi_py_init_llm_batch(PyObject *module) {
    static PyMethodDef functions[] = {
        {"llm_batch", llm_batch, METH_VARARGS}, {"llm_add", llm_add, METH_VARARGS},
        {"llm_step", llm_step, METH_O},         {"llm_take", llm_take, METH_VARARGS},
        {"llm_drop", llm_drop, METH_VARARGS},   {"llm_rate", llm_rate, METH_VARARGS},
        {"llm_culprit", llm_culprit, METH_O},   {NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
