/* Each topic's scenarios pass, and print the same bits, however the job is laid out. */
#include "driver.h"

#define BALANCE_ALWAYS "--tern-lb=rotate", "--tern-lb-period=1"

/* Counters that start just below 2^31 and 2^32 pass them in the middle of a scenario. */
static const struct launch layouts[] = {
    {.ranks = 2},
    {.ranks = 3, .args = LIST(ON_MPI, "--tern-counter-start=2147483640")},
    {.ranks = 4, .args = LIST(BALANCE_ALWAYS, "--tern-counter-start=4294967290")},
    {.ranks = 8, .args = LIST("--tern-chaos=1")},
    {.ranks = 5, .args = LIST(ON_MPI, "--tern-chaos=2", BALANCE_ALWAYS)},
};

static const struct outcome *run_topic(const char *topic, struct launch launch) {
    launch.program = text_of("runtime-%s", topic);
    const struct outcome *outcome = run(&launch);
    assert_passed(outcome);
    return outcome;
}

static void agrees_with_one_rank(const char *topic, const struct launch *launches, size_t count) {
    const struct outcome *alone = run_topic(topic, (struct launch){});
    for (size_t i = 0; i < count; i++)
        assert_printed(run_topic(topic, launches[i]), alone->out);
}

static void on_one_host(void **topic) {
    agrees_with_one_rank(*topic, layouts, LENGTH(layouts));
}

static void on_three_hosts(void **topic) {
    const struct launch launch = {.ranks = 5, .three_hosts = true, .args = LIST("--tern-chaos=3")};
    agrees_with_one_rank(*topic, &launch, 1);
}

TEST(priorities) {
    PASSES("schedule", 2, "the_highest_priority_runs_first");
    PASSES("schedule", 0, "priorities_hold_before_the_first_entry");
}

TEST(task_order) {
    PASSES("schedule", 0, "a_lone_rank_runs_its_newest_task_first");
}

TEST(zero_copy) {
    PASSES("send", 3, "a_draft_is_never_copied", "other_memory_is_copied_once");
}

TEST(multicast_cost) {
    PASSES_ON_BOTH_TRANSPORTS("broadcast", 3, "a_multicast_is_copied_by_rank_not_by_target");
}

TEST(placement) {
    PASSES("collection", 3, "--tern-lb=none", "ranks_get_blocks_along_the_first_index",
           "a_place_hook_decides_unless_a_rank_is_named");
}

TEST(loads) {
    PASSES("object", 2, "--tern-lb=none", "load_is_measured_set_and_reset");
}

/* With nothing to balance, a quick rank resumes and moves objects while others still take stock. */
TEST(dumping_loads_while_objects_move) {
    PASSES("collection", 4, "--tern-lb=none", "--tern-lb-period=2",
           text_of("--tern-lb-dump=%s", scratch_folder()));
}

TEST(own_strategy) {
    PASSES("object", 3, "--tern-lb=to_last_rank", "--tern-lb-period=2",
           "a_programs_own_strategy_places_objects");
}

#define TOPIC(topic)                                                                           \
    {.name = #topic, .test_func = on_one_host, .initial_state = #topic}, {                     \
        .name = #topic "_on_three_hosts", .test_func = on_three_hosts, .initial_state = #topic \
    }

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TOPIC(send),
        TOPIC(gather),
        TOPIC(broadcast),
        TOPIC(reduce),
        TOPIC(operations),
        TOPIC(schedule),
        TOPIC(collection),
        TOPIC(sparse),
        TOPIC(object),
        cmocka_unit_test(priorities),
        cmocka_unit_test(task_order),
        cmocka_unit_test(zero_copy),
        cmocka_unit_test(multicast_cost),
        cmocka_unit_test(placement),
        cmocka_unit_test(loads),
        cmocka_unit_test(dumping_loads_while_objects_move),
        cmocka_unit_test(own_strategy),
    };
    return RUN_TESTS(tests, argc, argv);
}
