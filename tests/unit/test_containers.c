#include "unit.h"

#include "runtime/base/heap.h"
#include "runtime/base/pool.h"
#include "runtime/base/table.h"

#include <string.h>

TEST(a_table_agrees_with_an_array) {
    enum { KEYS = 300 };
    uint64_t model[KEYS] = {};
    uint64_t random = 1;
    struct table table = {};
    for (int round = 0; round < 200000; round++) {
        const uint64_t which = random_next(&random) % KEYS;
        const struct key key = {{which % 7, which / 7 % 5, which / 35}};
        assert_int_equal(table_get(&table, key).number, model[which]);
        model[which] = random_next(&random) % 2 ? random_next(&random) | 1 : 0;
        if (model[which])
            table_set(&table, key, (union value){model[which]});
        else
            table_remove(&table, key);
    }
    uint64_t unseen = 0;
    for (size_t i = 0; i < KEYS; i++)
        unseen += model[i];
    TABLE_EACH (row, &table) {
        unseen -= row->value.number;
    }
    assert_int_equal(unseen, 0);
    assert_true(table.room <= 4 * KEYS);
    table_free(&table);
}

TEST(a_heap_gives_the_least_key_and_equal_keys_in_turn) {
    enum { ITEMS = 5000 };
    static int64_t keys[ITEMS];
    uint64_t random = 2;
    struct heap heap = {};
    for (size_t i = 0; i < ITEMS; i++) {
        keys[i] = (int64_t)(random_next(&random) % 40) - 20;
        heap_push(&heap, keys[i], &keys[i]);
    }
    const int64_t *last = heap_pop(&heap);
    for (size_t i = 1; i < ITEMS; i++) {
        const int64_t *next = heap_pop(&heap);
        assert_true(*last < *next || (*last == *next && last < next));
        last = next;
    }
    assert_int_equal(heap.items.count, 0);
    vector_free(&heap.items);
}

TEST(pooled_blocks_are_aligned_and_apart) {
    enum { SIZES = POOL_LARGEST + 200 };
    static unsigned char *blocks[SIZES];
    for (int round = 0; round < 2; round++) {
        for (size_t size = 1; size < SIZES; size++) {
            blocks[size] = memset(pool_get(size), (int)(size & 0xff), size);
            assert_int_equal((uintptr_t)blocks[size] % 16, 0);
        }
        for (size_t size = 1; size < SIZES; size++) {
            assert_int_equal(blocks[size][0], size & 0xff);
            assert_int_equal(blocks[size][size - 1], size & 0xff);
            pool_put(blocks[size], size);
        }
    }
    pool_close();
}

TEST(a_copy_is_exact_wherever_its_target_lies_in_a_page) {
    enum { PAGE = 4096, ROOM = 66 * PAGE };
    static const size_t sizes[] = {0, 1, 2047, 2048, 2049, 5000, 256 << 10, (256 << 10) + 1};
    static unsigned char bytes[2 * ROOM];
    uint64_t random = 3;
    for (size_t i = 0; i < ROOM; i++)
        bytes[i] = (unsigned char)(random_next(&random) | 1);
    for (size_t lead = 0; lead <= 40; lead++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            unsigned char *to = (unsigned char *)memset(bytes + ROOM, 0, ROOM) + lead;
            memory_copy(to, bytes, sizes[i]);
            assert_int_equal(memcmp(to, bytes, sizes[i]), 0);
            assert_int_equal(to[sizes[i]], 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_agrees_with_an_array),
        cmocka_unit_test(a_heap_gives_the_least_key_and_equal_keys_in_turn),
        cmocka_unit_test(pooled_blocks_are_aligned_and_apart),
        cmocka_unit_test(a_copy_is_exact_wherever_its_target_lies_in_a_page),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
