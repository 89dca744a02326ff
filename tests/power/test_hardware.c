/* The real libsensors, cpufreq and RAPL code on mocked hosts, in this process. */
#include "power/hardware.h"
#include "power/platform.h"

#include "mock.h"

#include <linux/capability.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Package 0 has CPUs 0 to 3 and package 1 has 4 to 7. A core has two, and core ids repeat. */
#define TWO_PACKAGES "package:2 core:2(indexes=0,8,0,8) pu:2"
#define CEILING "/scaling_max_freq"
#define LIMIT "/constraint_1_power_limit_uw"

static const struct platform *const platform = &linux_platform;
static const struct demands ALL = {.temperature = true, .cap = true};

static struct problem problem;
static struct chip chip;

static const cpu_set_t *cpus(unsigned bits) {
    static cpu_set_t set;
    CPU_ZERO(&set);
    for (size_t cpu = 0; cpu < 8; cpu++)
        if (bits >> cpu & 1)
            CPU_SET(cpu, &set);
    return &set;
}

static int make_host(void **) {
    mock_begin(TWO_PACKAGES);
    mock_sensors(0, "nvme", nullptr, LIST("Composite"));
    mock_sensors(1, "coretemp", "platform/coretemp.1", LIST("Package id 1", "Core 8", "Core 0"));
    mock_sensors(2, "coretemp", "platform/coretemp.0", LIST("Package id 0", "Core 0"));
    mock_policy(0, "0 1", "2601000 2600000 1800000 1000000 ");
    mock_write(POLICY "0" CEILING, "2601000");
    mock_policy(2, "2 3", nullptr);
    mock_policy(10, "4 5 6 7", nullptr);
    mock_policy(11, "", nullptr);
    mock_zone("0", "package-0", true);
    mock_zone("0:0", "core", false);
    mock_zone("0:1", "dram", false);
    mock_zone("1", "psys", true);
    mock_zone("2", "package-1", true);
    mock_write("/sys/class/powercap/intel-rapl-mmio:0/name", "package-0");
    return 0;
}

static int end_host(void **) {
    platform->release();
    platform->close();
    return 0;
}

static void open_host(void) {
    assert_true(platform->open(&(struct power_options){}, 0, &problem));
}

static void take(struct demands demands, unsigned bits) {
    platform->release();
    assert_true(platform->check(demands, cpus(bits), &problem));
    assert_true(platform->take(demands, cpus(bits), &chip, &problem));
}

static double celsius_of(unsigned bits) {
    platform->release();
    assert_true(platform->take((struct demands){}, cpus(bits), &chip, &problem));
    return platform->measure(1, 1).celsius;
}

