/* Launching, flags, binding and ending. */
#include "driver.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

TEST(idle_ranks_use_next_to_no_cpu) {
    PASSES_ON_BOTH_TRANSPORTS("process", 2, "idle_ranks_sleep");
}

TEST(a_slow_handler_is_not_called_stuck) {
    PASSES("process", 3, "others_wait_for_a_slow_handler");
}

/* Fills `cpus` with the highest that this test may use, in rising order. */
static void choose_cpus(size_t *cpus, size_t count) {
    cpu_set_t allowed;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    for (size_t cpu = CPU_SETSIZE; count > 0 && cpu-- > 0;)
        if (CPU_ISSET(cpu, &allowed))
            cpus[--count] = cpu;
    if (count > 0) {
        print_message("Skipped, because there are too few CPUs.\n");
        skip();
    }
}

static const struct outcome *run_on(const size_t *cpus, size_t count, int ranks, const char *flag) {
    cpu_set_t before, given;
    CPU_ZERO(&given);
    for (size_t i = 0; i < count; i++)
        CPU_SET(cpus[i], &given);
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_int_equal(sched_setaffinity(0, sizeof given, &given), 0);
    const struct outcome *outcome = ATTEMPT("process", ranks, "print_cpus", flag);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    assert_passed(outcome);
    return outcome;
}

static int ranks_on(const struct outcome *outcome, int count, size_t first) {
    return count_lines_starting(outcome->out, text_of("cpus: %d from %zu\n", count, first));
}

TEST(ranks_bind_to_a_cpu_each) {
    size_t cpus[2] = {};
    choose_cpus(cpus, 2);
    const struct outcome *o = run_on(cpus, 2, 2, nullptr);
    assert_outcome(o, ranks_on(o, 1, cpus[0]) == 1 && ranks_on(o, 1, cpus[1]) == 1);
}

TEST(ranks_stay_inside_the_cpus_they_were_given) {
    size_t cpu = 0;
    choose_cpus(&cpu, 1);
    for (int ranks = 1; ranks <= 2; ranks++) {
        const struct outcome *o = run_on(&cpu, 1, ranks, nullptr);
        assert_outcome(o, ranks_on(o, 1, cpu) == ranks);
    }
}

TEST(ranks_do_not_bind_when_oversubscribed_or_told_not_to) {
    size_t cpus[2] = {};
    choose_cpus(cpus, 2);
    const struct outcome *o = run_on(cpus, 2, 3, nullptr);
    assert_outcome(o, ranks_on(o, 2, cpus[0]) == 3);
    o = run_on(cpus, 2, 2, "--tern-bind=none");
    assert_outcome(o, ranks_on(o, 2, cpus[0]) == 2);
}

TEST(every_rank_gets_the_exit_status) {
    assert_status(ATTEMPT("process", 3, "exit_with_7_amid_work"), 7);
    assert_status(ATTEMPT("process", 3, "exit_with_7_amid_work", ON_MPI), 7);
    assert_status(ATTEMPT("process", 2, "exit_with_0_from_start"), 0);
    const struct outcome *o = ATTEMPT("process", 3, "exit_with_10_plus_each_rank");
    assert_outcome(o, o->status >= 10 && o->status <= 12);
    assert_status(o, o->status);
}

static void assert_gave_up(const struct outcome *outcome) {
    assert_refused(outcome, "runtime-process: ", LIST("giving up after 3 tries"));
    assert_status(outcome, 1);
}

TEST(a_failure_is_told_once) {
    assert_gave_up(ATTEMPT("process", 0, "fail_on_every_rank"));
    assert_gave_up(ATTEMPT("process", 4, "fail_on_every_rank"));
    assert_gave_up(ATTEMPT("process", 4, "fail_on_every_rank", ON_MPI));
    assert_gave_up(ATTEMPT("process", 3, "fail_on_the_last_rank"));
}

TEST(a_failure_is_told_once_across_hosts) {
    assert_gave_up(RUN(.program = "runtime-process", .ranks = 4, .three_hosts = true,
                       .args = LIST("fail_on_every_rank")));
}

