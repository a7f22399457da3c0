/* Tensors between guard pages, and comparing them with the oracle's arrays. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/support.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the tests copy the low end of a word");

/* NaN in every float type. */
static const uint64_t marker = 0xfff5fff5fff5fff5;

const sbi_values ordinary = {sbi_fill_floats, SB_FLOAT32, .low = -4, .high = 1};

struct mapping {
    uint64_t *words; /* with a guard page on each side */
    size_t bytes, page;
};

int64_t random_below(sbi_random *random, int64_t limit) {
    return (int64_t)(sbi_random_bits(random) % (uint64_t)limit);
}

static void unmap(void *owner) {
    struct mapping *map = owner;
    munmap((char *)map->words - map->page, map->bytes + 2 * map->page);
    free(map);
}

static struct mapping *map_marked(size_t bytes) {
    struct mapping *map = oracle_allocate(1, sizeof *map);
    map->page = (size_t)sysconf(_SC_PAGESIZE);
    map->bytes = (bytes / map->page + 1) * map->page;
    char *all =
        mmap(NULL, map->bytes + 2 * map->page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(all != MAP_FAILED && mprotect(all + map->page, map->bytes, PROT_READ | PROT_WRITE) == 0,
          "can't map %zu bytes", bytes);
    map->words = (uint64_t *)(all + map->page);
    for (size_t i = 0; i < map->bytes / sizeof marker; i++) {
        map->words[i] = marker;
    }
    return map;
}

static void choose_strides(sbi_random *random, arrangement how, bool may_repeat, int ndim,
                           const int64_t *shape, int64_t *strides) {
    int order[SB_MAX_DIMS]; /* finest axis first */
    for (int i = 0; i < ndim; i++) {
        int other = how == TRANSPOSED && i == 1 ? 0 : i;
        if (how == ANY_STRIDES && (i == 1 || random_below(random, 4) == 0)) {
            other = (int)random_below(random, i + 1);
        }
        order[i] = ndim - 1 - i;
        order[i] = order[other];
        order[other] = ndim - 1 - i;
    }
    int64_t span = 1;
    for (int i = 0; i < ndim; i++) {
        const int axis = order[i];
        const int64_t twist = how == ANY_STRIDES ? random_below(random, 12) : -1;
        if (twist == 0 && may_repeat) {
            strides[axis] = 0;
            continue;
        }
        if (twist == 1 || (i > 0 && twist > 7)) {
            span += 1 + random_below(random, i == 0 ? 2 : 19);
        }
        strides[axis] = twist == 2 || twist == 11 ? -span : span;
        span *= sbi_max(shape[axis], 1);
    }
}

static output place(sbi_random *random, sb_dtype dtype, arrangement how, bool may_repeat, int ndim,
                    const int64_t *shape) {
    int64_t strides[SB_MAX_DIMS], before = 0, after = 1;
    choose_strides(random, how, may_repeat, ndim, shape, strides);
    for (int axis = 0; axis < ndim; axis++) {
        *(strides[axis] < 0 ? &before : &after) +=
            sbi_abs(strides[axis]) * sbi_max(shape[axis] - 1, 0);
    }
    const size_t size = sb_dtype_size(dtype);
    output out = {.mapping = map_marked((size_t)(before + after) * size)};
    const size_t start = random_below(random, 4) == 0 ? (size_t)before * size
                                                      : out.mapping->bytes - (size_t)after * size;
    OK(sb_tensor_wrap(&out.tensor, dtype, ndim, shape, strides, (char *)out.mapping->words + start,
                      unmap, out.mapping));
    return out;
}

/* Steps through a tensor's elements in C order. */
typedef struct walk {
    char *at;
    int ndim;
    int64_t size, count;
    const int64_t *shape, *strides;
    int64_t position[SB_MAX_DIMS];
} walk;

static walk begin_walk(const sb_tensor *tensor) {
    return (walk){.at = sb_tensor_data(tensor),
                  .ndim = sb_tensor_ndim(tensor),
                  .size = (int64_t)sb_dtype_size(sb_tensor_dtype(tensor)),
                  .count = sb_tensor_count(tensor),
                  .shape = sb_tensor_shape(tensor),
                  .strides = sb_tensor_strides(tensor)};
}

static void advance(walk *w) {
    for (int axis = w->ndim - 1; axis >= 0; axis--) {
        if (++w->position[axis] < w->shape[axis]) {
            w->at += w->strides[axis] * w->size;
            return;
        }
        w->at -= (w->shape[axis] - 1) * w->strides[axis] * w->size;
        w->position[axis] = 0;
    }
}

/* memcpy of one element. With a constant size it is inlined, and sanitizers don't intercept it. */
static void move(void *to, const void *from, int64_t size) {
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8); break;
    }
}

