/* Changes to JSON that leave it JSON. Random bytes would seldom get past the parser. */
#include <jansson.h>
#include <string.h>

#include "base/integer.h"
#include "fuzz.h"

/* A member of an object, if it has a key, or else an item of a list. */
typedef struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
} place;

static place child_of(json_t *parent) {
    if (json_is_array(parent)) {
        const size_t index = fuzz_below(json_array_size(parent));
        return (place){parent, json_array_get(parent, index), NULL, index};
    }
    void *member = json_object_iter(parent);
    for (size_t skip = fuzz_below(json_object_size(parent)); skip > 0; skip--) {
        member = json_object_iter_next(parent, member);
    }
    return (place){parent, json_object_iter_value(member), json_object_iter_key(member)};
}

/* Its value is NULL if the root is empty. */
static place choose(json_t *root) {
    place chosen = child_of(root);
    while (json_array_size(chosen.value) + json_object_size(chosen.value) > 0 && fuzz_below(8)) {
        chosen = child_of(chosen.value);
    }
    return chosen;
}

/* NULL if the result is not UTF-8. */
static json_t *changed_string(const char *text, size_t size) {
    char copy[512] = "";
    size = size < sizeof copy ? size : sizeof copy;
    memcpy(copy, text, size);
    return json_stringn(copy, LLVMFuzzerMutate((uint8_t *)copy, size, sizeof copy));
}

static json_t *odd_value(void) {
    static const char *const values[] = {"null", "true",  "false",  "[]",   "{}",    "\"\"",
                                         "0.5",  "1e-38", "1e-320", "3e38", "1e308", "-0.0"};
    return json_loads(values[fuzz_below(SBI_COUNT(values))], JSON_DECODE_ANY, NULL);
}

static json_t *changed_value(const json_t *value) {
    return json_is_string(value)
               ? changed_string(json_string_value(value), json_string_length(value))
           : json_is_integer(value) ? json_integer(fuzz_odd_integer())
           : json_is_boolean(value) ? json_boolean(json_is_false(value))
                                    : odd_value();
}

/* Takes the value over. Jansson ignores NULL. */
static void replace(place at, json_t *value) {
    if (at.key) {
        json_object_set_new(at.parent, at.key, value);
    } else {
        json_array_set_new(at.parent, at.index, value);
    }
}

static void change(place at, place from) {
    switch (fuzz_below(10)) {
    case 0:
        at.key ? json_object_del(at.parent, at.key) : json_array_remove(at.parent, at.index);
        break;
    case 1: replace(at, odd_value()); break;
    case 2: replace(at, json_deep_copy(from.value)); break;
    case 3:
        if (at.key) {
            json_t *key = changed_string(at.key, strlen(at.key));
            json_object_set_new(at.parent, json_string_value(key), json_deep_copy(at.value));
            json_decref(key);
            break;
        } /* fall through */
    case 4:
    case 5:
        if (at.key) {
            json_object_set_new(at.parent, from.key, json_deep_copy(from.value));
        } else {
            json_array_insert_new(at.parent, at.index,
                                  json_deep_copy(fuzz_below(2) ? at.value : from.parent));
        }
        break;
    default: replace(at, changed_value(at.value));
    }
}

size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t room, const uint8_t *donor,
                        size_t donor_size) {
    json_t *root = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
    json_t *other = json_loadb((const char *)donor, donor_size, JSON_ALLOW_NUL, NULL);
    const place at = choose(root), from = choose(other);
    size = 0;
    if (at.value && from.value) {
        change(at, from);
        size = json_dumpb(root, NULL, 0, JSON_COMPACT);
        size = size <= room ? json_dumpb(root, (char *)data, room, JSON_COMPACT) : 0;
    }
    json_decref(root);
    json_decref(other);
    return size;
}

/* Changes the header. Its length is taken to be under 64 KiB. */
size_t fuzz_mutate_safetensors(uint8_t *data, size_t size, size_t room, const uint8_t *donor,
                               size_t donor_size) {
    (void)donor;
    (void)donor_size;
    static uint8_t header[UINT16_MAX];
    const size_t old = size < 8 ? SIZE_MAX : data[0] + 256u * data[1];
    if (old > size - 8 || size < 8 || size > room) {
        return 0;
    }
    memcpy(header, data + 8, old);
    const size_t length = fuzz_mutate_json(header, old, sizeof header, data + 8, old);
    if (length == 0 || size - old + length > room) {
        return 0;
    }
    memmove(data + 8 + length, data + 8 + old, size - 8 - old);
    memcpy(data + 8, header, length);
    data[0] = (uint8_t)length;
    data[1] = (uint8_t)(length >> 8);
    return size - old + length;
}
