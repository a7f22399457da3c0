/* Takes the inputs of a scan apart into environments, and puts the results together. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rl_scans.h"

/* Step t of an environment is element `first + t * spacing` in C order. */
typedef struct place {
    int64_t environment, first, spacing, steps;
} place;

static bool is_flag(float x) {
    return x == 0 || x == 1;
}

static bool is_valid(role r, float x, int64_t actions) {
    if (r == ACTION) {
        return x >= 0 && x < (float)actions && x == floorf(x);
    }
    return (r != TERMINATED && r != TRUNCATED) || is_flag(x);
}

/* Fills `s`, and `kept` with the positions of its steps. False for a bad flag or action. */
static bool gather(series *s, int64_t *kept, float *const all[ROLES], place p) {
    bool valid = !all[LAST_DONE] || is_flag(all[LAST_DONE][p.environment]);
    s->steps = 0;
    for (int64_t t = 0; t < p.steps; t++) {
        const int64_t at = p.first + t * p.spacing;
        valid &= !all[MASK] || is_flag(all[MASK][at]);
        if (!all[MASK] || all[MASK][at] != 0) {
            kept[s->steps++] = at;
        }
    }
    for (role r = TERMINATED; r < ROLES; r++) {
        const int64_t width = r >= POLICY && r <= NEXT_Q ? s->actions : 1;
        for (int64_t t = 0; all[r] && t < s->steps; t++) {
            const float *from = all[r] + (r >= EDGE ? p.environment : kept[t] * width);
            memcpy(s->in[r] + t * width, from, (size_t)width * sizeof *from);
            valid &= is_valid(r, *from, s->actions);
        }
    }
    return valid;
}

bool oracle_scan(oracle_array *outputs, int output_count, const sb_tensor *const *inputs,
                 const role *roles, const double *params, recurrence *run) {
    const sb_tensor *by_role[ROLES] = {NULL};
    for (int i = 0; roles[i] != NO_ROLE; i++) {
        by_role[roles[i]] = inputs[i];
    }
    const int ndim = sb_tensor_ndim(by_role[TERMINATED]), time = ((int)params[0] + ndim) % ndim;
    const int64_t *shape = sb_tensor_shape(by_role[TERMINATED]);
    place p = {.spacing = 1, .steps = shape[time]};
    for (int axis = time + 1; axis < ndim; axis++) {
        p.spacing *= shape[axis];
    }

    series s = {.actions = by_role[POLICY] ? sb_tensor_shape(by_role[POLICY])[ndim] : 1};
    float *all[ROLES] = {NULL};
    for (role r = MASK; r < ROLES; r++) {
        if (by_role[r]) {
            all[r] = oracle_floats(by_role[r]);
            s.in[r] = oracle_allocate(p.steps * s.actions, sizeof(float));
        }
    }
    for (int i = 0; i < output_count; i++) {
        outputs[i] = oracle_array_new(SB_FLOAT32, ndim, shape);
        s.out[i] = oracle_allocate(p.steps, sizeof(float));
    }
    int64_t *kept = oracle_allocate(p.steps, sizeof *kept);

    bool valid = true;
    for (; p.environment * p.steps < sb_tensor_count(by_role[TERMINATED]); p.environment++) {
        p.first = p.environment / p.spacing * p.spacing * p.steps + p.environment % p.spacing;
        valid = gather(&s, kept, all, p);
        if (!valid) {
            break;
        }
        run(&s, params + 1);
        for (int i = 0; i < output_count; i++) {
            for (int64_t t = 0; t < s.steps; t++) {
                ((float *)outputs[i].data)[kept[t]] = oracle_canonical(s.out[i][t]);
            }
        }
    }

    free(kept);
    for (role r = MASK; r < ROLES; r++) {
        free(all[r]);
        free(s.in[r]);
    }
    for (int i = 0; i < output_count; i++) {
        free(s.out[i]);
        if (!valid) {
            free(outputs[i].data);
            outputs[i].data = NULL;
        }
    }
    return valid;
}
