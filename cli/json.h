/* Prints one JSON document to stdout, piece by piece, so that --json needs no library. A key is
 * NULL for the document itself and for the elements of an array. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void cli_json_object(const char *key);
void cli_json_array(const char *key);
/* Closes the innermost object or array. */
void cli_json_end(void);

/* NULL prints null. Bytes that are not UTF-8 become U+FFFD. */
void cli_json_string(const char *key, const char *value);
void cli_json_text(const char *key, const char *text, size_t size);
void cli_json_integer(const char *key, int64_t value);
void cli_json_real(const char *key, double value);
void cli_json_bool(const char *key, bool value);
void cli_json_integers(const char *key, int64_t count, const int64_t *values);
/* With the digits that give their bits back. */
void cli_json_floats(const char *key, int64_t count, const float *values);

#endif
