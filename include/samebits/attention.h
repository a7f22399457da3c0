#ifndef SAMEBITS_ATTENTION_H
#define SAMEBITS_ATTENTION_H

#include "tensor.h"

#endif
