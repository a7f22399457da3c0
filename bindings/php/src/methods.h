/* The methods and functions of samebits.stub.php, for the files that define them. */
#ifndef SBI_PHP_METHODS_H
#define SBI_PHP_METHODS_H

#include "extension.h"

/* Defines SameBits\CLASS::NAME. The generated header declares it too, but only module.c reads that.
 */
#define METHOD(class, name)                                                                        \
    ZEND_METHOD(SameBits_##class, name);                                                           \
    ZEND_METHOD(SameBits_##class, name)
#define FUNCTION(name)                                                                             \
    ZEND_FUNCTION(SameBits_##name);                                                                \
    ZEND_FUNCTION(SameBits_##name)

/* Leaves the method, having thrown, unless its arguments fit PHP's description of them. */
#define PARSE(...)                                                                                 \
    if (zend_parse_parameters(ZEND_NUM_ARGS(), __VA_ARGS__) == FAILURE) {                          \
        RETURN_THROWS();                                                                           \
    }

#endif
