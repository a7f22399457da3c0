#ifndef SAMEBITS_CONV_H
#define SAMEBITS_CONV_H

#include "tensor.h"

#endif
