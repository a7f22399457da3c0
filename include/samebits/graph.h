#ifndef SAMEBITS_GRAPH_H
#define SAMEBITS_GRAPH_H

#include "tensor.h"

#endif
