#include "missing.c" /* NOLINT(bugprone-suspicious-include) */
