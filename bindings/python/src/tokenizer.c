/* _core.TokenizerHandle, which samebits._tokenizer.Tokenizer holds. */
#include "tokenizer.h"

typedef struct handle {
    PyObject base;
    sb_tokenizer *tokenizer;
} handle;

static PyTypeObject *handle_type;

static sb_tokenizer *tokenizer_of(PyObject *self) {
    return ((handle *)self)->tokenizer;
}

PyObject *sbi_py_wrap_tokenizer(const sb_tokenizer *tokenizer) {
    handle *own = PyObject_New(handle, handle_type);
    if (own) {
        own->tokenizer = sb_tokenizer_retain((sb_tokenizer *)tokenizer);
    }
    return (PyObject *)own;
}

static void handle_free(PyObject *self) {
    sb_tokenizer_release(tokenizer_of(self));
    sbi_py_free(self);
}

static PyObject *load_tokenizer(PyObject *module, PyObject *path) {
    (void)module;
    PyObject *encoded;
    if (!PyUnicode_FSConverter(path, &encoded)) {
        return NULL;
    }
    const char *name = PyBytes_AsString(encoded);
    sb_tokenizer *tokenizer;
    sb_status status;
    SBI_PY_UNLOCKED(status, sb_tokenizer_load(&tokenizer, name));
    Py_DECREF(encoded);
    PyObject *result =
        status == SB_OK ? sbi_py_wrap_tokenizer(tokenizer) : sbi_py_raise_for_file(status, path);
    sb_tokenizer_release(tokenizer);
    return result;
}

/* These three are converters for PyArg_ParseTuple's "O&". What they give is borrowed. */
static int to_text(PyObject *object, void *text) {
    Py_ssize_t size = 0;
    const char *data = PyUnicode_AsUTF8AndSize(object, &size);
    *(sb_text *)text = (sb_text){data, (size_t)size};
    return data != NULL;
}

static int to_encode_options(PyObject *tuple, void *options) {
    long long max_length;
    int truncate, pad, omit, split;
    if (!PyArg_ParseTuple(tuple, "Lpppp", &max_length, &truncate, &pad, &omit, &split)) {
        return false;
    }
    *(sb_encode_options *)options =
        (sb_encode_options){sizeof(sb_encode_options), max_length, truncate, pad, omit, split};
    return true;
}

static int to_decode_options(PyObject *skip_special, void *options) {
    const int skip = PyObject_IsTrue(skip_special);
    *(sb_decode_options *)options = (sb_decode_options){sizeof(sb_decode_options), skip > 0};
    return skip >= 0;
}

static PyObject *string_of(sb_status status, sb_text text) {
    return status == SB_OK ? PyUnicode_FromStringAndSize(text.data, (Py_ssize_t)text.size)
                           : sbi_py_raise(status);
}

static PyObject *encode(PyObject *self, PyObject *args) {
    sb_text text;
    sb_encode_options options;
    if (!PyArg_ParseTuple(args, "O&O&", to_text, &text, to_encode_options, &options)) {
        return NULL;
    }
    sb_tokens tokens;
    sb_status status;
    SBI_PY_UNLOCKED(
        status, sb_tokenizer_encode(tokenizer_of(self), &tokens, text.data, text.size, &options));
    PyObject *list =
        status == SB_OK ? sbi_py_token_list(tokens.ids, tokens.count) : sbi_py_raise(status);
    sb_tokens_free(&tokens);
    return list;
}

static PyObject *arrays_of(const sbi_py_site *site, const sb_encoded_batch *batch) {
    sb_tensor *const tensors[] = {batch->input_ids, batch->attention_mask, batch->token_type_ids};
    PyObject *tuple = PyTuple_New(3);
    for (int i = 0; i < 3; i++) {
        PyObject *array = tuple ? sbi_py_result(site, sb_tensor_retain(tensors[i]), false) : NULL;
        if (!array || PyTuple_SetItem(tuple, i, array) != 0) {
            Py_CLEAR(tuple);
        }
        sb_tensor_release(tensors[i]);
    }
    return tuple;
}

static PyObject *run_batch(PyObject *self, sb_text *texts, PyObject *strings, Py_ssize_t rows,
                           const sb_encode_options *options) {
    const Py_ssize_t count = PyTuple_Size(strings);
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!to_text(PyTuple_GetItem(strings, i), &texts[i])) {
            return NULL;
        }
    }
    sbi_py_site site;
    if (!sbi_py_site_named(&site, "cpu")) {
        return NULL;
    }
    sb_encoded_batch batch;
    sb_status status;
    SBI_PY_AT(&site, status,
              sb_tokenizer_encode_batch(NULL, tokenizer_of(self), &batch, texts,
                                        count > rows ? texts + rows : NULL, rows, options));
    return status == SB_OK ? arrays_of(&site, &batch) : sbi_py_raise(status);
}

