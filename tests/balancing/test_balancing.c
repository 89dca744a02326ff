/* The balancer in running jobs. With more ranks than processors every capacity is 1, so the tests
 * that check a plan's numbers confine the ranks to one processor. */
#include "support.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define TEST(name) static void name(void **)
#define BALANCE(rank_count, ...) \
    RUN(.program = "balancing-program", .ranks = (rank_count), .args = LIST(__VA_ARGS__))

static cpu_set_t given;

static int crowd(void **) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one);
}

static int uncrowd(void **) {
    return sched_setaffinity(0, sizeof given, &given);
}

static double figure(const struct outcome *outcome, const char *name) {
    assert_succeeded(outcome);
    return strtod(printed_value(outcome, name), nullptr);
}

TEST(each_strategy_evens_the_load) {
    const char *const *strategies = LIST("greedy", "refine", "graph", "diffuse");
    for (int i = 0; strategies[i]; i++) {
        const struct outcome *o =
            BALANCE(3 + 2 * (i % 2), text_of("--tern-lb=%s", strategies[i]), "--tern-lb-period=3",
                    i < 2 ? "--tern-transport=mpi" : "--tern-transport=auto");
        assert_outcome(o, figure(o, "imbalance: ") <= 1.05);
    }
}

TEST(graph_brings_talkative_objects_together) {
    const struct outcome *o = BALANCE(4, "--tern-lb=graph", "--tern-lb-period=3");
    assert_outcome(o, figure(o, "apart: ") == 0);
}

TEST(no_flags_are_needed_with_or_without_steps) {
    const struct outcome *o = BALANCE(2, "--tern-lb-log");
    assert_outcome(o, figure(o, "imbalance: ") <= 1.05);
    assert_complained(o, "since imbalance had lost a step's cost: ");
    assert_complained(o, "; gain predicted ");
    o = BALANCE(2, "unmarked");
    assert_outcome(o, figure(o, "imbalance: ") <= 1.05);
}

TEST(the_memory_limit_outranks_balance) {
    const struct outcome *o =
        BALANCE(2, "--tern-lb=greedy", "--tern-lb-period=3", "--tern-lb-memory=8");
    assert_outcome(o, figure(o, "most bytes: ") <= 8 << 20);
    o = BALANCE(2, "--tern-lb=refine", "--tern-lb-period=3", "--tern-lb-memory=8");
    assert_outcome(o, figure(o, "most bytes: ") <= 8 << 20);
    o = BALANCE(2, "--tern-lb=refine", "--tern-lb-period=3");
    assert_outcome(o, figure(o, "most bytes: ") > 8 << 20);
}

TEST(a_dump_replays) {
    const char *folder = text_of("%s/loads", scratch_folder());
    /* The larger job's third file must not spoil the smaller one's. */
    for (int ranks = 3; ranks >= 2; ranks--)
        assert_succeeded(BALANCE(ranks, "--tern-lb=refine", "--tern-lb-period=3",
                                 text_of("--tern-lb-dump=%s", folder)));
    const struct outcome *o =
        RUN(.program = "tern",
            .args = LIST("replay", folder, "--lb", "greedy", "--phase", "3", "--json"));
    assert_succeeded(o);
    const char *before = strstr(o->out, "\"before\":");
    assert_non_null(before);
    assert_float_equal(strtod(before + strlen("\"before\":"), nullptr), 600.0 / 360, 1e-3);
    assert_refused(BALANCE(2, "--tern-lb-dump=/proc/none/loads"), "tern: ", LIST("/proc/none"));
}

TEST(a_bad_plan_is_refused) {
    assert_refused(BALANCE(2, "--tern-lb=off_the_end", "--tern-lb-period=2"),
                   "tern: ", LIST("off_the_end", "bad plan"));
}

TEST(a_shared_core_has_less_capacity) {
    if (CPU_COUNT(&given) < 2)
        skip();
    assert_printed(BALANCE(2, "hogged", "--tern-lb=await_hogs", "--tern-lb-period=10"),
                   "imbalance: ");
}

#define CROWDED(test) cmocka_unit_test_setup_teardown(test, crowd, uncrowd)

int main(void) {
    const struct CMUnitTest tests[] = {
        CROWDED(each_strategy_evens_the_load),
        CROWDED(graph_brings_talkative_objects_together),
        CROWDED(no_flags_are_needed_with_or_without_steps),
        CROWDED(the_memory_limit_outranks_balance),
        CROWDED(a_dump_replays),
        CROWDED(a_bad_plan_is_refused),
        cmocka_unit_test(a_shared_core_has_less_capacity),
    };
    return sched_getaffinity(0, sizeof given, &given) ||
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
