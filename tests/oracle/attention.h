/* Rotary embedding, for the table in attention.c. */
#ifndef ORACLE_ATTENTION_H
#define ORACLE_ATTENTION_H

#include "oracle.h"

oracle_op oracle_rotary;
oracle_rule oracle_rotary_rule;

#endif
