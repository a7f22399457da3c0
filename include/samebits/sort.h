#ifndef SAMEBITS_SORT_H
#define SAMEBITS_SORT_H

#include "tensor.h"

#endif
