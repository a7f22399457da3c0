/* The versions of the library and of its numerics. */
#ifndef SAMEBITS_VERSION_H
#define SAMEBITS_VERSION_H

#include "api.h"

#define SB_VERSION "0.1.0"

/* The version of docs/numerics.md. Libraries with the same contract return the same bits. */
#define SB_CONTRACT_VERSION 1

/* SB_VERSION of the library that is running. */
SB_API const char *sb_version(void);

#endif
