/* Cases for the optimisers' rules and gradient clipping. */
#include "verify/cases.h"

static const sbi_values ordinary = {sbi_fill_floats, .low = -4, .high = 1};
static const sbi_values halves = {sbi_fill_floats, SB_BFLOAT16, .low = -4, .high = 1};
static const sbi_values positive = {sbi_fill_uniform, .low = 0, .high = 2};
static const sbi_values nans = {sbi_fill_nans, .low = -4, .high = 1, .period = 9};
/* Their squares underflow and overflow. */
static const sbi_values extreme = {sbi_fill_infinities, .low = -160, .high = 80, .period = 20};
static const sbi_values tiny = {sbi_fill_floats, .low = -80, .high = -64};

#define OF(values, ...) SBI_INPUT(&(values), SBI_C_ORDER, __VA_ARGS__)
#define PLAIN(...) OF(ordinary, __VA_ARGS__)
#define LAID(layout, ...) SBI_INPUT(&ordinary, layout, __VA_ARGS__)

/* clang-format off */
static const sbi_case cases[] = {
    /* lr, weight_decay, maximize, momentum, dampening, nesterov */
    {"sgd_update_37_plain", "sgd_update", 1, {OF(extreme, 37), OF(nans, 37)}, {0.1},
     "8134f278fc205cbdd2e135b017c1be30dfe7480ee103743708e52d2901ad37b2"},
    {"sgd_update_5x7_first", "sgd_update", 2, {OF(halves, 5, 7), LAID(SBI_TRANSPOSED, 5, 7)},
     {0.1, 0.01, 1, 0.9, 0.3},
     "f10ce1710d111b5c3dc4ba62b239f555be15e220bdd9eea0f54777a86672c808"},
    {"sgd_update_1025_dampened", "sgd_update", 3, {PLAIN(1025), PLAIN(1025), OF(nans, 1025)},
     {0.03, 0, 0, 0.8, 0.1},
     "0382057f9306d978135ada696e0bde8275be49b68b44bc8333516a9b0a74527b"},
    {"sgd_update_67_nesterov", "sgd_update", 4, {PLAIN(67), PLAIN(67), LAID(SBI_REVERSED, 67)},
     {0.03, 1e-4, 0, 0.9, 0, 1},
     "fc9746c34b748120f31c25af0b0ddcf3f12a52a309c1b0cd24f37ef9d6b3ebce"},
    /* lr, weight_decay, maximize, beta1, beta2, eps, decoupled, step */
    {"adam_update_35_first", "adam_update", 5, {PLAIN(35), PLAIN(35)},
     {1e-3, 0, 0, 0.9, 0.999, 1e-8, 0, 1},
     "48c564934ffff15e3b1551b13731ec10ed44472f5cfbce0b66eca0c0aa701e83"},
    {"adam_update_9x15_penalty", "adam_update", 6,
     {LAID(SBI_STRIDED, 9, 15), OF(nans, 9, 15), PLAIN(9, 15), OF(positive, 9, 15)},
     {0.02, 0.1, 1, 0.3, 0.99999999, 1e-5, 0, 3},
     "291f9b246f3a2fccbf639fdefd53cbc9571319072cc2df93c06765988aa6953a"},
    {"adam_update_301_extreme", "adam_update", 7, {OF(extreme, 301), OF(extreme, 301)},
     {1e-3, 0.01, 0, 0, 0.999, 0, 1, 1e12},
     "619de15d43405035bb8f97b2f42ec39f6939ca9fa6dcced196122ba243fab003"},
    {"adam_update_130x257_decoupled", "adam_update", 8,
     {PLAIN(130, 257), PLAIN(130, 257), PLAIN(130, 257), OF(positive, 130, 257)},
     {3e-4, 0.1, 0, 0.9, 0.999, 1e-8, 1, 1234},
     "8a8446284d64f745b6e74bb99bf030074fca02155fbee7ef635a4edb2e633340"},
    {"clip_grad_norm_2049_clipped", "clip_grad_norm", 9,
     {PLAIN(2049), LAID(SBI_TRANSPOSED, 33, 5), PLAIN(0)}, {1},
     "b46c7a1846199257a8be10e30859a813243427f492da808e1c7e203328910f96"},
    {"clip_grad_norm_45_subnormal", "clip_grad_norm", 10,
     {OF(tiny, 45), OF(tiny, 3), OF(tiny, 1)}, {0.5},
     "d8082d8463e069f0157c4d829c1a5e6b007209c8af04ed462f23f218c6d7df9a"},
    {"clip_grad_norm_40_nans", "clip_grad_norm", 11, {PLAIN(40), OF(nans, 50), OF(halves, 2)}, {5},
     "239105201b0ef16655f4abaef0b76febc2b0c3d73368333ec250582d5aaed0a7"},
    {"clip_grad_value_77_nans", "clip_grad_value", 12, {OF(nans, 77)}, {0.3},
     "368c372b39b33e43d9139b937f6fcb9c6447d8575ae5cfd5d6c34ad9f3e77d62"},
    {"clip_grad_value_77_zero", "clip_grad_value", 13, {OF(extreme, 77)}, {0},
     "0a63a99375effa74a2b850bccd2bf7dac5cb38c73fd5317b046d4418767a1eba"},
};
/* clang-format on */

const sbi_case_family sbi_optim_cases = {cases, SBI_COUNT(cases)};
