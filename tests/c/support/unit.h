/* cmocka, after the headers that it expects, and the shared support. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "support/support.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

#endif
