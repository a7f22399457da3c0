/* Questions about a list of tensors that one call is to write. */
#ifndef SBI_TRAIN_PARAMETERS_H
#define SBI_TRAIN_PARAMETERS_H

#include "samebits/safetensors.h"
#include "tensor/tensor.h"

/* A tensor, and its place in the list that it came from. */
typedef struct sbi_placed {
    sb_tensor *tensor;
    int64_t index;
} sbi_placed;

/* The tensors of a state that pass `wanted`, in order and once each, in a list for sbi_free. */
sb_status sbi_state_select(const sb_state *state, bool (*wanted)(const sb_tensor *),
                           sbi_placed **list, int64_t *count);

/* An order by first element in memory. It gives 0 for views of the same elements, laid alike. */
int sbi_compare_views(const sb_tensor *a, const sb_tensor *b);

/* Sorts in that order, and by index within it. */
void sbi_sort_views(sbi_placed *list, int64_t count);

/* Fails unless the call, or for NULL some call, can write the tensor. `name` is for messages. */
sb_status sbi_check_writable(const sbi_call *call, const char *name, const sb_tensor *tensor);

#endif
