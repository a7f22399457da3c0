#ifndef SAMEBITS_RANDOM_H
#define SAMEBITS_RANDOM_H

#include "tensor.h"

#endif
