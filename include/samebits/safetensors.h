#ifndef SAMEBITS_SAFETENSORS_H
#define SAMEBITS_SAFETENSORS_H

#include "tensor.h"

#endif
