/* The operators of ai.onnx.ml that scikit-learn's linear models and MLPs export. */
#include <math.h>

#include "graph/operators/recipe.h"
#include "graph/operators/reductions.h"
#include "samebits/index.h"
#include "samebits/matmul.h"
#include "samebits/softmax.h"

/* A list attribute as a vector; NULL if there is none, or it is empty. */
static sbi_ref listed(sbi_work *w, const char *name) {
    const sbi_onnx_attribute *a = sbi_attribute(w->node, name);
    if (!a || a->count == 0) {
        return NULL;
    }
    const int64_t count = (int64_t)a->count;
    return a->kind == SBI_ONNX_INTS ? DO(w, sb_tensor_create, SB_INT64, 1, &count, a->ints)
                                    : DO(w, sb_tensor_create, SB_FLOAT32, 1, &count, a->floats);
}

static size_t length_of(const sbi_onnx_node *node, const char *name) {
    const sbi_onnx_attribute *a = sbi_attribute(node, name);
    return a ? a->count : 0;
}

/* The input as (samples, features), and then `count` scores for each sample. */
static sbi_ref scores(sbi_work *w, int64_t count) {
    const sbi_view *x = &w->in[0]->view;
    const int64_t features = (int64_t)length_of(w->node, "coefficients") / sbi_max(count, 1);
    EXPECT(w, (x->ndim == 1 || x->ndim == 2) && x->shape[x->ndim - 1] == features,
           "the input has shape %s, but must be (samples, %" PRId64 ")", SBI_SHAPE(x), features);
    return DO(w, sb_linear, RESHAPED(w, w->in[0], sbi_volume(x, 0, x->ndim - 1), features),
              RESHAPED(w, listed(w, "coefficients"), count, features), listed(w, "intercepts"));
}

static sbi_ref transformed(sbi_work *w, sbi_ref y) {
    const int transform = sbi_choice_of(w, "post_transform");
    return transform == 0 ? y : transform == 1 ? DO(w, sb_sigmoid, y) : DO(w, sb_softmax, y, 1);
}

static sbi_ref linear_regressor(sbi_work *w) {
    return transformed(w, scores(w, sbi_attribute_int(w->node, "targets", 1)));
}

static size_t score_count(const sbi_onnx_node *node) {
    const size_t intercepts = length_of(node, "intercepts");
    return intercepts ? intercepts : length_of(node, "classlabels_ints");
}

/* A single score s stands for two classes, with the scores 1 - s and s, or -s and s if they are to
 * be transformed. It picks the second class if it is positive. */
static sbi_ref linear_classifier(sbi_work *w) {
    const int64_t count = (int64_t)score_count(w->node);
    const sbi_ref y = scores(w, count), labels = listed(w, "classlabels_ints");
    if (count > 1) {
        sbi_give(w, 1, transformed(w, y));
        return DO(w, sb_take, labels, sbi_reduced(w, sb_argmax, y, 1, 2, false), 0);
    }
    const sbi_ref first =
        DO(w, sb_subtract, sbi_real(w, sbi_choice_of(w, "post_transform") ? 0 : 1), y);
    sbi_give(w, 1, transformed(w, sbi_joined(w, first, y, 1)));
    const sbi_ref positive = DO(w, sb_greater, DO(w, sb_select, y, 1, 0), sbi_real(w, 0));
    return DO(w, sb_take, labels, sbi_typed(w, positive, SB_INT64), 0);
}

static sb_status check_labels(const sbi_onnx_node *node) {
    if (length_of(node, "classlabels_strings")) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                        "its class labels are strings: fit the model on integer "
                        "labels, such as LabelEncoder gives, and export it again");
    }
    return SB_OK;
}

static sb_status check_coefficients(const sbi_onnx_node *node, size_t count) {
    const size_t coefficients = length_of(node, "coefficients");
    if (count == 0 || coefficients == 0 || coefficients % count != 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "%zu coefficients can't give %zu scores", coefficients,
                        count);
    }
    return SB_OK;
}

static sb_status check_regressor(const sbi_onnx_node *node) {
    return check_coefficients(node, (size_t)sbi_attribute_int(node, "targets", 1));
}

static sb_status check_classifier(const sbi_onnx_node *node) {
    SBI_TRY(check_labels(node));
    const size_t count = score_count(node), labels = length_of(node, "classlabels_ints");
    if (labels != (count == 1 ? 2 : count)) {
        return SBI_FAIL(SB_ERROR_VALUE, "there are %zu labels for %zu scores", labels, count);
    }
    return check_coefficients(node, count);
}