TEST(help_is_printed_once) {
    const struct outcome *o = ATTEMPT("process", 3, "--tern-help", "fail_on_every_rank");
    assert_succeeded(o);
    const char *flag = strstr(o->out, "--tern-chaos=");
    assert_outcome(o, flag && !strstr(flag + 1, "--tern-chaos="));
    assert_printed(o, "--tern-lb-period=");
}

TEST(variables_act_as_flags_and_flags_win) {
    const char *scenario = "a_programs_own_strategy_places_objects";
    assert_passed(RUN(.program = "runtime-object", .ranks = 2,
                      .env = LIST("TERN_LB=to_last_rank", "TERN_LB_PERIOD=1000000000"),
                      .args = LIST(scenario, "--tern-lb-period=2")));
}

static bool is_hydra(const char *launcher) {
    return strstr(RUN(.program = launcher, .args = LIST("--version"))->out, "HYDRA");
}

TEST(the_other_mpis_launcher_is_noticed) {
    const char *other = is_hydra(MPIEXEC) ? "/usr/bin/mpiexec.openmpi" : "/usr/bin/mpiexec.mpich";
    if (access(other, X_OK) != 0) {
        print_message("Skipped, because there is no %s.\n", other);
        skip();
    }
    const struct outcome *o = RUN(.program = "runtime-process", .ranks = 2, .launcher = other,
                                  .args = LIST("print_cpus"));
    if (strstr(o->err, "unsupported PMI version")) /* MPICH 5 notices by itself, in MPI_Init */
        assert_outcome(o, o->status != 0);
    else
        assert_refused(o, "tern: ", LIST("MPI"));
}

TEST(an_mpi_program_runs_tern_on_part_of_its_ranks) {
    static const char *const flags[] = {nullptr, ON_MPI, "--tern-chaos=4"};
    for (size_t i = 0; i < LENGTH(flags); i++) {
        const struct outcome *o = ATTEMPT("embedded", 5, flags[i]);
        assert_succeeded(o);
        assert_printed(o, "half 0: 180\n");
        assert_printed(o, "half 1: 198\n");
    }
}

/* With this many ranks, some hear from rank 0 only through others. */
TEST(a_second_run_configures_every_rank_before_objects_move) {
    const struct outcome *o = ATTEMPT("embedded", 7, "whole");
    assert_succeeded(o);
    assert_printed(o, "half 0: 180\n");
}

TEST(a_failure_between_runs_ends_every_rank) {
    const char *const *modes = LIST("fail-when-open", "fail-when-closing");
    for (const char *const *mode = modes; *mode; mode++) {
        const struct outcome *o = ATTEMPT("embedded", 3, *mode);
        assert_refused(o, "runtime-embedded: ", LIST(*mode));
        assert_status(o, 1);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_ranks_use_next_to_no_cpu),
        cmocka_unit_test(a_slow_handler_is_not_called_stuck),
        cmocka_unit_test(ranks_bind_to_a_cpu_each),
        cmocka_unit_test(ranks_stay_inside_the_cpus_they_were_given),
        cmocka_unit_test(ranks_do_not_bind_when_oversubscribed_or_told_not_to),
        cmocka_unit_test(every_rank_gets_the_exit_status),
        cmocka_unit_test(a_failure_is_told_once),
        cmocka_unit_test(a_failure_is_told_once_across_hosts),
        cmocka_unit_test(help_is_printed_once),
        cmocka_unit_test(variables_act_as_flags_and_flags_win),
        cmocka_unit_test(the_other_mpis_launcher_is_noticed),
        cmocka_unit_test(an_mpi_program_runs_tern_on_part_of_its_ranks),
        cmocka_unit_test(a_second_run_configures_every_rank_before_objects_move),
        cmocka_unit_test(a_failure_between_runs_ends_every_rank),
    };
    return RUN_TESTS(tests, argc, argv);
}
