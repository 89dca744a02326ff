/* Whole jobs on a mocked host with two packages of one processor each. */
#include "mock.h"
#include "supervised.h"

#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUBJECT(rank_count, ...)                                                      \
    RUN(.program = "power-subject", .ranks = (rank_count), .env = mock_environment(), \
        .args = LIST(__VA_ARGS__))
#define TERN_POWER(...) \
    RUN(.program = "tern", .env = mock_environment(), .args = LIST("power", __VA_ARGS__))

#define CEILING_0 POLICY "0/scaling_max_freq"
#define CEILING_1 POLICY "5/scaling_max_freq"
#define CORE_0 HWMON "1/temp2_input"
#define CORE_1 HWMON "0/temp2_input"
#define LIMIT_0 ZONE "0/constraint_1_power_limit_uw"

static int cpus[2] = {-1, -1};

static const char *line(const char *verb, const char *path, const char *rest) {
    return text_of("%s %s %s", verb, mock_path(path), rest);
}

static void make_host(void) {
    if (cpus[1] < 0)
        skip();
    mock_begin(text_of("package:2 core:1(indexes=4,12) pu:1(indexes=%d,%d)", cpus[0], cpus[1]));
    mock_sensors(0, "coretemp", "platform/coretemp.1", LIST("Package id 1", "Core 12"));
    mock_sensors(1, "coretemp", "platform/coretemp.0", LIST("Package id 0", "Core 4"));
    mock_policy(0, text_of("%d", cpus[0]), "2600000 1800000 1000000");
    mock_policy(5, text_of("%d", cpus[1]), nullptr);
    mock_zone("0", "package-0", true);
    mock_zone("1", "psys", true);
    mock_zone("2", "package-1", false);
    /* Nothing may run on the real /sys. */
    assert_succeeded(
        RUN(.program = "/bin/cat", .args = LIST(MOCK_MARK), .env = mock_environment()));
}

static void assert_restored(void) {
    assert_near(mock_number(CEILING_0), 2600000, 0);
    assert_near(mock_number(CEILING_1), 2600000, 0);
    assert_near(mock_number(LIMIT_0), 100e6, 0);
    assert_near(mock_number(ZONE "0/enabled"), 0, 0);
    assert_printed(TERN_POWER("--restore"), "nothing to restore");
}

TEST(the_frequency_follows_each_chips_own_sensor) {
    make_host();
    const struct outcome *o = SUBJECT(
        2, "--tern-max-temp=70", line("write", CORE_1, "80000"),
        line("file", CEILING_1, "= 1000000"), line("file", CEILING_0, "= 2600000"),
        "objects 1 < 15", line("write", CORE_1, "40000"), line("file", CEILING_1, "= 2600000"),
        line("write", CORE_0, "broken"), line("file", CEILING_0, "= 1000000"));
    assert_succeeded(o);
    assert_complained(o, "2 of 2 chips by cpufreq");
    assert_restored();
}

TEST(a_shared_policy_has_one_writer_and_slows_both_ranks) {
    make_host();
    mock_write(POLICY "0/affected_cpus", "%d %d", cpus[0], cpus[1]);
    mock_write(POLICY "5/affected_cpus", "%s", "");
    const struct outcome *o = SUBJECT(2, "--tern-max-temp=70", "--tern-lb=spy",
                                      "--tern-lb-period=2", line("write", CORE_1, "80000"),
                                      line("file", CEILING_0, "= 1000000"), "capacity 1 < 0.1");
    assert_succeeded(o);
    assert_complained(o, "1 of 1 chips by cpufreq");
    assert_restored();
}

TEST(a_cap_follows_a_counter_that_wraps) {
    make_host();
    mock_zone("2", "package-1", true);
    const struct outcome *o =
        SUBJECT(0, "--tern-power-cap=60", line("draw", ZONE "0/energy_uj", "200"),
                line("file", LIMIT_0, "= 30000000"), line("file", CEILING_0, "= 1000000"),
                line("draw", ZONE "0/energy_uj", "2"), line("file", CEILING_0, "= 2600000"));
    assert_succeeded(o);
    assert_restored();
}

TEST(settings_come_back_however_a_job_ends) {
    make_host();
    mock_write(CORE_0, "80000");
    const char *const *endings = LIST("exit 3", text_of("signal %d", SIGTERM),
                                      text_of("signal %d", SIGXCPU), text_of("signal %d", SIGABRT));
    for (; *endings; endings++) {
        const struct outcome *o =
            SUBJECT(0, "--tern-max-temp=70", line("file", CEILING_0, "= 1000000"), *endings);
        assert_outcome(o, o->status != 0);
        assert_restored();
    }
    assert_status(SUBJECT(0, "--tern-max-temp=70", "signal 9"), 128 + SIGKILL);
    assert_near(mock_number(CEILING_0), 1000000, 0);
    assert_printed(TERN_POWER("--restore"), "restored " CEILING_0 " to 2600000");
    assert_restored();
}

