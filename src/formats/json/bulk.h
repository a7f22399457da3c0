/* Walking a long list or object where it lies in the file. Jansson's tree of a vocabulary takes ten
 * times the file's memory, and most of the time of loading it. Jansson still reads all the rest of
 * the file, and any string that has an escape. */
#ifndef SBI_FORMATS_JSON_BULK_H
#define SBI_FORMATS_JSON_BULK_H

#include "formats/json/json.h"

typedef struct sbi_json_walk {
    sb_text key, value; /* the latest item's, as written, and not yet checked */
    bool complete;      /* the end has been reached, and the commas and colons were right */
    const char *at, *end;
    char closer; /* 0 once the walk is over */
} sbi_json_walk;

/* `opener` is [ or {. A text that starts otherwise has no items, and is never complete. */
sbi_json_walk sbi_json_walk_over(sb_text text, char opener);
bool sbi_json_walk_next(sbi_json_walk *walk);

/* The value of an object's field, as written. Its data is NULL if none is found. */
sb_text sbi_json_member(sb_text object, const char *key);

/* sbi_json_parse, with a 0 for each of two values within the text. Either's data may be NULL. */
sb_status sbi_json_parse_around(json_t **root, sb_text text, sb_text first, sb_text second);

/* The string that is written, in place or in `scratch`. Its data is NULL if it is not valid. */
sb_status sbi_json_unquote(sb_text *string, sb_text written, sbi_bytes *scratch);

/* The number that is written; -1 unless it is a whole one below a billion. */
int32_t sbi_json_index(sb_text written);

#endif
