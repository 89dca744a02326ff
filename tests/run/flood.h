/* Output of every byte value, and more of it than all the buffers on its way can hold. */
#ifndef TESTS_RUN_FLOOD_H
#define TESTS_RUN_FLOOD_H

#include <stddef.h>

enum { FLOOD_BYTES = 3 << 20 };

static inline unsigned char flood_byte(size_t at) {
    return (unsigned char)(at ^ at >> 8 ^ at >> 16);
}

#endif