/* The maps are made where there is a type for them, from this matrix and the node's labels. */
static sbi_ref zip_map(sbi_work *w) {
    const sbi_view *x = &w->in[0]->view;
    const size_t labels = length_of(w->node, "classlabels_int64s");
    EXPECT(w, (x->ndim == 1 || x->ndim == 2) && x->shape[x->ndim - 1] == (int64_t)labels,
           "the input has shape %s, but must be (samples, %zu)", SBI_SHAPE(x), labels);
    return x->ndim == 1 ? sbi_unsqueezed(w, w->in[0], 0) : w->in[0];
}

/* A list of one number, or of one for each feature; NULL if there is none. */
static sbi_ref for_features(sbi_work *w, const char *name) {
    const sbi_view *x = &w->in[0]->view;
    const sbi_ref list = listed(w, name);
    return list ? DO(w, sb_broadcast_to, list, x->ndim, x->shape) : NULL;
}

static sbi_ref scaler(sbi_work *w) {
    const sbi_ref offset = for_features(w, "offset"), scale = for_features(w, "scale");
    const sbi_ref x = sbi_typed(w, w->in[0], SB_FLOAT32);
    const sbi_ref moved = offset ? DO(w, sb_subtract, x, offset) : x;
    return scale ? DO(w, sb_multiply, moved, scale) : moved;
}

static sbi_ref normalizer(sbi_work *w) {
    const sbi_ref x = sbi_typed(w, w->in[0], SB_FLOAT32);
    const int norm = sbi_choice_of(w, "norm"), axis = -1;
    const sb_reduce_options rows = {sizeof rows, &axis, 1, true};
    const sbi_ref size =
        norm ? DO(w, sb_vector_norm, x, (float)norm, &rows) : DO(w, sb_max, x, &rows);
    return DO(w, sb_where, size, DO(w, sb_divide, x, size), x);
}

static sbi_ref binarizer(sbi_work *w) {
    return DO(w, sb_greater, w->in[0], sbi_setting(w, "threshold", 0));
}

static sbi_ref imputer(sbi_work *w) {
    const sbi_ref x = w->in[0];
    const bool floats = sbi_holds_floats(x);
    const sbi_ref values =
        for_features(w, floats ? "imputed_value_floats" : "imputed_value_int64s");
    EXPECT(w, values, "it has no imputed values for %s", sb_dtype_name(x->view.dtype));
    const float missing = sbi_attribute_float(w->node, "replaced_value_float", 0);
    const sbi_ref mark = floats
                             ? sbi_real(w, missing)
                             : sbi_whole(w, sbi_attribute_int(w->node, "replaced_value_int64", 0));
    return DO(w, sb_where, floats && isnan(missing) ? DO(w, sb_isnan, x) : DO(w, sb_equal, x, mark),
              values, x);
}

/* A vector's result is a matrix of one row. */
static sbi_ref feature_extractor(sbi_work *w) {
    const sbi_ref x = w->in[0]->view.ndim == 1 ? sbi_unsqueezed(w, w->in[0], 0) : w->in[0];
    return DO(w, sb_take, x, RESHAPED(w, w->in[1], sb_tensor_count(w->in[1])), -1);
}

#define ML(name, inputs, outputs, ...)                                                             \
    OPERATOR(name, 1, inputs, inputs, outputs, __VA_ARGS__, .op.domain = "ai.onnx.ml")
#define TO_FLOATS .takes = NUMBERS, .own_type = true
#define LINEAR TO_FLOATS, .rules = "post_transform=NONE|LOGISTIC|SOFTMAX targets=1.."

static const sbi_recipe recipes[] = {
    ML("LinearRegressor", 1, 1, linear_regressor, LINEAR, .check = check_regressor,
       ATTRIBUTES("coefficients:F! intercepts:F post_transform:s targets:i")),
    ML("LinearClassifier", 1, 2, linear_classifier, LINEAR, .check = check_classifier,
       ATTRIBUTES("classlabels_ints:I classlabels_strings:S coefficients:F! intercepts:F "
                  "multi_class:i post_transform:s")),
    ML("ZipMap", 1, 1, zip_map, .takes = FLOATS, .check = check_labels,
       ATTRIBUTES("classlabels_int64s:I classlabels_strings:S")),
    ML("Scaler", 1, 1, scaler, TO_FLOATS, ATTRIBUTES("offset:F scale:F")),
    ML("Normalizer", 1, 1, normalizer, TO_FLOATS, ATTRIBUTES("norm:s"), .rules = "norm=MAX|L1|L2"),
    ML("Binarizer", 1, 1, binarizer, .takes = NUMBERS, ATTRIBUTES("threshold:f")),
    ML("Imputer", 1, 1, imputer, .takes = NUMBERS,
       ATTRIBUTES("imputed_value_floats:F imputed_value_int64s:I replaced_value_float:f "
                  "replaced_value_int64:i")),
    ML("ArrayFeatureExtractor", 2, 1, feature_extractor, .apart = FROM(1)),
};

FAMILY(ml, recipes);
