/* Checking what a caller gives and asks for against what the model declares. */
#ifndef SBI_GRAPH_FEEDS_H
#define SBI_GRAPH_FEEDS_H

#include "graph/execute.h"
#include "graph/session.h"

/* Puts each feed in its slot, on the model's device. */
sb_status sbi_take_feeds(const sbi_activation *a, const sb_onnx_model *model,
                         const sb_onnx_feed *feeds, size_t count);

/* The value behind an output. */
sb_status sbi_find_output(const sb_onnx_model *model, const char *name, int *value);

#endif
