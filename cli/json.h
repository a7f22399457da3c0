/* Prints one JSON document to stdout, piece by piece, so that --json needs no library. A key is
 * NULL for the document itself and for the elements of an array. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>

void cli_json_object(const char *key);
void cli_json_array(const char *key);
/* Closes the innermost object or array. */
void cli_json_end(void);

/* NULL prints null. Bytes that are not UTF-8 become U+FFFD. */
void cli_json_string(const char *key, const char *value);
void cli_json_integer(const char *key, int64_t value);
void cli_json_real(const char *key, double value);
void cli_json_bool(const char *key, bool value);
void cli_json_shape(const char *key, int ndim, const int64_t *shape);

#endif
