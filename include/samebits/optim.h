#ifndef SAMEBITS_OPTIM_H
#define SAMEBITS_OPTIM_H

#include "tensor.h"

#endif
