#include "decoder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "functions.h"

/* An operation of the oracle on up to three vectors of n floats. The caller frees the result. */
static void *apply(const char *name, int64_t n, const float *x, oracle_weights others,
                   const double *params) {
    const float *const data[] = {x, others.weight, others.bias};
    sb_tensor *inputs[3] = {NULL};
    for (int i = 0; i < 3; i++) {
        if (data[i]) {
            sb_tensor_wrap(&inputs[i], SB_FLOAT32, 1, &n, NULL, (void *)data[i], NULL, NULL);
        }
    }
    oracle_array result;
    if (!oracle_find(name)(&result, (const sb_tensor *const *)inputs, params)) {
        abort();
    }
    for (int i = 0; i < 3; i++) {
        sb_tensor_release(inputs[i]);
    }
    return result.data;
}

static void *along_row(const char *name, int64_t n, const float *x) {
    return apply(name, n, x, (oracle_weights){0}, (double[]){0});
}

static float *norm(const oracle_decoder *m, const float *x, oracle_weights w) {
    return apply(m->norm, m->width, x, w, (double[]){m->eps, 1});
}

static float *linear(const float *x, int64_t inputs, oracle_weights w, int64_t outputs) {
    float *y = oracle_allocate(outputs, sizeof *y);
    for (int64_t j = 0; j < outputs; j++) {
        y[j] = oracle_dot(x, w.weight + j, outputs, inputs);
        y[j] = w.bias ? y[j] + w.bias[j] : y[j];
    }
    return y;
}

/* Frees `from`. */
static void add_linear(const oracle_decoder *m, float *x, float *from, int64_t inputs,
                       oracle_weights w) {
    float *y = linear(from, inputs, w, m->width);
    for (int64_t j = 0; j < m->width; j++) {
        x[j] = x[j] + y[j];
    }
    free(y);
    free(from);
}

static float frequency(const oracle_decoder *m, int64_t i, int64_t pairs) {
    const float f = 1 / oracle_pow(m->theta, (float)i / (float)pairs);
    if (m->length == 0) {
        return m->factor != 0 ? f / m->factor : f;
    }
    const float ratio = (m->length / (0x1.921fb6p2f / f) - m->low) / (m->high - m->low);
    const float share = ratio < 0 ? 0 : ratio > 1 ? 1 : ratio;
    return (1 - share) * (f / m->factor) + share * f;
}

static void rotate(const oracle_decoder *m, float *row, int64_t position) {
    const int64_t pairs = m->dim / 2;
    for (int64_t i = 0; i < pairs; i++) {
        const float angle = (float)position * frequency(m, i, pairs);
        const float c = oracle_cos(angle), s = oracle_sin(angle);
        for (float *x = row + i; x < row + (m->heads + m->key_heads) * m->dim; x += m->dim) {
            const float a = x[0], b = x[pairs];
            x[0] = oracle_fma(a, c, -(b * s));
            x[pairs] = oracle_fma(b, c, a * s);
        }
    }
}

/* `row` is the newest of `count` visible ones, which are `pitch` apart. */
static float *attend(const oracle_decoder *m, const float *row, int64_t count, int64_t pitch,
                     float scale) {
    float *result = oracle_allocate(m->heads * m->dim, sizeof *result);
    float *p = oracle_allocate(count, sizeof *p);
    const float one = 1;
    for (int64_t h = 0; h < m->heads; h++) {
        const float *k =
            row - (count - 1) * pitch + (m->heads + h / (m->heads / m->key_heads)) * m->dim;
        const float *v = k + m->key_heads * m->dim;
        float top = -INFINITY;
        for (int64_t j = 0; j < count; j++) {
            p[j] = oracle_dot(row + h * m->dim, k + j * pitch, 1, m->dim) * scale;
            top = p[j] > top ? p[j] : top;
        }
        for (int64_t j = 0; j < count; j++) {
            p[j] = oracle_exp(p[j] - top);
        }
        const float total = oracle_dot(p, &one, 0, count);
        for (int64_t c = 0; c < m->dim; c++) {
            result[h * m->dim + c] = oracle_dot(p, v + c, pitch, count) / total;
        }
    }
    free(p);
    return result;
}