static void assert_says(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

TEST(coretemp_is_matched_by_package_and_core_id) {
    mock_write(HWMON "0/temp1_input", "99000");
    mock_write(HWMON "1/temp1_input", "90000");
    mock_write(HWMON "1/temp2_input", "64000");
    mock_write(HWMON "1/temp3_input", "63000");
    mock_write(HWMON "2/temp1_input", "62000");
    mock_write(HWMON "2/temp2_input", "61000");
    open_host();
    assert_near(celsius_of(0x02), 61, 0);
    assert_near(celsius_of(0x04), 62, 0);
    assert_near(celsius_of(0x10), 63, 0);
    assert_near(celsius_of(0xff), 64, 0);
    for (const char *const *bad = LIST("", "0", "255000"); *bad; bad++) {
        mock_write(HWMON "1/temp3_input", "%s", *bad);
        assert_true(isnan(celsius_of(0xff)));
    }
    assert_false(platform->check(ALL, cpus(0x10), &problem));
    assert_says(problem.text, "coretemp-isa-0001 Core 0");
}

TEST(k10temp_goes_by_address_and_prefers_the_dies) {
    mock_begin(TWO_PACKAGES);
    mock_sensors(0, "k10temp", "pci/0000:00:19.3", LIST("Tctl"));
    mock_sensors(1, "k10temp", "pci/0000:00:18.3", LIST("Tctl", "Tccd1", "Tccd2"));
    mock_write(HWMON "0/temp1_input", "71500");
    mock_write(HWMON "1/temp1_input", "88000");
    mock_write(HWMON "1/temp3_input", "61250");
    open_host();
    assert_near(celsius_of(0x01), 61.25, 0);
    assert_near(celsius_of(0x80), 71.5, 0);
}

TEST(a_generic_zone_counts_only_if_it_may_be_the_processors) {
    mock_begin(TWO_PACKAGES);
    mock_sensors(0, "nvme", nullptr, LIST(""));
    open_host();
    assert_false(platform->check(ALL, cpus(1), &problem));
    assert_says(problem.text, "finds no sensor");
    platform->close();
    mock_sensors(1, "acpitz", nullptr, LIST(""));
    mock_sensors(2, "cpu_thermal", nullptr, LIST(""));
    mock_write(HWMON "2/temp1_input", "35000");
    open_host();
    assert_near(celsius_of(0x20), 35, 0);
}

TEST(ranks_that_share_anything_are_one_chip) {
    open_host();
    cpu_set_t ranks[6];
    const unsigned bits[] = {0x40, 0x01, 0x04, 0x02, 0x10, 0x04};
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        ranks[i] = *cpus(bits[i]);
    int first[6];
    platform->group((struct demands){.temperature = true}, ranks, 6, first);
    assert_memory_equal(first, ((int[]){0, 1, 2, 1, 0, 2}), sizeof first);
    platform->group(ALL, ranks, 6, first);
    assert_memory_equal(first, ((int[]){0, 1, 1, 1, 0, 1}), sizeof first);
}

TEST(states_come_from_the_table_or_the_range_and_stay_within_what_was_found) {
    mock_write(POLICY "2/scaling_min_freq", "1500000");
    open_host();
    take(ALL, 0x03);
    assert_int_equal(chip.ladder.count, 3);
    assert_true(platform->apply((struct setting){1, 1}, INFINITY));
    assert_near(mock_number(POLICY "0" CEILING), 1800000, 0);
    assert_near(mock_number(POLICY "2" CEILING), 2600000, 0);
    take(ALL, 0x0c);
    assert_near(mock_number(POLICY "0" CEILING), 2601000, 0);
    assert_int_equal(chip.ladder.count, 12);
    assert_true(platform->apply((struct setting){0, 1}, INFINITY));
    assert_near(mock_number(POLICY "2" CEILING), 1500000, 0);
    assert_true(platform->apply((struct setting){11, 1}, INFINITY));
    assert_near(mock_number(POLICY "2" CEILING), 2600000, 0);
}

TEST(nothing_is_set_for_processors_of_others) {
    open_host();
    take(ALL, 0x70);
    assert_int_equal(chip.ladder.count, 1);
    assert_says(chip.why_sleeping.text, "policy10 acts on CPUs 4-7");
    assert_true(platform->apply((struct setting){0, 0.5}, 10));
    assert_near(mock_number(POLICY "10" CEILING), 2600000, 0);
    assert_near(mock_number(ZONE "2" LIMIT), 100e6, 0);
    assert_false(platform->take((struct demands){.frequency = true}, cpus(0x70), &chip, &problem));
}

TEST(a_whole_package_is_limited_but_never_above_what_was_found) {
    open_host();
    take(ALL, 0xf0);
    assert_true(platform->apply((struct setting){0, 1}, 59.5));
    assert_near(mock_number(ZONE "2" LIMIT), 60e6, 0);
    assert_near(mock_number(ZONE "2/enabled"), 1, 0);
    assert_near(mock_number(ZONE "2/constraint_0_power_limit_uw"), 150e6, 0);
    assert_near(mock_number(ZONE "1" LIMIT), 100e6, 0);
    assert_true(platform->apply((struct setting){0, 1}, 500));
    assert_near(mock_number(ZONE "2" LIMIT), 100e6, 0);
    platform->release();
    assert_near(mock_number(ZONE "2/enabled"), 0, 0);
}

TEST(energy_is_package_and_memory_across_a_wrap) {
    mock_write(ZONE "0:1/max_energy_range_uj", "499500000");
    open_host();
    take(ALL, 0x03);
    for (const char *const *zone = LIST("0", "0:0", "0:1", "1", "2"); *zone; zone++)
        mock_write(text_of(ZONE "%s/energy_uj", *zone), "3000000");
    assert_near(platform->measure(1, 1).joules, (4 + 3.5) / 2, 1e-9);
    mock_write(ZONE "0/energy_uj", "5000000");
    mock_write(ZONE "0:1/energy_uj", "%s", "");
    assert_true(isnan(platform->measure(1, 1).joules));
    mock_write(ZONE "0:1/energy_uj", "4000000");
    assert_near(platform->measure(1, 1).joules, (2 + 1) / 2.0, 1e-9);
}

/* Without these, root too has to keep to a file's mode. */
static void use_privileges(bool on) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct data[2];
    assert_int_equal(syscall(SYS_capget, &header, data), 0);
    data[0].effective = on ? data[0].permitted : 0;
    assert_int_equal(syscall(SYS_capset, &header, data), 0);
}

