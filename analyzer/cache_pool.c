#include "analyzer/cache_pool.h"

// The set index is linear in the line number's bits. Each bit from the tenth up shares a set with
// this one of the first 512 lines. The last was not measured.
static const uint16_t partners[2][POOL_SET_BITS] = {
    {113, 365, 374, 329, 57, 481, 477, 238, 404},
    {141, 428, 244, 303, 130, 240, 277, 508, 98},
};

uint16_t pool_hash[2][POOL_SETS];

__attribute__((constructor)) static void fill_hash(void) {
    for (size_t part = 0; part < COUNT_OF(partners); part++)
        for (uint32_t bits = 0; bits < POOL_SETS; bits++)
            FOR_EACH_BIT (bit, bits)
                pool_hash[part][bits] ^= partners[part][bit];
}
