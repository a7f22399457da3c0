/* What the readers of tokenizer.json's sections share. */
#ifndef SBI_FORMATS_TOKENIZER_PARTS_H
#define SBI_FORMATS_TOKENIZER_PARTS_H

#include "base/error.h"
#include "formats/json/bulk.h"
#include "formats/tokenizer/unicode.h"

/* The most steps that a section may have. */
#define SBI_SECTION_STEPS 16

/* How to read one type of step. `variant` tells apart the types that share a reader. */
typedef struct sbi_part_reader {
    const char *type;
    sb_status (*read)(void *section, const json_t *part, int variant);
    int variant;
} sbi_part_reader;

/* Reads a step, or in order those of a Sequence, which has them under `list`. NULL is no step.
 * `readers` ends with a zero entry. A failure's message names the type. */
sb_status sbi_read_parts(void *section, const json_t *part, const char *list,
                         const sbi_part_reader *readers);

/* Fails if `count` steps leave no room for another. */
sb_status sbi_room_for_step(int count);

/* SB_ERROR_UNSUPPORTED, with the message: "FIELD" is VALUE, which is not supported. */
sb_status sbi_unsupported_field(const json_t *object, const char *key);

/* The index of a string field among `choices`, which end with NULL. */
sb_status sbi_read_choice(const json_t *object, const char *key, sbi_json_need need,
                          const char *const *choices, int *index);

/* A short string that a step keeps. */
typedef struct sbi_literal {
    char data[63];
    uint8_t size;
} sbi_literal;

sb_status sbi_read_literal(const json_t *object, const char *key, sbi_json_need need,
                           sbi_literal *literal);
/* A required string of just one character. */
sb_status sbi_read_character(const json_t *object, const char *key, sbi_literal *literal);

static inline sb_text sbi_literal_text(const sbi_literal *literal) {
    return (sb_text){literal->data, literal->size};
}

/* Where a Metaspace puts its mark before a text that doesn't start with one. */
typedef enum sbi_marking {
    SBI_MARK_ALWAYS,
    SBI_MARK_FIRST, /* not after an added token */
    SBI_MARK_NEVER
} sbi_marking;

sb_status sbi_read_metaspace(const json_t *part, sbi_literal *mark, sbi_marking *marking);

bool sbi_text_starts_with(sb_text text, sb_text start);

/* Appends the text, with `to` in place of each `from`, which is not empty. */
sb_status sbi_append_replaced(sbi_bytes *out, sb_text text, sb_text from, sb_text to);

/* Part of the file, fit for a message. */
#define SBI_WRITTEN(part) ((part).data ? sbi_excerpt_of((part).data, (part).size).text : "missing")

#define SBI_TEXT(string) ((sb_text){string, sizeof(string) - 1})

#endif
