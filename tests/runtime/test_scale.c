/* Long runs and large sizes. */
#include "driver.h"

TEST(forwarding_is_bounded_after_a_long_tour) {
    PASSES_ON_BOTH_TRANSPORTS("forwarding", 5, "--tern-lb=none", "after_a_dozen_laps");
}

TEST(forwarding_is_bounded_after_much_balancing) {
    PASSES("forwarding", 5, "--tern-lb=rotate", "--tern-lb-period=1", "after_300_balancing_steps");
}

TEST(messages_wait_for_a_queued_insertion) {
    PASSES("forwarding", 2, "--tern-lb=none", "behind_a_queued_insertion");
}

TEST(sizes_pass_2_gib) {
    static const char *const transports[] = {"--tern-transport=auto", ON_MPI};
    for (size_t i = 0; i < LENGTH(transports); i++)
        assert_passed(RUN(.program = "runtime-scale", .ranks = 2, .seconds = 240,
                          .args = LIST(transports[i], "a_payload_and_an_object_above_2_gib")));
}

TEST(memory_is_flat_over_a_million_broadcasts) {
    PASSES_ON_BOTH_TRANSPORTS("scale", 2, "a_million_broadcasts");
}

TEST(memory_is_flat_over_ten_thousand_balanced_steps) {
    PASSES_ON_BOTH_TRANSPORTS("scale", 2, "--tern-lb=rotate", "--tern-lb-period=10",
                              "ten_thousand_balanced_steps");
}

TEST(memory_is_flat_over_long_sums_amid_insertions) {
    PASSES("scale", 0, "long_sums_amid_insertions");
}

TEST(floods_in_both_directions_finish) {
    PASSES_ON_BOTH_TRANSPORTS("scale", 2, "ranks_flood_each_other");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forwarding_is_bounded_after_a_long_tour),
        cmocka_unit_test(forwarding_is_bounded_after_much_balancing),
        cmocka_unit_test(messages_wait_for_a_queued_insertion),
        cmocka_unit_test(sizes_pass_2_gib),
        cmocka_unit_test(memory_is_flat_over_a_million_broadcasts),
        cmocka_unit_test(memory_is_flat_over_ten_thousand_balanced_steps),
        cmocka_unit_test(memory_is_flat_over_long_sums_amid_insertions),
        cmocka_unit_test(floods_in_both_directions_finish),
    };
    return RUN_TESTS(tests, argc, argv);
}
