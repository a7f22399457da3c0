#ifndef SAMEBITS_CHECKPOINT_H
#define SAMEBITS_CHECKPOINT_H

#include "tensor.h"

#endif
