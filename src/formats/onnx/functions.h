/* A model's opsets and functions, and the names within a call of one. */
#ifndef SBI_FORMATS_ONNX_FUNCTIONS_H
#define SBI_FORMATS_ONNX_FUNCTIONS_H

#include "formats/onnx/reader.h"

/* One call of a function, whose body is being read. NULL outside any. */
typedef struct sbi_expansion {
    const Sbi__Pb__Function *function;
    const sbi_onnx_node *call;
    size_t number;
    sbi_names arguments; /* the caller's name for each of the function's inputs and outputs */
} sbi_expansion;

/* "" for ai.onnx, however it is spelled. */
const char *sbi_onnx_domain(const char *domain);

/* Fills the reader's opsets and functions, which borrow from `model`. */
sb_status sbi_onnx_index(sbi_onnx_reader *reader, const Sbi__Pb__Model *model);

/* The version that the model imports of a domain; 0 if none. */
int64_t sbi_onnx_opset(const sbi_onnx_reader *reader, const char *domain);

/* The same where a function's own imports come first. */
int64_t sbi_onnx_opset_in(const sbi_onnx_reader *reader, const sbi_expansion *in,
                          const char *domain);

/* The function that a node calls, or NULL. */
const Sbi__Pb__Function *sbi_onnx_function(const sbi_onnx_reader *reader,
                                           const Sbi__Pb__Node *node);

/* Fills the arguments. An output that is only an input, or another output, adds a node. */
sb_status sbi_onnx_bind(sbi_onnx_reader *reader, sbi_expansion *e, sbi_bytes *nodes);

/* A value's name. Each call of a function has its own for those that are local. */
sb_status sbi_onnx_read_name(sbi_onnx_reader *reader, const sbi_expansion *in, const char **out,
                             const char *name);

/* Counts bytes against the limit on what functions expand to. */
sb_status sbi_onnx_spend(sbi_onnx_reader *reader, uint64_t bytes);

#endif
