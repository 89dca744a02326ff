/* Runs the scenario programs in programs/. */
#ifndef TESTS_DRIVER_H
#define TESTS_DRIVER_H

#include "support.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define TEST(name) static void name(void **)

/* An argument such as 'gather*' chooses tests by name. */
#define RUN_TESTS(tests, argc, argv)                       \
    (cmocka_set_test_filter((argc) > 1 ? (argv)[1] : "*"), \
     cmocka_run_group_tests(tests, nullptr, nullptr))

#define ON_MPI "--tern-transport=mpi"

/* Launches programs/TOPIC.c with these scenarios and flags. */
#define ATTEMPT(topic, rank_count, ...) \
    RUN(.program = "runtime-" topic, .ranks = (rank_count), .args = LIST(__VA_ARGS__))

/* The same, and they must pass. */
#define PASSES(topic, rank_count, ...) assert_passed(ATTEMPT(topic, rank_count, __VA_ARGS__))

#define PASSES_ON_BOTH_TRANSPORTS(topic, rank_count, ...) \
    (PASSES(topic, rank_count, __VA_ARGS__), PASSES(topic, rank_count, ON_MPI, __VA_ARGS__))

static inline void assert_passed(const struct outcome *outcome) {
    assert_succeeded(outcome);
    assert_printed(outcome, "all passed\n");
}

#endif