TEST(root_restores_for_a_user_only_what_that_user_could) {
    enum { USER = 65534 };
    make_host();
    const char *journal = mock_path("/tern-power-65534");
    const char *entry =
        "/tern-power-65534/+sys+devices+system+cpu+cpufreq+policy0+scaling_max_freq";
    mock_write(entry, "3000000");
    if (geteuid() || chmod(mock_path(""), 0755) || chmod(journal, 0700) ||
        chown(mock_path(entry), USER, USER) || chown(journal, USER, USER))
        skip();
    const struct outcome *o = TERN_POWER("--restore");
    assert_status(o, 1);
    assert_printed(o, "cannot restore " CEILING_0);
    assert_near(mock_number(CEILING_0), 2600000, 0);
    assert_int_equal(chown(mock_path(CEILING_0), USER, USER), 0);
    assert_succeeded(TERN_POWER("--restore"));
    assert_near(mock_number(CEILING_0), 3000000, 0);
}

TEST(tern_run_restores_for_killed_ranks) {
    make_host();
    mock_write(CORE_1, "70000");
    struct job *job =
        START(.ranks = 2, .env = mock_environment(),
              .command = LIST("power-subject", "--tern-max-temp=70", "objects 0 < 0"));
    job_await_ready(job);
    AWAIT(job, mock_number(CEILING_1) == 1000000);
    job_signal(job, "ranks", 1, SIGKILL);
    job_await(job, "recoveries", 1);
    mock_write(CORE_1, "40000");
    AWAIT(job, mock_number(CEILING_1) == 2600000);
    mock_write(CORE_1, "75000");
    AWAIT(job, mock_number(CEILING_1) == 1000000);
    job_signal(job, "ranks", 1, SIGSTOP);
    assert_succeeded(job_command(job, "stop", LIST("--discard")));
    (void)job_finish(job);
    assert_restored();
}

TEST(with_read_only_files_ranks_sleep_instead) {
    make_host();
    assert_int_equal(chmod(mock_path(CEILING_0), 0444), 0);
    mock_write(CORE_0, "70000");
    const struct outcome *o = SUBJECT(0, "--tern-max-temp=70", "busy 0 > 0.05");
    assert_complained(o, "by sleeping: cannot write " CEILING_0 " (Permission denied)");
    assert_outcome(o, strtod(printed_value(o, "speed: "), nullptr) < 0.5);
    assert_refused(SUBJECT(2, "--tern-energy=min-edp"),
                   "tern: ", LIST("--tern-energy needs to set the frequency", "run as root"));
    assert_printed(TERN_POWER("--json"), "\"control\": \"sleeping\"");
    assert_restored();
}

TEST(a_limit_without_its_sensor_stops_the_job) {
    mock_begin("package:1 core:1024 pu:1");
    assert_refused(SUBJECT(0, "--tern-max-temp=70"), "tern: ", LIST("no sensor", "coretemp"));
    assert_refused(SUBJECT(0, "--tern-power-cap=70"), "tern: ", LIST("no RAPL", "intel_rapl_msr"));
}

TEST(measuring_changes_nothing) {
    make_host();
    mock_write(CORE_0, "99000");
    const char *log = scratch_folder();
    assert_succeeded(SUBJECT(0, text_of("--tern-power-log=%s", log), "busy 0 > 0.01"));
    assert_non_null(strstr(read_text(text_of("%s/chip-0.csv", log)), ",99,2500000000,"));
    assert_false(path_exists(mock_path(text_of("/tern-power-%u", geteuid()))));
}

TEST(tern_power_describes_the_host) {
    make_host();
    mock_write(CORE_1, "61000");
    assert_printed(RUN(.program = "tern", .env = mock_environment(), .args = LIST("power")),
                   "no: intel-rapl:2 only measures");
    json_t *json = json_loads(TERN_POWER("--json")->out, 0, nullptr);
    const char *host = json_string_value(json_object_get(json, "host"));
    json_int_t timestamp;
    double node, cpu, memory;
    int reads, limits;
    assert_int_equal(json_unpack(json, "{s{s{sb} s{sb}} s{s{sI sf s{sf sf}}}}", "abilities",
                                 "read_energy", "available", &reads, "limit_power", "available",
                                 &limits, "power", host, "timestamp", &timestamp,
                                 "power_node_watts", &node, "socket_1", "power_cpu_watts", &cpu,
                                 "power_mem_watts", &memory),
                     0);
    assert_true(reads && !limits && timestamp > 0 && node == 0 && cpu == 0 && memory == -1);
    assert_int_equal(json_array_size(json_object_get(json, "sensors")), 2);
    json_decref(json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_frequency_follows_each_chips_own_sensor),
        cmocka_unit_test(a_shared_policy_has_one_writer_and_slows_both_ranks),
        cmocka_unit_test(a_cap_follows_a_counter_that_wraps),
        cmocka_unit_test(settings_come_back_however_a_job_ends),
        cmocka_unit_test(root_restores_for_a_user_only_what_that_user_could),
        JOB_TEST(tern_run_restores_for_killed_ranks),
        cmocka_unit_test(with_read_only_files_ranks_sleep_instead),
        cmocka_unit_test(a_limit_without_its_sensor_stops_the_job),
        cmocka_unit_test(measuring_changes_nothing),
        cmocka_unit_test(tern_power_describes_the_host),
    };
    cpu_set_t given = {}, two = {};
    (void)sched_getaffinity(0, sizeof given, &given);
    for (size_t cpu = 0; cpu < CPU_SETSIZE && cpus[1] < 0; cpu++)
        if (CPU_ISSET(cpu, &given)) {
            cpus[CPU_COUNT(&two)] = (int)cpu;
            CPU_SET(cpu, &two);
        }
    /* The programs that root starts then keep to a file's mode too. */
    (void)prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
    return sched_setaffinity(0, sizeof two, &two) ||
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
