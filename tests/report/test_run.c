/* The report of a job that runs straight through. */
#include "checks.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEPS = 20, HALOS = 2 * CELLS * STEPS };

TEST(entries_regions_and_traffic_are_counted) {
    const char *path = new_path("report.json");
    assert_succeeded(
        SUBJECT(2, "20", "small", "--tern-lb=none", text_of("--tern-report=%s", path)));
    const json_t *report = load(path);
    assert_string_equal(field_text(report, "state"), "ended");
    assert_near(number(report, "step"), STEPS - 1, 0);
    assert_near(number(report, "entries/cell_relax/calls"), CELLS * STEPS, 0);
    assert_near(number(report, "entries/split/calls"), TASKS, 0);
    assert_near(number(report, "totals/busy_in_tasks"), number(report, "entries/split/seconds"),
                1e-9);
    assert_near(number(report, "entries/cell_exchange/bytes"), HALOS * HALO_BYTES, 0);
    assert_near(number(report, "entries/cell_wake/bytes"), 8 * SMALL_SENDS, 8 * SMALL_SENDS * 0.2);

    const json_t *odd = json_object_get(dig(report, "regions"), ODD_NAME);
    assert_near(number(odd, "bytes"), HALOS * HALO_BYTES, 0);
    assert_near(number(report, "regions/work/calls"), 2 * CELLS * STEPS + HOPS, 0);
    const double least = 1e-6 * WORK_MICROSECONDS * (CELLS * STEPS + HOPS);
    assert_true(number(report, "regions/work/seconds") >= least);
    assert_true(number(report, "regions/work/seconds") <= number(report, "totals/seconds"));

    /* Each rank has two neighbours on the other. The small sends may go either way. */
    const double across = number(report, "traffic/bytes/0/1") + number(report, "traffic/bytes/1/0");
    assert_in_range(across, 4 * STEPS * HALO_BYTES, 4 * STEPS * HALO_BYTES + 10 * SMALL_SENDS);
    assert_near(number(report, "totals/remote_bytes"), across, 0);
    assert_near(number(report, "ranks/0/busy") + number(report, "ranks/1/busy"),
                number(report, "totals/busy"), 1e-6);
    assert_true(number(report, "ranks/1/runtime") > 0);
    assert_non_null(strstr(field_text(dig(report, "ranks/1/heaviest"), "object"), "cell["));
    assert_false(path_exists(text_of("%s.part", path)));
}

TEST(a_new_job_starts_a_new_report_behind_a_link) {
    const char *path = new_path("report.json");
    const char *link = new_path("link.json");
    assert_succeeded(SUBJECT(0, "1", text_of("--tern-report=%s", path)));
    assert_int_equal(symlink(path, link), 0);
    assert_succeeded(SUBJECT(2, "9", "--tern-lb=rotate", "--tern-lb-period=2",
                             text_of("--tern-report=%s", link)));
    const json_t *report = load(path);
    assert_near(number(report, "entries/cell_create/calls"), CELLS, 0);
    const json_t *balance = first_event(report, "balance");
    assert_near(number(balance, "moved"), CELLS, 0);
    assert_true(number(balance, "seconds") > 0 && *field_text(balance, "reason"));
}

TEST(a_failed_job_leaves_its_report) {
    const char *path = new_path("report.json");
    assert_status(SUBJECT(0, "3", "fail", text_of("--tern-report=%s", path)), 1);
    assert_string_equal(field_text(load(path), "state"), "failed");
    assert_near(number(load(path), "entries/cell_relax/calls"), 3 * CELLS, 0);
}

TEST(a_path_that_cannot_be_written_is_refused_before_the_start) {
    const char *pipe = new_path("pipe");
    const char *missing = new_path("none/file");
    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_refused(SUBJECT(2, "1", "fail", text_of("--tern-report=%s", missing)),
                   "tern: ", LIST("--tern-report", missing, "No such file"));
    assert_refused(SUBJECT(0, "1", "fail", text_of("--tern-trace=%s", missing)),
                   "tern: ", LIST("--tern-trace", missing));
    assert_refused(SUBJECT(0, "1", "fail", text_of("--tern-report=%s", pipe)),
                   "tern: ", LIST("not a regular file"));
    const char *folder = scratch_folder();
    assert_refused(
        SUBJECT(0, text_of("--tern-report=%s/a", folder), text_of("--tern-trace=%s/./a", folder)),
        "tern: ", LIST("the same file"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_regions_and_traffic_are_counted),
        cmocka_unit_test(a_new_job_starts_a_new_report_behind_a_link),
        cmocka_unit_test(a_failed_job_leaves_its_report),
        cmocka_unit_test(a_path_that_cannot_be_written_is_refused_before_the_start),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
