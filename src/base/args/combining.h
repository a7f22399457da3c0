/* How a source joins the element that it is placed on. GPU kernels include this too. */
#ifndef SBI_BASE_ARGS_COMBINING_H
#define SBI_BASE_ARGS_COMBINING_H

typedef enum sbi_combining {
    SBI_COMBINE_ADD,
    SBI_COMBINE_MULTIPLY,
    SBI_COMBINE_MAXIMUM,
    SBI_COMBINE_MINIMUM,
    SBI_COMBINE_SET
} sbi_combining;

#endif
