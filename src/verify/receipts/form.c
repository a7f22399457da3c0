/* The members that a receipt has. One that we would not check is refused, since a reader might
 * trust it. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "samebits/version.h"
#include "verify/receipts/receipt.h"

typedef enum form {
    TEXT,
    NAME,
    DIGEST,
    COUNT,
    NUMBER,
    FLOAT,
    BOOLEAN,
    SEED,
    FILES,
    OBJECT
} form;

enum {
    LIST = 1,
    OPTIONAL = 2
};

typedef struct member {
    const char *key; /* NULL ends a table */
    form form;
    int flags;
    const struct member *members; /* of an OBJECT */
} member;

/* clang-format off */
static const member llm_model[] = {
    {"name", NAME}, {"revision", NAME, OPTIONAL}, {"files", FILES}, {NULL}};
static const member prompt[] = {
    {"text", TEXT}, {"tokens", COUNT, LIST}, {"is_text", BOOLEAN}, {NULL}};
static const member settings[] = {
    {"max_new_tokens", COUNT}, {"temperature", NUMBER}, {"top_k", COUNT}, {"top_p", NUMBER},
    {"seed", SEED}, {"stop", NAME, LIST}, {"stop_at_end_token", BOOLEAN},
    {"add_special_tokens", BOOLEAN}, {NULL}};
static const member output[] = {
    {"text", TEXT}, {"hash", DIGEST}, {"finish", NAME}, {"tokens", COUNT, LIST},
    {"logprobs", FLOAT, LIST}, {"logits_digests", DIGEST, LIST}, {NULL}};
static const member text_receipt[] = {
    {SBI_RECEIPT_MARK, COUNT}, {"kind", NAME}, {"contract", COUNT}, {"model", OBJECT, 0, llm_model},
    {"prompt", OBJECT, 0, prompt}, {"settings", OBJECT, 0, settings},
    {"output", OBJECT, 0, output}, {NULL}};

static const member onnx_model[] = {
    {"name", NAME, OPTIONAL}, {"digest", DIGEST}, {"files", FILES}, {NULL}};
/* An input is a tensor with one more member. */
static const member input[] = {
    {"file", NAME, OPTIONAL},
    {"name", NAME}, {"dtype", NAME}, {"shape", COUNT, LIST}, {"digest", DIGEST}, {NULL}};
static const member node[] = {
    {"name", NAME}, {"op", NAME}, {"outputs", OBJECT, LIST, input + 1}, {NULL}};
static const member onnx_receipt[] = {
    {SBI_RECEIPT_MARK, COUNT}, {"kind", NAME}, {"contract", COUNT},
    {"model", OBJECT, 0, onnx_model}, {"seed", SEED}, {"inputs", OBJECT, LIST, input},
    {"outputs", OBJECT, LIST, input + 1}, {"nodes", OBJECT, LIST | OPTIONAL, node}, {NULL}};
/* clang-format on */

static bool is_digest(const json_t *value) {
    return json_string_length(value) == SB_DIGEST_SIZE - 1 &&
           strspn(json_string_value(value), "0123456789abcdef") == SB_DIGEST_SIZE - 1;
}

static bool are_digests(const json_t *files) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)files, key, value) {
        if (!is_digest(value)) {
            return false;
        }
    }
    return json_is_object(files);
}

