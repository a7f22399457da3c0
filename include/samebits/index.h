#ifndef SAMEBITS_INDEX_H
#define SAMEBITS_INDEX_H

#include "tensor.h"

#endif
