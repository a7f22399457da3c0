#include "base/integer.h"
#include "samebits/receipt.h"

const char *sb_difference_name(sb_difference difference) {
    static const char *const names[] = {"none",    "model",  "input", "logits", "token",
                                        "logprob", "ending", "text",  "node",   "output"};
    return (size_t)difference < SBI_COUNT(names) ? names[difference] : NULL;
}
