/* Setting the message behind sb_last_error, and passing failures up. */
#ifndef SBI_BASE_ERROR_H
#define SBI_BASE_ERROR_H

#include "samebits/status.h"

#define SBI_MESSAGE_SIZE 1024

/* Sets this thread's message. sb_last_error() may be an argument, to put words around it. */
void sbi_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `return SBI_FAIL(SB_ERROR_VALUE, "name is %d, but must be ...", value);` */
#define SBI_FAIL(status, ...) (sbi_set_error(__VA_ARGS__), (status))

/* Returns from the caller if `call` fails. For use where nothing needs releasing. */
#define SBI_TRY(call)                                                                              \
    do {                                                                                           \
        const sb_status sbi_tried = (call);                                                        \
        if (sbi_tried != SB_OK) {                                                                  \
            return sbi_tried;                                                                      \
        }                                                                                          \
    } while (0)

/* Returns from the caller if an argument is NULL. */
#define SBI_REQUIRE(argument)                                                                      \
    do {                                                                                           \
        if (!(argument)) {                                                                         \
            return SBI_FAIL(SB_ERROR_VALUE, "%s must not be NULL", #argument);                     \
        }                                                                                          \
    } while (0)

#endif
