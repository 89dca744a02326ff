#include "support.h"

#include "runtime/transport/roster.h"

#include <stdlib.h>

enum { PROCESSES = 7, MASKS = 1 << PROCESSES };

static struct roster *roster_of_bits(unsigned bits) {
    char mask[PROCESSES + 1] = "";
    for (int process = 0; process < PROCESSES; process++)
        mask[process] = bits >> process & 1 ? '1' : '0';
    return roster_of_mask(mask);
}

static void every_mask_numbers_its_processes_in_order(void **) {
    for (unsigned bits = 0; bits < MASKS; bits++) {
        struct roster *roster = roster_of_bits(bits);
        int rank = 0;
        for (int process = 0; process < PROCESSES; process++) {
            const bool active = bits >> process & 1;
            assert_int_equal(roster_rank(roster, process), active ? rank : -1);
            if (active)
                assert_int_equal(roster_process(roster, rank++), process);
        }
        assert_int_equal(roster->ranks, rank);
        free(roster);
    }
}

static void every_two_masks_join_and_compare(void **) {
    for (unsigned pair = 0; pair < MASKS * MASKS; pair++) {
        const unsigned first = pair / MASKS, second = pair % MASKS;
        struct roster *a = roster_of_bits(first), *b = roster_of_bits(second);
        struct roster *joined = roster_of_either(a, b), *expected = roster_of_bits(first | second);
        assert_true(roster_equal(joined, expected));
        assert_int_equal(roster_equal(a, b), first == second);
        free(a), free(b), free(joined), free(expected);
    }
}

static void size_does_not_follow_the_job(void **) {
    struct roster *small = roster_of_mask("11"), *large = roster_of_all(100000);
    assert_int_equal(roster_size(large), roster_size(small));
    assert_int_equal(roster_process(large, 99999), 99999);
    free(small), free(large);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mask_numbers_its_processes_in_order),
        cmocka_unit_test(every_two_masks_join_and_compare),
        cmocka_unit_test(size_does_not_follow_the_job),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
