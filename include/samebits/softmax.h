#ifndef SAMEBITS_SOFTMAX_H
#define SAMEBITS_SOFTMAX_H

#include "tensor.h"

#endif
