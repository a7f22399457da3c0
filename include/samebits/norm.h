#ifndef SAMEBITS_NORM_H
#define SAMEBITS_NORM_H

#include "tensor.h"

#endif