/* The tuple has the texts and then, if `paired`, as many second texts. */
static PyObject *encode_batch(PyObject *self, PyObject *args) {
    PyObject *strings;
    int paired;
    sb_encode_options options;
    if (!PyArg_ParseTuple(args, "O!pO&", &PyTuple_Type, &strings, &paired, to_encode_options,
                          &options)) {
        return NULL;
    }
    const Py_ssize_t count = PyTuple_Size(strings);
    sb_text *texts = PyMem_Calloc((size_t)count, sizeof *texts);
    PyObject *result =
        texts ? run_batch(self, texts, strings, count >> paired, &options) : PyErr_NoMemory();
    PyMem_Free(texts);
    return result;
}

static PyObject *decode(PyObject *self, PyObject *args) {
    sb_tokens tokens;
    sb_decode_options options;
    if (!PyArg_ParseTuple(args, "O&O&", sbi_py_to_tokens, &tokens, to_decode_options, &options)) {
        return NULL;
    }
    sb_text text;
    sb_status status;
    SBI_PY_UNLOCKED(
        status, sb_tokenizer_decode(tokenizer_of(self), &text, tokens.ids, tokens.count, &options));
    PyObject *result = string_of(status, text);
    sb_text_free(&text);
    return result;
}

static void destroy_stream(void *stream) {
    sb_decode_stream_destroy(stream);
}

static const sbi_py_handle_type stream_type = {"samebits.decode_stream", destroy_stream};

static PyObject *new_stream(PyObject *self, PyObject *skip_special) {
    sb_decode_options options;
    if (!to_decode_options(skip_special, &options)) {
        return NULL;
    }
    sb_decode_stream *stream;
    const sb_status status = sb_decode_stream_create(&stream, tokenizer_of(self), &options);
    return sbi_py_wrap_handle(status, &stream_type, stream);
}

/* Finishes if there are no tokens. The GIL is kept, so that threads take turns with a stream. */
static PyObject *decode_step(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *capsule;
    sb_tokens tokens = {0};
    if (!PyArg_ParseTuple(args, "O|O&", &capsule, sbi_py_to_tokens, &tokens)) {
        return NULL;
    }
    sb_decode_stream *stream = PyCapsule_GetPointer(capsule, stream_type.name);
    if (!stream) {
        return NULL;
    }
    sb_text piece;
    const sb_status status = tokens.ids
                                 ? sb_decode_stream_push(stream, &piece, tokens.ids, tokens.count)
                                 : sb_decode_stream_finish(stream, &piece);
    return string_of(status, piece);
}

static PyObject *vocab_size(PyObject *self, PyObject *unused) {
    (void)unused;
    return PyLong_FromLongLong(sb_tokenizer_vocab_size(tokenizer_of(self)));
}

static PyObject *token_to_id(PyObject *self, PyObject *token) {
    sb_text text;
    if (!to_text(token, &text)) {
        return NULL;
    }
    const int64_t id = sb_tokenizer_token_to_id(tokenizer_of(self), text.data, text.size);
    return id < 0 ? Py_NewRef(Py_None) : PyLong_FromLongLong(id);
}

static PyObject *id_to_token(PyObject *self, PyObject *args) {
    long long id;
    if (!PyArg_ParseTuple(args, "L", &id)) {
        return NULL;
    }
    const sb_text token = sb_tokenizer_id_to_token(tokenizer_of(self), id);
    return token.data ? string_of(SB_OK, token) : Py_NewRef(Py_None);
}

static PyObject *is_special(PyObject *self, PyObject *args) {
    long long id;
    return PyArg_ParseTuple(args, "L", &id)
               ? PyBool_FromLong(sb_tokenizer_is_special(tokenizer_of(self), id))
               : NULL;
}

static PyObject *token_bytes(PyObject *self, PyObject *args) {
    long long id;
    if (!PyArg_ParseTuple(args, "L", &id)) {
        return NULL;
    }
    sb_text bytes;
    const sb_status status = sb_tokenizer_token_bytes(tokenizer_of(self), &bytes, id);
    PyObject *result = status == SB_OK
                           ? PyBytes_FromStringAndSize(bytes.data, (Py_ssize_t)bytes.size)
                           : sbi_py_raise(status);
    sb_text_free(&bytes);
    return result;
}

bool sbi_py_init_tokenizer(PyObject *module) {
    static PyMethodDef functions[] = {
        {"load_tokenizer", load_tokenizer, METH_O},
        {"decode_step", decode_step, METH_VARARGS},
        {NULL},
    };
    static PyMethodDef methods[] = {
        {"encode", encode, METH_VARARGS},           {"encode_batch", encode_batch, METH_VARARGS},
        {"decode", decode, METH_VARARGS},           {"new_stream", new_stream, METH_O},
        {"vocab_size", vocab_size, METH_NOARGS},    {"token_to_id", token_to_id, METH_O},
        {"id_to_token", id_to_token, METH_VARARGS}, {"is_special", is_special, METH_VARARGS},
        {"token_bytes", token_bytes, METH_VARARGS}, {NULL},
    };
    static PyType_Slot slots[] = {{Py_tp_methods, methods}, {Py_tp_dealloc, handle_free}, {0}};
    static PyType_Spec spec = {.name = "samebits._core.TokenizerHandle",
                               .basicsize = sizeof(handle),
                               .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               .slots = slots};
    handle_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return handle_type && PyModule_AddType(module, handle_type) == 0 &&
           PyModule_AddFunctions(module, functions) == 0;
}
