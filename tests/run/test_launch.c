/* What tern run refuses, what it passes on, and when it gives up. */
#include "steering.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>

static const char *script(const char *name, const char *body) {
    const char *path = scratch_file(name, text_of("#!/bin/sh\n%s\n", body));
    assert_int_equal(chmod(path, 0700), 0);
    return path;
}

/* Answers --version as the real launcher does. */
static const char *launcher_that(const char *body) {
    return script("mpiexec",
                  text_of("[ \"$1\" = --version ] && exec '" MPIEXEC "' \"$1\"\n%s", body));
}

static void bad_command_lines_are_refused(void **) {
    const char *mark = text_of("%s/mark", scratch_folder());
    const char *hostile = text_of("a;touch %s", mark);
    const struct {
        const char *option, *value, *complaint;
    } cases[] = {
        {"-n", "0", "from 1 to"},
        {"-n", "2x", "'2x'"},
        {"--timeout", "nan", "--timeout"},
        {"--job", "../up", "no job name"},
        {"--job", "..", "no job name"},
        {"--job", hostile, "no job name"},
        {"--job", text_of("%065d", 0), "up to 64"},
        {"--hosts", hostile, "no host name"},
        {"--hosts", "-oProxyCommand=x", "no host name"},
        {"--spares", "$(id)", "no host name"},
        {"--hosts", "localhost,LOCALHOST", "twice"},
        {"--hosts", "localhost:1", "room for 1"},
        {"--hosts", " , ", "empty"},
        {"--launcher", "/bin/true", "not a launcher"},
        {"--tern-lb", "none", "after the program"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(RUN(.program = TERN, .args = LIST("run", "-n", "2", cases[i].option,
                                                         cases[i].value, (BIN_DIR "/run-subject"))),
                       "tern: ", LIST(cases[i].complaint));
    assert_refused(RUN(.program = TERN, .args = LIST("status", hostile)),
                   "tern: ", LIST("no job name"));
    assert_false(path_exists(mark));
    assert_refused(RUN(.program = TERN, .args = LIST("run", "-n", "1", "/bin/true")),
                   "tern: ", LIST("tern_main"));
    assert_refused(RUN(.program = TERN, .args = LIST("run", "-n", "1", "/no/such")),
                   "tern: ", LIST("cannot find", "/no/such"));
}

static void arguments_stay_text(void **) {
    const struct outcome *outcome = subject_ended(
        SUBJECT(.ranks = 3, .options = LIST("--hosts", " LocalHost : 3\r\n"),
                .command = LIST("echo", ":", "it's $(id) `id`", "", "--mca", "\xff\n")),
        0);
    assert_string_equal(outcome->out, "[:]\n[it's $(id) `id`]\n[]\n[--mca]\n[\xff\n]\n");
    assert_string_equal(outcome->err, "started\n");
}

static void users_mpi_settings_win(void **) {
    struct job *job =
        SUBJECT(.options = LIST("--no-standby"), .env = LIST("OMPI_MCA_btl=vader,self"),
                .command = LIST("getenv", "OMPI_MCA_btl"));
    assert_printed(subject_ended(job, 0), "[vader,self]");
}

static void programs_own_errors_are_not_retried(void **) {
    assert_string_equal(subject_ended(SUBJECT(.command = LIST("exit", "42")), 42)->err,
                        "started\n");
    assert_string_equal(subject_ended(SUBJECT(.command = LIST("fail")), 1)->err,
                        "started\nrun-subject: failed on purpose\n");
    assert_string_equal(subject_ended(SUBJECT(.command = LIST("return", "7")), 7)->err,
                        "started\n");
}

static void tern_flags_are_answered_once(void **) {
    assert_refused(subject_ended(SUBJECT(.command = LIST("--tern-nonsense")), 1),
                   "tern: ", LIST("--tern-nonsense"));
    for (const char *const *flag =
             LIST("--tern-restart=/proc/none", "--tern-checkpoint-dir=/proc/none",
                  "--tern-lb-dump=/proc/none");
         *flag; flag++)
        assert_refused(subject_ended(SUBJECT(.command = LIST(*flag)), 1),
                       "tern: ", LIST("/proc/none"));
    const struct outcome *help = subject_ended(SUBJECT(.command = LIST("--tern-help")), 0);
    assert_outcome(help, count_lines_starting(help->out, "Tern's flags") == 1);
}

static const struct outcome *repeat_signal(int number, int tries, const char *complaint) {
    const struct outcome *outcome =
        subject_ended(SUBJECT(.ranks = 1, .command = LIST("raise", text_of("%d", number))), 1);
    assert_outcome(outcome, count_lines_starting(outcome->err, "started") == tries);
    assert_complained(outcome, complaint);
    return outcome;
}

static void repeated_crash_stops_with_its_backtrace(void **) {
    assert_complained(repeat_signal(SIGABRT, 3, "giving up after 3 crashes"), "tern_main");
}

static void repeated_death_stops(void **) {
    repeat_signal(SIGKILL, 10, "giving up after 10 failures");
}

static void failed_launches_stop_and_show_the_log(void **) {
    const char *launcher = launcher_that("echo out of luck >&2; exit 7");
    const struct outcome *outcome =
        subject_ended(SUBJECT(.options = LIST("--launcher", launcher)), 1);
    assert_refused(outcome, "tern: ", LIST("status 7", "3 failed launches"));
    assert_complained(outcome, "out of luck");
}

static void launcher_that_starts_separate_jobs_is_noticed(void **) {
    const char *launcher =
        launcher_that("while [ \"$1\" != /bin/sh ]; do shift; done; exec \"$@\"");
    assert_refused(subject_ended(SUBJECT(.options = LIST("--launcher", launcher)), 1),
                   "tern: ", LIST("separate jobs"));
}

static void unreachable_host_is_refused(void **) {
    struct job *job =
        SUBJECT(.options = LIST("--hosts", "localhost,nowhere.invalid", "--rsh", "/bin/false"));
    assert_refused(subject_ended(job, 1), "tern: ", LIST("cannot use host nowhere.invalid"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(bad_command_lines_are_refused),
        JOB_TEST(arguments_stay_text),
        JOB_TEST(users_mpi_settings_win),
        JOB_TEST(programs_own_errors_are_not_retried),
        JOB_TEST(tern_flags_are_answered_once),
        JOB_TEST(repeated_crash_stops_with_its_backtrace),
        JOB_TEST(repeated_death_stops),
        JOB_TEST(failed_launches_stop_and_show_the_log),
        JOB_TEST(launcher_that_starts_separate_jobs_is_noticed),
        JOB_TEST(unreachable_host_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
