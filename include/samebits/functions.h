#ifndef SAMEBITS_FUNCTIONS_H
#define SAMEBITS_FUNCTIONS_H

#include "tensor.h"

#endif