sb_tensor *new_input(sbi_random *random, const sbi_values *values, arrangement how, int ndim,
                     const int64_t *shape) {
    const output in = place(random, values->dtype, how, true, ndim, shape);
    walk w = begin_walk(in.tensor);
    for (int64_t i = 0; i < w.count; i++, advance(&w)) {
        const uint64_t bits = values->fill(values, random, i);
        move(w.at, &bits, w.size);
    }
    CHECK(mprotect(in.mapping->words, in.mapping->bytes, PROT_READ) == 0, "mprotect failed");
    return in.tensor;
}

output new_output(sbi_random *random, sb_dtype dtype, arrangement how, int ndim,
                  const int64_t *shape) {
    return place(random, dtype, how, false, ndim, shape);
}

void check_equal(const sb_tensor *tensor, const oracle_array *expected) {
    if (!tensor->device->is_host) {
        sb_tensor *copy;
        OK(sb_to_device(NULL, &copy, tensor));
        check_equal(copy, expected);
        sb_tensor_release(copy);
        return;
    }
    walk w = begin_walk(tensor);
    CHECK(sb_tensor_dtype(tensor) == expected->dtype && w.ndim == expected->ndim &&
              memcmp(w.shape, expected->shape, (size_t)w.ndim * sizeof *w.shape) == 0,
          "the result is %s %s, not %s %s", sb_dtype_name(sb_tensor_dtype(tensor)),
          sbi_shape_text(w.ndim, w.shape).text, sb_dtype_name(expected->dtype),
          SBI_SHAPE(expected));
    for (int64_t i = 0; i < w.count; i++, advance(&w)) {
        uint64_t got = 0, wanted = 0;
        move(&got, w.at, w.size);
        move(&wanted, (const char *)expected->data + i * w.size, w.size);
        CHECK(got == wanted, "element %s has bits %" PRIx64 ", not %" PRIx64,
              sbi_shape_text(w.ndim, w.position).text, got, wanted);
    }
}

void check_untouched(output out) {
    for (size_t i = 0; i < out.mapping->bytes / sizeof marker; i++) {
        CHECK(out.mapping->words[i] == marker, "a stray write, %td bytes from out's first element",
              (char *)&out.mapping->words[i] - (char *)sb_tensor_data(out.tensor));
    }
}

void check_output(output out, const oracle_array *expected) {
    check_equal(out.tensor, expected);
    walk w = begin_walk(out.tensor);
    for (int64_t i = 0; i < w.count; i++, advance(&w)) {
        move(w.at, (const char *)&marker + (uintptr_t)w.at % sizeof marker, w.size);
    }
    check_untouched(out);
}

oracle_array expected_product(const sb_tensor *a, const sb_tensor *b) {
    oracle_array expected;
    oracle_matmul(&expected, (const sb_tensor *[]){a, b}, NULL);
    return expected;
}

void check_product(sb_context *context, const sb_tensor *a, const sb_tensor *b,
                   const oracle_array *expected) {
    sb_tensor *product = NULL;
    OK(sbi_op_call(sbi_op_find("matmul"), context, &product, (const sb_tensor *[]){a, b}, NULL));
    check_equal(product, expected);
    sb_tensor_release(product);
}