static void attention_block(const oracle_decoder *m, int64_t layer, float *x, float *past,
                            int64_t position) {
    const oracle_layer *w = &m->layers[layer];
    const int64_t size = (m->heads + 2 * m->key_heads) * m->dim, pitch = m->layer_count * size;
    float *h = norm(m, x, w->attention_norm), *qkv = linear(h, m->width, w->qkv, size);
    float *row = memcpy(past + position * pitch + layer * size, qkv, (size_t)size * sizeof *qkv);
    if (m->theta != 0) {
        rotate(m, row, position);
    }
    const double scale =
        (m->unscaled ? 1 : 1 / sqrt((double)m->dim)) / (m->scale_by_layer ? (double)layer + 1 : 1);
    const int64_t count = m->window > 0 && m->window <= position ? m->window : position + 1;
    add_linear(m, x, attend(m, row, count, pitch, (float)scale), m->heads * m->dim, w->output);
    free(qkv);
    free(h);
}

static void mlp_block(const oracle_decoder *m, const oracle_layer *w, float *x) {
    float *h = norm(m, x, w->mlp_norm), *up = linear(h, m->width, w->up, m->inner);
    float *gate = w->gate.weight ? linear(h, m->width, w->gate, m->inner) : NULL;
    float *inner = along_row(m->activation, m->inner, gate ? gate : up);
    for (int64_t j = 0; gate && j < m->inner; j++) {
        inner[j] = inner[j] * up[j];
    }
    add_linear(m, x, inner, m->inner, w->down);
    free(gate);
    free(up);
    free(h);
}

float *oracle_decode(const oracle_decoder *m, float *past, int64_t position, int64_t token) {
    float *x = oracle_allocate(m->width, sizeof *x);
    for (int64_t j = 0; j < m->width; j++) {
        x[j] = m->embedding.weight[j * m->vocabulary + token];
        x[j] = m->positions.weight ? x[j] + m->positions.weight[j * m->context + position] : x[j];
    }
    for (int64_t layer = 0; layer < m->layer_count; layer++) {
        attention_block(m, layer, x, past, position);
        mlp_block(m, &m->layers[layer], x);
    }
    float *h = norm(m, x, m->final_norm);
    float *logits = linear(h, m->width, m->head.weight ? m->head : m->embedding, m->vocabulary);
    free(h);
    free(x);
    return logits;
}

static int64_t nucleus_size(const float *z, int64_t count, float top_p) {
    float *p = along_row("softmax", count, z), *totals = along_row("cumsum", count, p);
    for (int64_t i = 0; i < count; i++) {
        count = totals[i] >= top_p ? i + 1 : count;
    }
    free(totals);
    free(p);
    return count;
}

static int64_t draw(const float *logits, int64_t count, const int64_t *order, oracle_sampling how,
                    int64_t position) {
    const bool cuts = how.top_k > 0 && how.top_k < count, sorted = cuts || how.top_p < 1;
    count = cuts ? how.top_k : count;
    float *z = oracle_allocate(count, sizeof *z);
    for (int64_t i = 0; i < count; i++) {
        z[i] = (logits[sorted ? order[i] : i] - logits[order[0]]) / how.temperature;
    }
    count = how.top_p < 1 ? nucleus_size(z, count, how.top_p) : count;
    const double generator[] = {(uint32_t)how.seed, (uint32_t)(how.seed >> 32), (double)position,
                                0};
    int64_t *index = apply("categorical", count, z, (oracle_weights){0}, generator);
    const int64_t token = sorted ? order[*index] : *index;
    free(index);
    free(z);
    return token;
}

int64_t oracle_sample(const float *logits, int64_t count, oracle_sampling how, int64_t position,
                      float *logprob) {
    int64_t *order = apply("argsort", count, logits, (oracle_weights){0}, (double[]){0, 1});
    const int64_t token =
        how.temperature == 0 ? order[0] : draw(logits, count, order, how, position);
    float *logprobs = along_row("log_softmax", count, logits);
    *logprob = logprobs[token];
    free(logprobs);
    free(order);
    return token;
}
