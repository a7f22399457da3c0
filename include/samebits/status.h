/* How calls report failure. The library never prints, exits or aborts. */
#ifndef SAMEBITS_STATUS_H
#define SAMEBITS_STATUS_H

#include "api.h"

/* The numbers never change. */
typedef enum sb_status {
    SB_OK = 0,
    SB_ERROR_VALUE = 1,       /* an argument's value or shape breaks a rule */
    SB_ERROR_TYPE = 2,        /* a tensor has the wrong element type */
    SB_ERROR_MEMORY = 3,      /* an allocation failed or would pass the context's limit */
    SB_ERROR_OVERFLOW = 4,    /* an exact integer result does not fit its type */
    SB_ERROR_IO = 5,          /* a file could not be read or written */
    SB_ERROR_FORMAT = 6,      /* a file's content is damaged or not understood */
    SB_ERROR_UNSUPPORTED = 7, /* this build or machine lacks what was asked for */
    SB_ERROR_CANCELLED = 8,   /* the context was cancelled */
    SB_ERROR_DEVICE = 9       /* a GPU or its driver failed, or the GPU was refused */
} sb_status;

/* Why this thread's latest failing call failed. Valid until its next failing call. */
SB_API const char *sb_last_error(void);

#endif
