/* What the C tests share. It needs no test framework, so that cross builds can use it. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <stdio.h>

#include "oracle.h"
#include "samebits/samebits.h"
#include "verify/cases.h"

/* Checks. One that fails prints its message and this thread's note, and ends the program. */

_Noreturn void check_failed(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Says what is being tested, for a later failure. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define CHECK(condition, ...)                                                                      \
    ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, __VA_ARGS__))
#define OK(call) CHECK((call) == SB_OK, "%s: %s", #call, sb_last_error())

/* The call gives this status, and a message that contains `words`. */
#define FAILS(call, status, words) check_failure(__FILE__, __LINE__, call, status, words)
void check_failure(const char *file, int line, sb_status got, sb_status status, const char *words);

/* Effort. TEST_SLOWNESS is over 1 under sanitizers and emulators; SAMEBITS_TEST_ALL=1 asks for
 * more. */

/* A slow build that was not asked for more. */
bool is_brief(void);
/* How many rounds to run of a sweep that has `usual` in an ordinary build. */
int rounds(int usual);
/* Brief runs leave out the DIS cases that repeat a large shape with another seed. */
bool case_is_left_out(size_t index);
/* Roughly how many multiply-adds a product has, or how many elements another case reads. */
int64_t case_work(const sbi_case *spec);
/* Whether to run this much work on a path. Past `limit`, the portable path runs at 3 threads
 * only; a brief run then does the same on the others, and past ten times that, no portable. */
bool is_affordable(sb_context *context, int64_t work, int64_t limit);

/* Paths: each instruction set at 1, 2, 3 and 8 threads. */

/* SAMEBITS_TEST_DEVICE, or NULL. It names a GPU, which is then the only path, without attestation,
 * so that a fault shows where it lies. Only sbi_op_call brings host tensors to it. */
const char *test_device(void);
sb_context *new_context(int threads);
/* Both set the context's path, and return false past the last. */
bool select_isa(sb_context *context, int isa);
bool select_path(sb_context *context, int path);
sb_context_info info_of(sb_context *context);

/* Tensors. */

#define SHAPE(...) (int)SBI_COUNT(((int64_t[]){__VA_ARGS__})), ((const int64_t[]){__VA_ARGS__})

typedef enum arrangement {
    PLAIN,
    TRANSPOSED,
    ANY_STRIDES /* axes in any order, with gaps, reversed, or in an input of stride 0 */
} arrangement;

/* float32 of both signs, from 1/16 to 4. */
extern const sbi_values ordinary;

int64_t random_below(sbi_random *random, int64_t limit);

/* A read-only tensor that ends, or starts, right at a page that faults. Its gaps hold NaN. */
sb_tensor *new_input(sbi_random *random, const sbi_values *values, arrangement how, int ndim,
                     const int64_t *shape);

/* A writable tensor placed likewise, with a marker in it and all around it. */
typedef struct output {
    sb_tensor *tensor;
    struct mapping *mapping;
} output;

output new_output(sbi_random *random, sb_dtype dtype, arrangement how, int ndim,
                  const int64_t *shape);
/* The elements are `expected`, and nothing else was written. Puts the marker back. */
void check_output(output out, const oracle_array *expected);
void check_untouched(output out);

/* The same type, shape and bits. */
void check_equal(const sb_tensor *tensor, const oracle_array *expected);

/* The oracle's a @ b. */
oracle_array expected_product(const sb_tensor *a, const sb_tensor *b);

/* Multiplies into a new tensor and compares. */
void check_product(sb_context *context, const sb_tensor *a, const sb_tensor *b,
                   const oracle_array *expected);

/* An operation of the list gives the oracle's bits on every path that `work` allows, into outputs
 * arranged as asked. Where the oracle refuses, it must fail and write nothing: that is `false`. */
bool check_op(sbi_random *random, const char *name, sb_tensor *const *inputs, const double *params,
              arrangement how, int64_t work);

/* The same for the gradients of the inputs that have a bit in `wanted`, given a random gradient
 * arranged as asked. The call must be valid. */
void check_gradients(sbi_random *random, const char *name, sb_tensor *const *inputs,
                     const double *params, unsigned wanted, arrangement how, int64_t work);

uint32_t bits_of(float x);
float float_of(uint32_t bits);

#endif
