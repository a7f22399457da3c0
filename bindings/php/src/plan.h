/* How a method's arguments become the inputs and parameters of an operation of the library's list.
 * Names match once camelCase is turned into snake_case. */
#ifndef SBI_PHP_PLAN_H
#define SBI_PHP_PLAN_H

#include "extension.h"
#include "ops/list.h"

#define SBI_PHP_MAX_ARGUMENTS 16

enum {
    SBI_PHP_NOTHING = -1, /* NULL, or 0 */
    SBI_PHP_THIS = -2
};

/* What a parameter takes from its argument. */
typedef enum sbi_php_part {
    SBI_PHP_WHOLE,
    SBI_PHP_LIST,
    SBI_PHP_FIRST, /* of a pair, or of one number that stands for both */
    SBI_PHP_SECOND,
    SBI_PHP_LOW, /* 32 bits */
    SBI_PHP_HIGH,
    SBI_PHP_IS_NULL,
    SBI_PHP_IS_SET,
    SBI_PHP_IS_FALSE
} sbi_php_part;

typedef struct sbi_php_plan {
    const sbi_op *op;
    int inputs[SBI_MAX_INPUTS]; /* each one's argument */
    struct {
        int argument;
        sbi_php_part part;
    } params[SBI_NAMED_PARAMS];
    zval defaults[SBI_PHP_MAX_ARGUMENTS];
} sbi_php_plan;

/* False, with the message set, if the list lacks the operation or one of its arguments. */
bool sbi_php_plan_method(sbi_php_plan *plan, const zend_internal_function *method);

#endif
