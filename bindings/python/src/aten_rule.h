/* One of the library's gradient rules, from an operation's recording until its replay. */
#ifndef SBI_PYTHON_ATEN_RULE_H
#define SBI_PYTHON_ATEN_RULE_H

#include "aten.h"
#include "ops/rule.h"

typedef struct sbi_aten_rule {
    sbi_node *node;                   /* with nothing saved */
    int input_count;                  /* of the operation */
    sbi_node *leaves[SBI_MAX_INPUTS]; /* borrowed from the node; NULL where none is wanted */

    /* Each saved tensor is here, or at a place among the inputs and the others handed over. */
    sb_tensor *kept[SBI_MAX_SAVED];
    int places[SBI_MAX_SAVED]; /* or -1 */
} sbi_aten_rule;

void sbi_aten_rule_clear(sbi_aten_rule *r);
/* Moves the rule into a capsule, for aten_replay. NULL with an exception set. */
PyObject *sbi_aten_rule_give(sbi_aten_rule *r);

#endif
