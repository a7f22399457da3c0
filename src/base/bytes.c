#include "base/bytes.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

sb_status sbi_bytes_reserve(sbi_bytes *bytes, size_t more) {
    if (bytes->data && more <= bytes->capacity - bytes->size) {
        return SB_OK;
    }
    const size_t doubled = bytes->capacity < 128 ? 256 : 2 * bytes->capacity;
    const size_t needed = more > SIZE_MAX - bytes->size ? SIZE_MAX : bytes->size + more;
    const size_t capacity = needed > doubled ? needed : doubled;
    char *data = capacity <= PTRDIFF_MAX ? realloc(bytes->data, capacity) : NULL;
    if (!data) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of memory: could not allocate %zu bytes", capacity);
    }
    bytes->data = data;
    bytes->capacity = capacity;
    return SB_OK;
}

sb_status sbi_bytes_append(sbi_bytes *bytes, const void *data, size_t size) {
    SBI_TRY(sbi_bytes_reserve(bytes, size));
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return SB_OK;
}

void sbi_bytes_free(sbi_bytes *bytes) {
    free(bytes->data);
    *bytes = (sbi_bytes){0};
}

/* Inlined for each size, where compilers turn it into vector shuffles. */
static inline void reverse_each(uint8_t *data, int64_t count, size_t size) {
    for (int64_t i = 0; i < count; i++, data += size) {
        for (size_t j = 0; j < size / 2; j++) {
            const uint8_t byte = data[j];
            data[j] = data[size - 1 - j];
            data[size - 1 - j] = byte;
        }
    }
}

void sbi_reverse_bytes(uint8_t *data, int64_t count, size_t size) {
    switch (size) {
    case 2: reverse_each(data, count, 2); break;
    case 4: reverse_each(data, count, 4); break;
    case 8: reverse_each(data, count, 8); break;
    default: reverse_each(data, count, size);
    }
}
