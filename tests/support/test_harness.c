/* The harness does what the other tests rely on. */
#include "support.h"

static void passes_arguments_untouched(void **) {
    for (int ranks = 0; ranks <= 3; ranks += 3) {
        const struct outcome *o =
            RUN(.program = "plain-mpi", .ranks = ranks, .args = LIST("a b; $HOME *"));
        assert_succeeded(o);
        assert_string_equal(printed_value(o, "ranks: "), ranks ? "3" : "1");
        assert_string_equal(printed_value(o, "argument: "), "a b; $HOME *");
    }
}

static void sees_the_status_of_each_rank(void **) {
    const struct outcome *o = RUN(.program = "plain-mpi", .ranks = 3, .args = LIST("last-fails"));
    assert_outcome(o, o->status == 7);
    assert_outcome(o, o->rank_status[0] + o->rank_status[1] + o->rank_status[2] == 7);
}

static void makes_three_hosts(void **) {
    const struct outcome *o = RUN(.program = "plain-mpi", .ranks = 4, .three_hosts = true);
    assert_succeeded(o);
    assert_printed(o, "ranks: 4\nhosts: 3\n");
}

static void limits_shared_memory(void **) {
    const struct outcome *o = RUN(.program = "plain-mpi", .ranks = 2, .shm_size = "64k");
    assert_succeeded(o);
    assert_string_equal(printed_value(o, "shm: "), "65536");
}

#ifdef TERN_SANITIZE
static void finds_leaks_outside_mpi(void **) {
    const struct outcome *o = RUN(.program = "plain-mpi", .ranks = 1, .args = LIST("leak"));
    assert_outcome(o, o->status != 0);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_arguments_untouched),
        cmocka_unit_test(sees_the_status_of_each_rank),
        cmocka_unit_test(makes_three_hosts),
        cmocka_unit_test(limits_shared_memory),
#ifdef TERN_SANITIZE
        cmocka_unit_test(finds_leaks_outside_mpi),
#endif
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
