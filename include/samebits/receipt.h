/* Receipts: records of a text generation or an ONNX run that anyone can check on any machine.
 * docs/formats.md describes their JSON. A receipt shows what a model computes, not who ran it. */
#ifndef SAMEBITS_RECEIPT_H
#define SAMEBITS_RECEIPT_H

#include "llm.h"
#include "onnx.h"
#include "text.h"

/* It never changes, so threads may share it. */
typedef struct sb_receipt sb_receipt;

/* NULL is ignored. */
SB_API void sb_receipt_destroy(sb_receipt *receipt);

/* "text" or "onnx". It takes a valid receipt, and the string lasts as long as the process. */
SB_API const char *sb_receipt_kind(const sb_receipt *receipt);

/* Records what `model` generated. A sequence that is unfinished has no receipt. */
SB_API sb_status sb_receipt_of_generation(sb_receipt **out, const sb_llm *model,
                                          const sb_llm_result *result);

/* An input of an ONNX model: the tensor, or if that is NULL, what a .npy or CSV file holds. A CSV
 * table takes the type and the number of axes that the model declares. */
typedef struct sb_receipt_input {
    const char *name;
    const sb_tensor *tensor;
    const char *file; /* recorded, so that a verifier can find it; may be NULL beside a tensor */
} sb_receipt_input;

/* All zeros but `size` are the defaults. */
typedef struct sb_receipt_run_options {
    size_t size;
    const char *model_path; /* recorded, so that a verifier can find it */
    uint64_t seed;
    bool trace; /* record each node too; the model must be loaded with node_by_node */
} sb_receipt_run_options;

/* sb_onnx_run for all the outputs, with a record of it. The model must be loaded with `digests`. */
SB_API sb_status sb_receipt_run(sb_context *context, sb_receipt **out, sb_tensor **outputs,
                                const sb_onnx_model *model, const sb_receipt_input *inputs,
                                size_t input_count, const sb_receipt_run_options *options);

/* The JSON, in ASCII. Free it with sb_text_free. */
SB_API sb_status sb_receipt_format(const sb_receipt *receipt, sb_text *out);
/* A failure leaves an existing file as it was. */
SB_API sb_status sb_receipt_save(const sb_receipt *receipt, const char *path);

/* These check the form of up to 64 MiB of JSON, and not its claims. A newer version of the format
 * or another contract is SB_ERROR_UNSUPPORTED. */
SB_API sb_status sb_receipt_parse(sb_receipt **out, const char *json, size_t size);
SB_API sb_status sb_receipt_load(sb_receipt **out, const char *path);

/* The first thing in a receipt that is not what was computed. The numbers never change. */
typedef enum sb_difference {
    SB_DIFFERENCE_NONE = 0,
    SB_DIFFERENCE_MODEL = 1,   /* the weights, or another of the model's files */
    SB_DIFFERENCE_INPUT = 2,   /* an input, or a prompt's text against its tokens */
    SB_DIFFERENCE_LOGITS = 3,  /* a step's digest */
    SB_DIFFERENCE_TOKEN = 4,   /* the sampler draws another */
    SB_DIFFERENCE_LOGPROB = 5, /* a token's log-probability */
    SB_DIFFERENCE_ENDING = 6,  /* the tokens are cut short, run on, or end for another reason */
    SB_DIFFERENCE_TEXT = 7,    /* the text or its hash */
    SB_DIFFERENCE_NODE = 8,    /* a traced node's result */
    SB_DIFFERENCE_OUTPUT = 9
} sb_difference;

/* "none", "model", "input" and so on; NULL for another number. */
SB_API const char *sb_difference_name(sb_difference difference);

typedef struct sb_verdict {
    size_t size; /* set to sizeof(sb_verdict) before the call */
    sb_difference difference;
    int64_t index;      /* of the token, input, node or output that differs, from 0; or -1 */
    char message[1024]; /* for people: UTF-8 with no control characters */
} sb_verdict;

/* What replaces the places that a receipt names. All zeros but `size` are the defaults. */
typedef struct sb_verify_options {
    size_t size;
    const char *model_path;    /* what sb_llm_load or sb_onnx_load takes */
    const sb_llm *llm;         /* or a loaded model, of the receipt's kind */
    const sb_onnx_model *onnx; /* loaded as sb_receipt_run needs it */
    const sb_receipt_input *inputs;
    size_t input_count;
    bool reads_no_file; /* that the receipt names: what these options lack is then an error */
} sb_verify_options;

/* Computes it all again. A receipt that does not hold is SB_OK, with a difference in the verdict.
 * Whatever the receipt says, nothing is written or downloaded, and only regular files are read. */
SB_API sb_status sb_receipt_verify(sb_context *context, sb_verdict *verdict,
                                   const sb_receipt *receipt, const sb_verify_options *options);

#endif