TEST(closed_files_are_named_with_the_remedy) {
    assert_int_equal(chmod(mock_path(POLICY "0" CEILING), 0444), 0);
    assert_int_equal(chmod(mock_path(ZONE "0/energy_uj"), 0), 0);
    open_host();
    use_privileges(false);
    const bool caps = platform->check(ALL, cpus(0x03), &problem);
    take((struct demands){.temperature = true}, 0x03);
    use_privileges(true);
    assert_false(caps);
    assert_says(problem.text, "intel-rapl:0/energy_uj (Permission denied); run as root");
    assert_says(chip.why_sleeping.text, "cannot write " POLICY "0" CEILING);
}

TEST(a_locked_limit_leaves_nothing_to_restore) {
    open_host();
    take(ALL, 0xf0);
    assert_int_equal(chmod(mock_path(ZONE "2" LIMIT), 0444), 0);
    use_privileges(false);
    const bool applied = platform->apply((struct setting){0, 1}, 20);
    platform->release();
    const struct restored left = journal_restore_dead(nullptr);
    use_privileges(true);
    assert_true(applied);
    assert_int_equal(left.failed + left.restored, 0);
}

/* Returns once the child has throttled and stopped. */
static pid_t start_throttler(void) {
    const pid_t child = fork();
    if (!child) {
        if (platform->take(ALL, cpus(0xf0), &chip, &problem) &&
            platform->apply((struct setting){0, 1}, 20))
            raise(SIGSTOP);
        _exit(1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, WUNTRACED), child);
    assert_true(WIFSTOPPED(status));
    return child;
}

static void kill_throttler(pid_t child) {
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(waitpid(child, nullptr, 0), child);
    assert_near(mock_number(POLICY "10" CEILING), 1000000, 0);
}

TEST(the_journal_restores_for_the_dead_only) {
    open_host();
    const pid_t child = start_throttler();
    const struct restored early = journal_restore_dead(nullptr);
    kill_throttler(child);
    assert_int_equal(early.in_use, 3);
    assert_int_equal(journal_restore_dead(nullptr).restored, 3);
    assert_near(mock_number(POLICY "10" CEILING), 2600000, 0);
    assert_near(mock_number(ZONE "2" LIMIT), 100e6, 0);
    assert_int_equal(journal_restore_dead(nullptr).restored, 0);
}

TEST(a_predecessors_throttle_is_not_taken_for_the_original) {
    open_host();
    kill_throttler(start_throttler());
    take(ALL, 0xf0);
    assert_near(ladder_top_hertz(&chip.ladder), 2.6e9, 0);
    platform->release();
    assert_near(mock_number(POLICY "10" CEILING), 2600000, 0);
    assert_near(mock_number(ZONE "2" LIMIT), 100e6, 0);
}

#define ON_HOST(test) cmocka_unit_test_setup_teardown(test, make_host, end_host)

TEST(the_tests_pass_under_umockdev) {
    mock_begin(TWO_PACKAGES);
    const struct outcome *o =
        RUN(.program = "test-power-hardware", .args = LIST("mocked"), .env = mock_environment());
    assert_succeeded(o);
    fputs(o->out, stdout);
}

int main(int argc, char **) {
    const struct CMUnitTest launch[] = {cmocka_unit_test(the_tests_pass_under_umockdev)};
    const struct CMUnitTest mocked[] = {
        ON_HOST(coretemp_is_matched_by_package_and_core_id),
        ON_HOST(k10temp_goes_by_address_and_prefers_the_dies),
        ON_HOST(a_generic_zone_counts_only_if_it_may_be_the_processors),
        ON_HOST(ranks_that_share_anything_are_one_chip),
        ON_HOST(states_come_from_the_table_or_the_range_and_stay_within_what_was_found),
        ON_HOST(nothing_is_set_for_processors_of_others),
        ON_HOST(a_whole_package_is_limited_but_never_above_what_was_found),
        ON_HOST(energy_is_package_and_memory_across_a_wrap),
        ON_HOST(closed_files_are_named_with_the_remedy),
        ON_HOST(a_locked_limit_leaves_nothing_to_restore),
        ON_HOST(the_journal_restores_for_the_dead_only),
        ON_HOST(a_predecessors_throttle_is_not_taken_for_the_original),
    };
    if (argc == 1)
        return cmocka_run_group_tests(launch, nullptr, nullptr);
    return access(MOCK_MARK, F_OK) || cmocka_run_group_tests(mocked, nullptr, nullptr);
}
