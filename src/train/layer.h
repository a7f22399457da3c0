/* The inside of a layer: settings, and the tensors that they call for. The two are kept apart so
 * that a binding can hold the tensors in its own objects. */
#ifndef SBI_TRAIN_LAYER_H
#define SBI_TRAIN_LAYER_H

#include "ops/scope.h"
#include "samebits/layers.h"

#define SBI_LAYER_TENSORS 16

typedef struct sbi_layer_kind sbi_layer_kind;

typedef struct sbi_layer_settings {
    const sbi_layer_kind *kind;
    int64_t inputs, outputs; /* an embedding's rows and dim; a block's width and heads */
    bool bias;
    double eps, momentum, negative_slope; /* read these, and not the options' pointers */
    union {
        sb_embedding_options embedding;
        struct {
            int ndim;
            int64_t shape[SB_MAX_DIMS];
            bool weight, running_stats;
        } norm;
        struct {
            int axes;
            int64_t kernel[2];
            sb_conv_options options;
        } conv;
        sb_block_options block;
        sb_graph_layer_options graph;
    };
} sbi_layer_settings;

typedef enum sbi_slot_fill {
    SBI_SLOT_ABSENT,
    SBI_SLOT_ZEROS,
    SBI_SLOT_ONES,
    SBI_SLOT_COUNTER, /* an int64 0 */
    SBI_SLOT_NORMAL,
    SBI_SLOT_UNIFORM, /* within 1 / sqrt(fan) */
    SBI_SLOT_XAVIER   /* uniform within sqrt(6 / fan) */
} sbi_slot_fill;

typedef struct sbi_slot {
    const char *name;
    sbi_slot_fill fill;
    int ndim;
    int64_t shape[SB_MAX_DIMS];
    uint64_t fan;
    bool is_buffer;
} sbi_slot;

/* A kind has the same slots, in the same order, whatever its settings. */
typedef struct sbi_layer_plan {
    int count;
    sbi_slot slots[SBI_LAYER_TENSORS];
} sbi_layer_plan;

/* One forward pass. `tensors` has an entry for each slot, NULL where it is absent. */
typedef struct sbi_layer_pass {
    const sbi_layer_settings *settings;
    sb_tensor *const *tensors;
    sb_forward_options options;
} sbi_layer_pass;

struct sbi_layer_kind {
    const char *name;
    /* Checks the settings, and appends the slots. */
    sb_status (*plan)(const sbi_layer_settings *settings, sbi_layer_plan *plan);
    sb_status (*forward)(sbi_scope *scope, sb_tensor **out, const sb_tensor *x,
                         const sbi_layer_pass *pass);
    /* NULL, or the last step of making the tensors. */
    sb_status (*finish)(sbi_scope *scope, const sbi_layer_settings *settings,
                        sb_tensor *const *tensors);
};

extern const sbi_layer_kind sbi_linear_layer, sbi_embedding_layer, sbi_conv_layer,
    sbi_layer_norm_layer, sbi_rms_norm_layer, sbi_batch_norm_layer, sbi_block_layer, sbi_gcn_layer,
    sbi_sage_layer, sbi_gat_layer;

struct sb_layer {
    sbi_layer_settings settings;
    sbi_layer_plan plan;
    sb_tensor *tensors[SBI_LAYER_TENSORS];
};

/* The generator may be NULL if no slot is random. */
sb_status sbi_layer_create(sb_context *context, sb_layer **out, sb_generator *generator,
                           const sbi_layer_settings *settings);

/* The settings must have been checked. After a failure the generator has not moved. */
sb_status sbi_layer_run(sb_context *context, sb_tensor **out, const sb_tensor *x,
                        sbi_layer_pass pass);

/* For the kinds' constructors and plans. */

/* The eps of layer and batch norm, or of RMS norm, unless one is given. */
double sbi_layer_eps(const double *given, bool rms);

/* Fails unless a size is from `least` to 2^31 - 1, so that a product of two fits. */
sb_status sbi_layer_check_size(const sbi_layer_settings *settings, const char *name, int64_t size,
                               int64_t least);

static inline void sbi_plan_add(sbi_layer_plan *plan, bool present, sbi_slot slot) {
    slot.fill = present ? slot.fill : SBI_SLOT_ABSENT;
    plan->slots[plan->count++] = slot;
}

void sbi_plan_linear(sbi_layer_plan *plan, const char *weight_name, const char *bias_name,
                     int64_t inputs, int64_t outputs, bool bias);

#endif
