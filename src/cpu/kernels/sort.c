/* Floats as sorting keys, and the sort of a few items. Vectors compare signed integers, so a key
 * is signed here and has its top bit turned on the way to an item. */
#include "cpu/kernels/reduce.h"

#define TOP_BIT 0x80000000u

/* Adding +0 makes the two zeros one. */
INLINE vi keys_of(vf x, bool descending) {
    const vu bits = vf_to_bits(x + vf_splat(0)), turned = bits ^ ((vu)((vi)bits >> 31) >> 1);
    return (vi)vu_select(vf_is_nan(x), vu_splat(INT32_MAX), turned) ^ vi_splat(-descending);
}

INLINE sbi_item item_of(int32_t key, int64_t index) {
    return (sbi_item)((uint32_t)key ^ TOP_BIT) << 32 | (sbi_item)index;
}

static int32_t least_key(const float *x, int64_t n, bool descending) {
    vi least = vi_splat(INT32_MAX);
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        least = vi_smaller(least, keys_of(vf_load(x + i), descending));
    }
    for (; i < n; i++) {
        least = vi_smaller(least, keys_of(vf_splat(x[i]), descending));
    }
    int32_t key = least[0];
    for (int lane = 1; lane < LANES; lane++) {
        key = least[lane] < key ? least[lane] : key;
    }
    return key;
}

void KERNEL(least_keys)(sbi_item *items, const float *x, int64_t n, int64_t group,
                        bool descending) {
    for (int64_t g = 0; g * group < n; g++) {
        items[g] = item_of(least_key(x + g * group, sbi_min(group, n - g * group), descending), g);
    }
}

int64_t KERNEL(collect)(sbi_item *items, const float *x, int64_t first, int64_t end, uint32_t bound,
                        bool descending) {
    const vi limit = vi_splat((int32_t)(bound ^ TOP_BIT));
    int64_t count = 0;
    for (int64_t i = first; i < end; i += LANES) {
        const int lanes = lanes_for(end - i);
        const vi keys =
            keys_of(lanes == LANES ? vf_load(x + i) : vf_load_n(x + i, lanes), descending);
        uint32_t wanted = ~vm_bits(vi_greater(keys, limit)) & ((1u << lanes) - 1);
        for (; wanted; wanted &= wanted - 1) {
            const int lane = __builtin_ctz(wanted);
            items[count++] = item_of(keys[lane], i + lane);
        }
    }
    return count;
}

/* An item's place is the number of those that go before it: no branch depends on a key. A
 * comparison of the compilers' vectors gives -1 for true. */
void KERNEL(rank)(sbi_item *to, const sbi_item *from, int64_t n) {
    uint32_t keys[SBI_RANK_ITEMS] = {0};
    for (int64_t i = 0; i < n; i++) {
        keys[i] = (uint32_t)(from[i] >> 32) ^ TOP_BIT;
    }
    for (int64_t i = 0; i < n; i += LANES) {
        const vi own = (vi)vu_load(keys + i);
        const int lanes = lanes_for(n - i);
        vi places = vi_splat((int32_t)i);
        for (int64_t j = 0; j < i; j++) {
            places += (vi)vu_splat(keys[j]) > own;
        }
        for (int lane = 0; lane < lanes; lane++) {
            places -= ((vi)vu_splat(keys[i + lane]) == own) & (vi_lane_numbers() > vi_splat(lane));
        }
        for (int64_t j = i; j < n; j++) {
            places -= own > (vi)vu_splat(keys[j]);
        }
        for (int lane = 0; lane < lanes; lane++) {
            to[places[lane]] = from[i + lane];
        }
    }
}
