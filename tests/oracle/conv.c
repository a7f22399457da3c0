/* Convolution: each element gathers its two sequences and takes their dot product. */
#include <stdlib.h>

#include "images.h"

typedef struct problem {
    image x, weight, y;
    slide axes[2];
    int64_t outputs; /* of a group */
    float *x_values, *weights;
    float *left, *right; /* the sequences */
} problem;

static problem begin(const sb_tensor *const *inputs, const double *params) {
    const int dims = sb_tensor_ndim(inputs[1]) - 2;
    problem p = {image_of(inputs[0], dims), image_of(inputs[1], dims)};
    p.y = (image){p.x.batch, p.weight.batch};
    for (int i = 0; i < 2; i++) {
        const slide a = p.axes[i] = slide_of(params, dims, i);
        p.y.size[i] = (p.x.size[i] + a.before + a.after - (p.weight.size[i] - 1) * a.dilation - 1) /
                          a.stride +
                      1;
    }
    p.outputs = p.y.channels / (int64_t)params[8];
    p.x_values = oracle_floats(inputs[0]);
    p.weights = oracle_floats(inputs[1]);
    const int64_t room = (p.weight.channels + p.outputs) * p.weight.size[0] * p.weight.size[1] +
                         p.y.batch * p.y.size[0] * p.y.size[1];
    p.left = oracle_allocate(room, sizeof(float));
    p.right = oracle_allocate(room, sizeof(float));
    return p;
}

static void end(problem *p) {
    free(p->x_values);
    free(p->weights);
    free(p->left);
    free(p->right);
}

static float value_at(const float *values, int64_t index) {
    return index < 0 ? 0 : values[index];
}

/* What the weight at `tap` multiplies for the result at `at`. */
static float input_for(const problem *p, position at, position tap) {
    const slide *a = p->axes;
    return value_at(p->x_values,
                    image_index(p->x, at.n, at.c / p->outputs * p->weight.channels + tap.c,
                                at.h * a[0].stride + tap.h * a[0].dilation - a[0].before,
                                at.w * a[1].stride + tap.w * a[1].dilation - a[1].before));
}

static float result_at(const problem *p, position at) {
    int64_t k = 0;
    for (int64_t r = 0; r < p->weight.size[0]; r++) {
        for (int64_t s = 0; s < p->weight.size[1]; s++) {
            for (int64_t c = 0; c < p->weight.channels; c++, k++) {
                p->left[k] = input_for(p, at, (position){at.c, c, r, s});
                p->right[k] = p->weights[image_index(p->weight, at.c, c, r, s)];
            }
        }
    }
    return oracle_dot(p->left, p->right, 1, k);
}

static float input_gradient_at(const problem *p, const float *grad, position at) {
    const slide *a = p->axes;
    const int64_t first = at.c / p->weight.channels * p->outputs, c = at.c % p->weight.channels;
    int64_t k = 0;
    for (int64_t r = 0; r < p->weight.size[0]; r++) {
        for (int64_t s = 0; s < p->weight.size[1]; s++) {
            const int64_t i = at.h + a[0].before - r * a[0].dilation;
            const int64_t j = at.w + a[1].before - s * a[1].dilation;
            if (i % a[0].stride != 0 || j % a[1].stride != 0) {
                continue;
            }
            for (int64_t o = first; o < first + p->outputs; o++, k++) {
                p->left[k] =
                    value_at(grad, image_index(p->y, at.n, o, i / a[0].stride, j / a[1].stride));
                p->right[k] = p->weights[image_index(p->weight, o, c, r, s)];
            }
        }
    }
    return oracle_dot(p->left, p->right, 1, k);
}

/* Puts output channel o of the gradient in `right`, and returns its length. */
static int64_t gather_channel(const problem *p, const float *grad, int64_t o) {
    const int64_t plane = p->y.size[0] * p->y.size[1];
    for (int64_t k = 0; k < p->y.batch * plane; k++) {
        p->right[k] = grad[(k / plane * p->y.channels + o) * plane + k % plane];
    }
    return p->y.batch * plane;
}

static float weight_gradient_at(const problem *p, position tap) {
    int64_t k = 0;
    for (int64_t n = 0; n < p->y.batch; n++) {
        for (int64_t i = 0; i < p->y.size[0]; i++) {
            for (int64_t j = 0; j < p->y.size[1]; j++) {
                p->left[k++] = input_for(p, (position){n, tap.n, i, j}, tap);
            }
        }
    }
    return oracle_dot(p->left, p->right, 1, k);
}

static bool conv(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {
    problem p = begin(inputs, params);
    float *bias = inputs[2] ? oracle_floats(inputs[2]) : NULL;
    outputs[0] = image_new(p.y, inputs[0], sb_tensor_ndim(inputs[1]) - 2);
    for (int64_t i = 0; i < outputs[0].count; i++) {
        const position at = image_position(p.y, i);
        const float total = result_at(&p, at);
        ((float *)outputs[0].data)[i] = oracle_canonical(bias ? total + bias[at.c] : total);
    }
    free(bias);
    end(&p);
    return true;
}

static void conv_rule(oracle_array *grads, const float *grad, const sb_tensor *const *inputs,
                      const double *params) {
    problem p = begin(inputs, params);
    for (int i = 0; i < 3 && inputs[i]; i++) {
        grads[i] =
            oracle_array_new(SB_FLOAT32, sb_tensor_ndim(inputs[i]), sb_tensor_shape(inputs[i]));
    }
    float *x_grad = grads[0].data, *weight_grad = grads[1].data;
    for (int64_t i = 0; i < grads[0].count; i++) {
        x_grad[i] = oracle_canonical(input_gradient_at(&p, grad, image_position(p.x, i)));
    }
    const int64_t filter = p.weight.channels * p.weight.size[0] * p.weight.size[1];
    for (int64_t o = 0; o < p.y.channels; o++) {
        const int64_t length = gather_channel(&p, grad, o);
        for (int64_t i = o * filter; i < (o + 1) * filter; i++) {
            weight_grad[i] = oracle_canonical(weight_gradient_at(&p, image_position(p.weight, i)));
        }
        if (inputs[2]) {
            ((float *)grads[2].data)[o] = oracle_canonical(oracle_sum(p.right, length));
        }
    }
    end(&p);
}

#define ENTRY(name) {#name, oracle_##name, oracle_##name##_rule},

const oracle_entry oracle_conv_entries[] = {
    {"conv1d", conv, conv_rule}, {"conv2d", conv, conv_rule}, POOLINGS(ENTRY){NULL, NULL, NULL}};
