#include "formats/tokenizer/parts.h"

#include <string.h>

static sb_status read_parts(void *section, const json_t *part, const char *list,
                            const sbi_part_reader *readers, int depth) {
    const char *type;
    SBI_TRY(sbi_json_string(part, "type", SBI_JSON_REQUIRED, &type));
    if (strcmp(type, "Sequence") == 0 && list) {
        json_t *parts;
        SBI_TRY(sbi_room_for_step(depth));
        SBI_TRY(sbi_json_array(part, list, SBI_JSON_REQUIRED, &parts));
        for (size_t i = 0; i < json_array_size(parts); i++) {
            SBI_TRY(read_parts(section, json_array_get(parts, i), list, readers, depth + 1));
        }
        return SB_OK;
    }
    for (; readers->type; readers++) {
        if (strcmp(type, readers->type) == 0) {
            return sbi_json_within(readers->read(section, part, readers->variant), type);
        }
    }
    return sbi_unsupported_field(part, "type");
}

sb_status sbi_read_parts(void *section, const json_t *part, const char *list,
                         const sbi_part_reader *readers) {
    return part ? read_parts(section, part, list, readers, 0) : SB_OK;
}

sb_status sbi_room_for_step(int count) {
    return count < SBI_SECTION_STEPS
               ? SB_OK
               : SBI_FAIL(SB_ERROR_UNSUPPORTED, "the steps are over the limit of %d",
                          SBI_SECTION_STEPS);
}

sb_status sbi_unsupported_field(const json_t *object, const char *key) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "\"%s\" is %s, which is not supported", key,
                    sbi_json_show(json_object_get(object, key)).text);
}

sb_status sbi_read_choice(const json_t *object, const char *key, sbi_json_need need,
                          const char *const *choices, int *index) {
    const char *name = NULL;
    SBI_TRY(sbi_json_string(object, key, need, &name));
    for (int i = 0; name && choices[i]; i++) {
        if (strcmp(name, choices[i]) == 0) {
            *index = i;
            return SB_OK;
        }
    }
    return name ? sbi_unsupported_field(object, key) : SB_OK;
}

sb_status sbi_read_literal(const json_t *object, const char *key, sbi_json_need need,
                           sbi_literal *literal) {
    sb_text text = sbi_literal_text(literal);
    SBI_TRY(sbi_json_text(object, key, need, &text));
    if (text.size > sizeof literal->data) {
        return sbi_json_refuse(key, json_object_get(object, key), "at most 63 bytes");
    }
    memmove(literal->data, text.data, text.size);
    literal->size = (uint8_t)text.size;
    return SB_OK;
}

sb_status sbi_read_character(const json_t *object, const char *key, sbi_literal *literal) {
    SBI_TRY(sbi_read_literal(object, key, SBI_JSON_REQUIRED, literal));
    uint32_t code;
    if (literal->size == 0 || sbi_utf8_next(literal->data, literal->size, &code) != literal->size) {
        return sbi_json_refuse(key, json_object_get(object, key), "one character");
    }
    return SB_OK;
}

sb_status sbi_read_metaspace(const json_t *part, sbi_literal *mark, sbi_marking *marking) {
    static const char *const schemes[] = {"always", "first", "never", NULL};
    bool marks = true; /* the field of older files */
    SBI_TRY(sbi_read_character(part, "replacement", mark));
    SBI_TRY(sbi_json_bool(part, "add_prefix_space", SBI_JSON_OPTIONAL, &marks));
    int scheme = marks ? SBI_MARK_ALWAYS : SBI_MARK_NEVER;
    SBI_TRY(sbi_read_choice(part, "prepend_scheme", SBI_JSON_OPTIONAL, schemes, &scheme));
    *marking = (sbi_marking)scheme;
    if (!marks && *marking != SBI_MARK_NEVER) {
        return SBI_FAIL(SB_ERROR_FORMAT, "\"add_prefix_space\" and \"prepend_scheme\" disagree");
    }
    return SB_OK;
}

bool sbi_text_starts_with(sb_text text, sb_text start) {
    return text.size >= start.size && memcmp(text.data, start.data, start.size) == 0;
}

sb_status sbi_append_replaced(sbi_bytes *out, sb_text text, sb_text from, sb_text to) {
    size_t done = 0;
    for (size_t at = 0; at < text.size;) {
        if (text.data[at] == from.data[0] &&
            sbi_text_starts_with(sbi_text_between(text, at, text.size), from)) {
            SBI_TRY(sbi_bytes_append(out, text.data + done, at - done));
            SBI_TRY(sbi_bytes_append(out, to.data, to.size));
            done = at += from.size;
        } else {
            at++;
        }
    }
    return sbi_bytes_append(out, text.data + done, text.size - done);
}