static bool is_name(const json_t *value) {
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

static bool is_float(const json_t *value) {
    return json_is_number(value) || sbi_json_is(value, "nan") || sbi_json_is(value, "inf") ||
           sbi_json_is(value, "-inf");
}

/* What the value must be, or NULL if it is that. */
static const char *broken_rule(const json_t *value, form wanted) {
    uint64_t seed;
    switch (wanted) {
    case TEXT: return json_is_string(value) ? NULL : "a string";
    case NAME: return is_name(value) ? NULL : "a string with no NUL";
    case DIGEST: return is_digest(value) ? NULL : "64 lower-case hexadecimal digits";
    case COUNT:
        return json_is_integer(value) && json_integer_value(value) >= 0 ? NULL
                                                                        : "an integer, 0 or more";
    case NUMBER: return json_is_number(value) ? NULL : "a number";
    case FLOAT: return is_float(value) ? NULL : "a number, \"nan\", \"inf\" or \"-inf\"";
    case BOOLEAN: return json_is_boolean(value) ? NULL : "true or false";
    case SEED: return sbi_receipt_read_seed(value, &seed) ? NULL : "a 64-bit number, in quotes";
    case FILES: return are_digests(value) ? NULL : "an object of SHA-256 digests";
    default: return json_is_object(value) ? NULL : "an object";
    }
}

/* Programs that save JSON again may give every number a point, or take {} for []. Returns a new
 * reference to the value as we write it. */
static json_t *respelled(json_t *value, form wanted) {
    const double real = json_real_value(value);
    if (wanted == COUNT && json_is_real(value) && real >= 0 && real < 0x1p53 &&
        (double)(json_int_t)real == real) {
        return json_integer((json_int_t)real);
    }
    return wanted == FILES && json_is_array(value) && json_array_size(value) == 0
               ? json_object()
               : json_incref(value);
}

static sb_status respell_member(json_t *object, const char *key, form wanted) {
    json_t *value = json_object_get(object, key);
    return value && json_object_set_new(object, key, respelled(value, wanted)) != 0
               ? SBI_RECEIPT_NO_MEMORY()
               : SB_OK;
}

static sb_status check_object(json_t *object, const member *members);

static sb_status check_value(json_t *value, const member *wanted) {
    const char *rule = broken_rule(value, wanted->form);
    if (rule) {
        return sbi_json_refuse(wanted->key, value, rule);
    }
    return wanted->members ? sbi_json_within(check_object(value, wanted->members), wanted->key)
                           : SB_OK;
}

static sb_status check_member(json_t *value, const member *wanted) {
    if (!value && wanted->flags & OPTIONAL) {
        return SB_OK;
    }
    if (!(wanted->flags & LIST)) {
        return check_value(value, wanted);
    }
    if (!json_is_array(value)) {
        return sbi_json_refuse(wanted->key, value, "a list");
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (json_array_set_new(value, i, respelled(json_array_get(value, i), wanted->form)) != 0) {
            return SBI_RECEIPT_NO_MEMORY();
        }
        const sb_status status = check_value(json_array_get(value, i), wanted);
        if (status != SB_OK) {
            return SBI_FAIL(status, "item %zu of %s", i, sb_last_error());
        }
    }
    return SB_OK;
}

static sb_status check_object(json_t *object, const member *members) {
    for (const member *wanted = members; wanted->key; wanted++) {
        SBI_TRY(respell_member(object, wanted->key, wanted->form));
        SBI_TRY(check_member(json_object_get(object, wanted->key), wanted));
    }
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        const member *known = members;
        while (known->key && strcmp(known->key, key) != 0) {
            known++;
        }
        if (!known->key) {
            return SBI_FAIL(SB_ERROR_FORMAT, "\"%s\" is no part of a receipt, so can't be checked",
                            SBI_SHOWN(key));
        }
    }
    return SB_OK;
}

static sb_status check_version(json_t *root, const char *key, const char *what, int ours) {
    int64_t version;
    SBI_TRY(respell_member(root, key, COUNT));
    SBI_TRY(sbi_json_integer(root, key, SBI_JSON_REQUIRED, 1, INT32_MAX, &version));
    return version == ours ? SB_OK
                           : SBI_FAIL(SB_ERROR_UNSUPPORTED,
                                      "the receipt's %s is version %" PRId64 ", but samebits %s "
                                      "knows only version %d; upgrade samebits",
                                      what, version, sb_version(), ours);
}

static sb_status check_steps(const json_t *root) {
    const size_t count = json_array_size(sbi_receipt_get(root, "output", "tokens"));
    if (count == 0 || json_array_size(sbi_receipt_get(root, "output", "logprobs")) != count ||
        json_array_size(sbi_receipt_get(root, "output", "logits_digests")) != count) {
        return SBI_FAIL(SB_ERROR_FORMAT, "output: \"tokens\", \"logprobs\" and \"logits_digests\" "
                                         "must have the same length, 1 or more");
    }
    return SB_OK;
}

sb_status sbi_receipt_check_form(json_t *root) {
    if (!json_object_get(root, SBI_RECEIPT_MARK)) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the JSON is not a receipt: it has no \"" SBI_RECEIPT_MARK "\" at its top. "
                        "If it holds one, give that part alone");
    }
    SBI_TRY(check_version(root, SBI_RECEIPT_MARK, "format", SBI_RECEIPT_VERSION));
    SBI_TRY(check_version(root, "contract", "numerics contract", SB_CONTRACT_VERSION));
    const json_t *kind = json_object_get(root, "kind");
    if (sbi_json_is(kind, "onnx")) {
        return check_object(root, onnx_receipt);
    }
    if (!sbi_json_is(kind, "text")) {
        return sbi_json_refuse("kind", kind, "\"text\" or \"onnx\"");
    }
    SBI_TRY(check_object(root, text_receipt));
    return check_steps(root);
}
