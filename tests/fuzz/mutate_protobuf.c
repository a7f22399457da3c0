/* Changes to a protocol buffer that keep the lengths of the messages around them right. */
#include <string.h>

#include "base/bytes.h"
#include "fuzz.h"

enum {
    VARINT = 0,
    FIXED64 = 1,
    BYTES = 2,
    FIXED32 = 5,
    MOST_DEPTH = 64
};

typedef struct span {
    const uint8_t *at, *end;
} span;

typedef struct field {
    uint64_t tag;
    span whole, content;
} field;

static bool changed_a_number;

static int64_t new_number(void) {
    changed_a_number = true;
    return fuzz_odd_integer();
}

static bool read_varint(span *rest, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && rest->at < rest->end; shift += 7) {
        *value |= (uint64_t)(*rest->at & 127) << shift;
        if (*rest->at++ < 128) {
            return true;
        }
    }
    return false;
}

static bool read_field(span *rest, field *f) {
    f->whole.at = rest->at;
    if (!read_varint(rest, &f->tag) || f->tag < 8) {
        return false;
    }
    const uint64_t type = f->tag % 8;
    uint64_t size = type == FIXED64 ? 8 : type == FIXED32 ? 4 : UINT64_MAX;
    if ((type == VARINT || type == BYTES) && !read_varint(rest, &size)) {
        return false;
    }
    size = type == VARINT ? 0 : size;
    if (size > (uint64_t)(rest->end - rest->at)) {
        return false;
    }
    f->content = (span){rest->at, rest->at + size};
    f->whole.end = rest->at += size;
    return true;
}

/* Any field, or any with a tag that is not 0. Longer ones are likelier. False if there is none, or
 * if this is no message. */
static bool choose(span message, uint64_t tag, field *chosen) {
    size_t total = 0;
    for (field f = {0}; message.at < message.end;) {
        if (!read_field(&message, &f)) {
            return false;
        }
        const size_t weight = tag && f.tag != tag ? 0 : 8 + (size_t)(f.whole.end - f.whole.at);
        total += weight;
        if (fuzz_below(total) < weight) {
            *chosen = f;
        }
    }
    return total > 0;
}

static void put(sbi_bytes *out, span bytes) {
    REQUIRE(sbi_bytes_append(out, bytes.at, (size_t)(bytes.end - bytes.at)) == SB_OK);
}

static void put_varint(sbi_bytes *out, uint64_t value) {
    do {
        const uint8_t byte = (uint8_t)(value > 127 ? value | 128 : value);
        put(out, (span){&byte, &byte + 1});
    } while (value >>= 7);
}

/* The bytes may be a name, floats or a tensor's int64 elements. */
static void put_changed_bytes(sbi_bytes *out, span bytes, bool same_size) {
    const size_t size = (size_t)(bytes.end - bytes.at);
    REQUIRE(sbi_bytes_reserve(out, size + 16) == SB_OK);
    uint8_t *copy = memcpy(out->data + out->size, bytes.at, size);
    if (size > 0 && size % 8 == 0 && fuzz_below(4)) {
        const int64_t value = new_number();
        memcpy(copy + 8 * fuzz_below(size / 8), &value, 8);
        out->size += size;
    } else {
        const size_t changed = LLVMFuzzerMutate(copy, size, same_size ? size : size + 16);
        out->size += same_size ? size : changed;
    }
}

static bool put_changed_message(sbi_bytes *out, span message, span donor, int depth);

static void put_changed_field(sbi_bytes *out, field f, span donor, int depth) {
    put_varint(out, f.tag);
    if (f.tag % 8 == VARINT) {
        put_varint(out, (uint64_t)new_number());
    } else if (f.tag % 8 != BYTES) {
        put_changed_bytes(out, f.content, true);
    } else {
        sbi_bytes inner = {0};
        if (!put_changed_message(&inner, f.content, donor, depth + 1)) {
            put_changed_bytes(&inner, f.content, false);
        }
        put_varint(out, inner.size);
        REQUIRE(sbi_bytes_append(out, inner.data, inner.size) == SB_OK);
        sbi_bytes_free(&inner);
    }
}

/* `donor` is a message that was reached by the same tags, and so has the same type. */
static bool put_changed_message(sbi_bytes *out, span message, span donor, int depth) {
    field f = {0}, like = {0}, any = {0};
    if (depth > MOST_DEPTH || !choose(message, 0, &f)) {
        return false;
    }
    like = choose(donor, f.tag, &like) ? like : f;
    put(out, (span){message.at, f.whole.at});
    switch (fuzz_below(depth == 0 ? 200 : 20)) {
    case 0: /* left out */ break;
    case 1:
        put(out, f.whole);
        put(out, choose(donor, 0, &any) ? any.whole : f.whole);
        break;
    case 2:
        put(out, f.whole);
        put(out, like.whole);
        break;
    case 3:
    case 4: put(out, like.whole); break;
    default: put_changed_field(out, f, like.content, depth);
    }
    put(out, (span){f.whole.end, message.end});
    return true;
}

size_t fuzz_mutate_protobuf(uint8_t *data, size_t size, size_t room, const uint8_t *donor,
                            size_t donor_size) {
    sbi_bytes out = {0};
    /* Numbers are favoured, since a model with another name in it seldom loads. */
    changed_a_number = false;
    for (int tries = fuzz_below(3) ? 16 : 1; tries > 0 && !changed_a_number; tries--) {
        out.size = 0;
        put_changed_message(&out, (span){data, data + size}, (span){donor, donor + donor_size}, 0);
    }
    size = out.size <= room ? out.size : 0;
    if (size > 0) {
        memcpy(data, out.data, size);
    }
    sbi_bytes_free(&out);
    return size;
}
