/* A hash table from three words to one that is not 0. A zeroed table is empty. */
#ifndef RUNTIME_BASE_TABLE_H
#define RUNTIME_BASE_TABLE_H

#include "runtime/base/hints.h"
#include "runtime/base/random.h"

struct key {
    uint64_t word[3];
};

union value {
    uint64_t number;
    void *pointer;
};

struct table_row {
    struct key key;
    union value value;
};

struct table {
    struct table_row *rows;
    size_t room, count;
};

HOT bool key_equal(struct key a, struct key b) {
    return !((a.word[0] ^ b.word[0]) | (a.word[1] ^ b.word[1]) | (a.word[2] ^ b.word[2]));
}

HOT uint64_t key_hash(struct key key) {
    return scramble(key.word[0] ^ scramble(key.word[1] ^ scramble(key.word[2])));
}

HOT uint64_t table_fold(uint64_t word, uint64_t factor) {
    __extension__ const unsigned __int128 product = (unsigned __int128)word * factor;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Good enough for finding a row, and a third as slow as key_hash: the words don't wait in line. */
HOT size_t table_hash(struct key key) {
    return table_fold(table_fold(key.word[0], 0x9e3779b97f4a7c15U) ^
                          table_fold(key.word[1], 0xbf58476d1ce4e5b9U) ^
                          table_fold(key.word[2], 0x94d049bb133111ebU),
                      0xd6e8feb86659fd93U);
}

/* The key's row, or the free one where it would go. The table has room. */
HOT struct table_row *table_seek(const struct table *table, struct key key) {
    for (size_t at = table_hash(key);; at++) {
        struct table_row *row = &table->rows[at & (table->room - 1)];
        if (!row->value.number || key_equal(row->key, key))
            return row;
    }
}

/* 0 if the key is absent. */
HOT union value table_get(const struct table *table, struct key key) {
    return table->count ? table_seek(table, key)->value : (union value){};
}

void table_reserve(struct table *table, size_t count);
void table_free(struct table *table);

/* Empties a row that is in use. */
void table_vacate(struct table *table, const struct table_row *row);

/* These two are inline because a key that is passed whole is stored and loaded again, which stalls.
 */
HOT void table_set(struct table *table, struct key key, union value value) {
    if (unlikely(2 * table->count >= table->room))
        table_reserve(table, table->count + 1);
    struct table_row *row = table_seek(table, key);
    table->count += !row->value.number;
    for (size_t i = 0; i < COUNT_OF(key.word); i++)
        row->key.word[i] = key.word[i];
    row->value = value;
}

HOT void table_remove(struct table *table, struct key key) {
    const struct table_row *row = table->count ? table_seek(table, key) : nullptr;
    if (row && row->value.number)
        table_vacate(table, row);
}

HOT void table_point(struct table *table, struct key key, void *pointer) {
    table_set(table, key, (union value){.pointer = pointer});
}

/* The first row in use from `*at` on, or nullptr. The table must not change meanwhile. */
const struct table_row *table_next(const struct table *table, size_t *at);

#define TABLE_EACH(row, table)                                            \
    for (size_t row##_at = 0, row##_once = 1; row##_once; row##_once = 0) \
        for (const struct table_row *(row); ((row) = table_next((table), &row##_at));)

#endif
