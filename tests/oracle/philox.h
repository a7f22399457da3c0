/* The contract's Philox4x32-10. */
#ifndef ORACLE_PHILOX_H
#define ORACLE_PHILOX_H

#include <stdint.h>

/* Replaces a counter with its four words. */
void oracle_philox(uint32_t x[4], const uint32_t key[2]);

#endif
