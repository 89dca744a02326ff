/* Bad input gets one message that names the cause, and a failure on every rank. */
#include "driver.h"

#include <string.h>

/* A scenario of programs/faults.c or a flag, and what the message must contain. */
struct fault {
    const char *argument;
    const char *const *words;
};

static const struct fault faults[] = {
    {"--tern-speed=11", LIST("--tern-speed")},
    {"--tern-lb=magic", LIST("magic", "greedy")},
    {"--tern-lb-period=0", LIST("lb-period", "0")},
    {"--tern-lb-period=5x", LIST("lb-period", "5x")},
    {"--tern-chaos=-1", LIST("chaos", "-1")},
    {"--tern-chaos=99999999999999999999", LIST("chaos", "99999999999999999999")},
    {"--tern-transport=", LIST("transport")},

    {"index_too_high", LIST("99", "24")},
    {"index_negative", LIST("-5")},
    {"too_many_indices", LIST("culprit_act")},
    {"no_such_axis", LIST("axis", "4")},
    {"no_such_rank", LIST("rank", "77")},
    {"place_on_no_rank", LIST("misplaced", "77")},
    {"negative_extent", LIST("-8")},
    {"grid_too_large", LIST("grid")},
    {"seven_axes", LIST("7")},
    {"index_too_wide", LIST("5000000000")},
    {"key_too_long", LIST("25", "24")},
    {"status_too_high", LIST("256")},
    {"timer_not_a_number", LIST("nan")},

    {"self_in_start", LIST("tern_self", "start")},
    {"expect_in_start", LIST("tern_expect", "start")},
    {"index_in_task", LIST("tern_index", "task")},
    {"configure_in_handler", LIST("tern_configure", "culprit_act")},
    {"send_in_hook", LIST("lopsided", "23")},
    {"delete_from_grid", LIST("tern_delete", "grid")},
    {"insert_into_grid", LIST("tern_insert", "grid")},
    {"entry_of_another_type", LIST("misplaced_init", "culprit")},
    {"callback_of_wrong_type", LIST("culprit_take")},

    {"unpack_less", LIST("lopsided", "23")},
    {"unpack_more", LIST("lopsided", "23")},
    {"pack_more_than_sized", LIST("lopsided", "23")},

    {"gather_overfull", LIST("culprit_collect", "4711", "23")},
    {"operations_differ", LIST("culprit_take")},
    {"counts_differ", LIST("culprit_take_many")},
    {"bits_of_doubles", LIST("culprit_take", "XOR")},
    {"tag_used_twice", LIST("culprit_idle", "4711")},

    /* Stuck programs. */
    {"gather_short", LIST("culprit", "23", "culprit_collect", "4711")},
    {"gather_never_expected", LIST("culprit", "23", "culprit_collect", "4711")},
    {"reduction_short", LIST("reduction", "culprit_idle", "4711", "23")},
    {"subset_short", LIST("reduction", "culprit_idle", "4711")},
    {"index_never_exists", LIST("culprit_idle", "314", "159")},
    {"never_committed", LIST("314", "tern_commit")},
};

/* Faults take turns on the two transports. */
static void is_refused(void **state) {
    const struct fault *fault = *state;
    const bool odd = (fault - faults) % 2;
    const struct outcome *o =
        ATTEMPT("faults", odd ? 3 : 2, fault->argument, odd ? ON_MPI : nullptr);
    assert_refused(o, "tern: ", fault->words);
    assert_status(o, 1);
}

TEST(a_bad_variable_is_named) {
    const struct outcome *o = RUN(.program = "runtime-faults", .ranks = 2,
                                  .args = LIST("configure"), .env = LIST("TERN_LB=magic"));
    assert_refused(o, "tern: ", LIST("TERN_LB", "magic"));
}

/* That thread can't tell the other ranks, so the launcher ends them. */
TEST(a_call_from_another_thread_is_refused) {
    assert_refused(ATTEMPT("faults", 2, "send_in_thread"), "tern: ", LIST("thread"));
}

TEST(a_lone_rank_explains_itself_too) {
    assert_refused(ATTEMPT("faults", 0, "gather_short"), "tern: ", LIST("culprit_collect", "4711"));
    assert_refused(ATTEMPT("faults", 0, "--tern-speed=11"), "tern: ", LIST("--tern-speed"));
}

TEST(chaos_exposes_a_forgotten_field) {
    PASSES("faults", 0, "forget_a_field");
    const struct outcome *o = ATTEMPT("faults", 0, "forget_a_field", "--tern-chaos=1");
    assert_refused(o, "runtime-faults: ", LIST("a field was lost"));
    assert_complained(o, "_serialise leave out a field?");
}

static const struct outcome *with_shared_memory(const char *size, const char *flag) {
    return RUN(.program = "runtime-faults", .ranks = 2, .shm_size = size,
               .args = LIST("send_64_mib", flag));
}

TEST(too_little_shared_memory_is_named) {
    assert_refused(with_shared_memory("64k", nullptr), "tern: ", LIST("shared memory"));
    assert_passed(with_shared_memory("64k", ON_MPI));
}

/* As in a container with the usual limit. */
TEST(a_payload_may_exceed_shared_memory) {
    assert_passed(with_shared_memory("64m", nullptr));
}

static void assert_crashes(const char *const *args, const char *function) {
    const struct outcome *o = RUN(.program = "runtime-faults", .ranks = 2, .args = args,
                                  .env = LIST("ASAN_OPTIONS=handle_segv=0"));
    assert_refused(o, "tern: ", LIST("rank 1", "culprit[23]", "culprit_act", function));
}

TEST(a_crash_is_traced) {
    assert_crashes(LIST("segfault"), "fall_over");
    assert_crashes(LIST("abort", ON_MPI), "fall_over");
    assert_crashes(LIST("configure", "write_to_configuration"), "act_write_to_configuration");
}

int main(int argc, char **argv) {
    const struct CMUnitTest others[] = {
        cmocka_unit_test(a_bad_variable_is_named),
        cmocka_unit_test(a_call_from_another_thread_is_refused),
        cmocka_unit_test(a_lone_rank_explains_itself_too),
        cmocka_unit_test(chaos_exposes_a_forgotten_field),
        cmocka_unit_test(too_little_shared_memory_is_named),
        cmocka_unit_test(a_payload_may_exceed_shared_memory),
        cmocka_unit_test(a_crash_is_traced),
    };
    struct CMUnitTest tests[LENGTH(faults) + LENGTH(others)];
    for (size_t i = 0; i < LENGTH(faults); i++)
        tests[i] = (struct CMUnitTest){.name = faults[i].argument,
                                       .test_func = is_refused,
                                       .initial_state = (void *)&faults[i]};
    memcpy(tests + LENGTH(faults), others, sizeof others);
    return RUN_TESTS(tests, argc, argv);
}
