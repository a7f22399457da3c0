/* Tensors in files. */
#ifndef SAMEBITS_IO_H
#define SAMEBITS_IO_H

#include "tensor.h"

/* Reads a .npy or CSV file, told apart by its content, into a new tensor. */
SB_API sb_status sb_load(sb_context *context, sb_tensor **out, const char *path);

/* Writes CSV if the path ends in .csv, which takes at most two axes and at least one number, and
 * .npy otherwise. A failure leaves an existing file as it was. */
SB_API sb_status sb_save(sb_context *context, const sb_tensor *tensor, const char *path);

#endif
