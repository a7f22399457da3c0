#ifndef SAMEBITS_LAYERS_H
#define SAMEBITS_LAYERS_H

#include "tensor.h"

#endif
