/* What sort.cl sorts: a 32-bit key above a 32-bit position. No two of a row are equal, so their
 * order is that of a stable sort of the keys. */
#ifndef SBI_GPU_KERNELS_ITEMS_H
#define SBI_GPU_KERNELS_ITEMS_H

INLINE uint64_t item_of(uint32_t key, int64_t position) {
    return (uint64_t)key << 32 | (uint64_t)position;
}

INLINE int64_t item_key(uint64_t item) {
    return (int64_t)(item >> 32);
}

INLINE int64_t item_position(uint64_t item) {
    return (int64_t)(uint32_t)item;
}

#endif
