#include "lb/sort.h"

enum { DIGIT_BITS = 8, DIGITS = 1U << DIGIT_BITS, FEW = 32 };

static void insertion_sort(lb_keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const lb_keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void sort_by_digit(const lb_keyed *from, size_t count, unsigned shift, lb_keyed *to) {
    uint32_t next[DIGITS] = {};
    for (size_t i = 0; i < count; i++)
        next[(from[i].key >> shift) % DIGITS]++;
    uint32_t sum = 0;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        const uint32_t here = next[digit];
        next[digit] = sum;
        sum += here;
    }
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

void lb_sort(lb_keyed *items, size_t count, lb_keyed *scratch) {
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }
    uint32_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    lb_keyed *from = items;
    lb_keyed *to = scratch;
    for (unsigned shift = 0; shift < 32; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS == 0)
            continue;
        sort_by_digit(from, count, shift, to);
        lb_keyed *const sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}
