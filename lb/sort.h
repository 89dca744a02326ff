/* A stable sort in linear time: planning cannot afford qsort's comparisons. */
#ifndef LB_SORT_H
#define LB_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct lb_keyed {
    uint32_t key, id;
} lb_keyed;

/* A key that puts larger values first, to one part in a million. `value` is not negative. */
static inline uint32_t lb_descending(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ~(uint32_t)(bits >> 31U);
}

/* By rising key; key bytes that all items share cost nothing. `scratch` holds `count` items. */
void lb_sort(lb_keyed *items, size_t count, lb_keyed *scratch);

#endif
