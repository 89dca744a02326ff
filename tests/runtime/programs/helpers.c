#include "scenario.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

int me(void) {
    return (int)tern_index(0);
}

tern_ref member(int64_t index) {
    return tern_at(tern_own_collection(), index);
}

tern_ref everyone(void) {
    return tern_all(tern_own_collection());
}

void move_by(int ranks) {
    tern_migrate((tern_rank() + ranks) % tern_ranks());
}

uint64_t scramble(uint64_t value) {
    return XXH3_64bits(&value, sizeof value);
}

/* A pattern repeats with a prime period, so that a piece that is out of place shows, and gigabytes
 * still go at the speed of memcpy. */
enum { PERIOD = 4093 };

static size_t piece_at(size_t offset, size_t size) {
    return size - offset < PERIOD ? size - offset : PERIOD;
}

void fill(uint8_t *bytes, size_t size, uint64_t seed) {
    const uint64_t step = scramble(seed) | 1;
    for (size_t i = 0; i < piece_at(0, size); i++)
        bytes[i] = (uint8_t)((i + 1) * step >> 56);
    for (size_t offset = PERIOD; offset < size; offset += PERIOD)
        memcpy(bytes + offset, bytes, piece_at(offset, size));
}

uint8_t *patterned(size_t size, uint64_t seed) {
    uint8_t *bytes = malloc(size ? size : 1);
    CHECK(bytes);
    fill(bytes, size, seed);
    return bytes;
}

bool has_pattern(const uint8_t *bytes, size_t size, uint64_t seed) {
    uint8_t expected[PERIOD];
    fill(expected, piece_at(0, size), seed);
    for (size_t offset = 0; offset < size; offset += PERIOD)
        if (memcmp(bytes + offset, expected, piece_at(offset, size)) != 0)
            return false;
    return true;
}
