/* Knobs in running jobs. tuning-ring fails if two readings for one step ever differ. */
#include "events.h"
#include "tests/checkpoint/harvest.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOR_EVER "1000000000"
#define EAGER "--tern-tune-budget=100", "--tern-tune-log"
#define RING(...) .program = "tuning-ring", .args = LIST(scratch_folder(), __VA_ARGS__)

static const char *folder; /* that steers the job */

static void order(const char *name) {
    assert_int_equal(mkdir(text_of("%s/%s", folder, name), 0700), 0);
}

/* A new folder with this order in it, or with none. */
static const char *steering(const char *name) {
    folder = scratch_folder();
    if (name)
        order(name);
    return folder;
}

static long long number_in(const struct outcome *outcome, const char *prefix) {
    assert_succeeded(outcome);
    return strtoll(printed_value(outcome, prefix), nullptr, 10);
}

static const struct outcome *finish(struct job *job) {
    order("end");
    const struct outcome *outcome = job_finish(job);
    assert_succeeded(outcome);
    return outcome;
}

static bool tried_after(const char *log, const char *cause) {
    const char *search = strstr(log, cause);
    return search && strstr(search, "tried dial=");
}

/* Runs `tern VERB NAME WORD`, and waits for a trial of the search that this starts. */
static void assert_starts_search(const struct job *job, const char *verb, const char *word,
                                 const char *cause) {
    const size_t old = strlen(read_text(job->err));
    assert_succeeded(job_command(job, verb, LIST(word)));
    AWAIT(job, tried_after(read_text(job->err) + old, cause));
}

static void values_agree_while_trials_run_and_objects_move(void **) {
    const struct outcome *o =
        RUN(RING("6", "late", EAGER, "--tern-lb=rotate", "--tern-lb-period=7"), .ranks = 3);
    assert_true(number_in(o, "changes: ") >= 6);
    assert_complained(o, "tried dial=");
}

static void values_agree_under_chaos_past_the_history_that_is_kept(void **) {
    assert_true(number_in(RUN(RING("600", "--tern-chaos=1")), "changes: ") >= 600);
    assert_true(
        number_in(RUN(RING("40", "late", "--tern-chaos=2", "--tern-transport=mpi"), .ranks = 3),
                  "changes: ") >= 40);
}

/* The last steps alone would make more changes than there is room for. */
static void a_late_object_stops_the_changes_rather_than_lose_its_values(void **) {
    assert_in_range(number_in(RUN(RING("248", "late", "--tern-chaos=3")), "changes: "), 248, 252);
}

static void values_agree_across_recoveries(void **) {
    struct job *job =
        START(.ranks = 2, .command = LIST("tuning-ring", steering(nullptr), FOR_EVER,
                                          "--tern-chaos=4", "--tern-checkpoint=0.02"));
    for (size_t kills = 0; kills < 2; kills++) {
        job_await_ready(job);
        job_await(job, "checkpoints", job_number(job, "checkpoints") + 2);
        job_signal(job, "ranks", kills, SIGKILL);
        job_await(job, "recoveries", (long long)kills + 1);
    }
    assert_true(number_in(finish(job), "changes: ") > 0);
}

static void a_mask_and_a_resize_start_a_search(void **) {
    struct job *job =
        START(.ranks = 3, .command = LIST("tuning-ring", steering(nullptr), FOR_EVER, EAGER));
    job_await_text(job, "tried dial=");
    assert_starts_search(job, "mask", "011", "the active ranks have changed");
    assert_starts_search(job, "mask", "110", "the active ranks have changed");
    assert_starts_search(job, "resize", "1", "the job has been resized");
    assert_true(number_in(finish(job), "changes: ") >= 8);
}

static void values_agree_across_masks_and_resizes(void **) {
    struct job *job = START(.ranks = 3, .command = LIST("tuning-ring", steering(nullptr), FOR_EVER,
                                                        "--tern-chaos=6"));
    const char *const changes[][2] = {
        {"mask", "011"}, {"mask", "100"}, {"mask", "111"}, {"resize", "2"}};
    job_await(job, "step", 1);
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        assert_succeeded(job_command(job, changes[i][0], LIST(changes[i][1])));
        job_await(job, "step", job_number(job, "step") + 50);
    }
    assert_true(number_in(finish(job), "changes: ") > 0);
}

static const char *stop_to_disk(struct job *job) {
    const char *directory = text_of("%s/saved", folder);
    assert_succeeded(job_command(job, "stop", nullptr));
    (void)job_finish(job);
    return text_of("--tern-restart=%s", directory);
}

static void a_better_value_is_found_and_survives_a_restart(void **) {
    steering("gear");
    struct job *job =
        START(.ranks = 1,
              .command = LIST("tuning-ring", folder, FOR_EVER, "--tern-knob=dial=5", EAGER,
                              text_of("--tern-checkpoint-dir=%s/saved", folder)));
    job_await(job, "step", 1);
    assert_true(await_settled(job) >= 8);
    const char *saved = stop_to_disk(job);

    const struct outcome *o = RUN(.program = "tuning-ring", .ranks = 2,
                                  .args = LIST(steering("end"), saved, "--tern-tune=off"));
    assert_true(number_in(o, "gear: ") >= 8);
    assert_int_equal(number_in(o, "dial: "), 5);
    o = RUN(.program = "tuning-ring", .args = LIST(folder, saved, "--tern-knob=gear=2,dial=5"));
    assert_int_equal(number_in(o, "gear: "), 2);

    job = START(.ranks = 2, .command = LIST("tuning-ring", steering(nullptr), saved,
                                            "--tern-knob=dial=5", EAGER));
    job_await_text(job, "since the number of ranks has changed");
    finish(job);
}

static void a_lasting_change_starts_a_search(void **) {
    struct job *job = START(.ranks = 1, .command = LIST("tuning-ring", steering("slow"), FOR_EVER,
                                                        "--tern-knob=dial=5", EAGER));
    job_await_text(job, "settled gear=");
    assert_int_equal(rmdir(text_of("%s/slow", folder)), 0);
    job_await_text(job, "since steps have become quicker");
    finish(job);
}

static void energy_is_searched_and_a_new_cap_starts_a_search(void **) {
    struct job *job = START(.ranks = 2, .command = LIST("tuning-ring", steering("gear"), FOR_EVER,
                                                        "--tern-knob=dial=5", "--tern-tune=energy",
                                                        "--tern-platform=sim", EAGER));
    job_await_text(job, "improved gear=");
    job_await_text(job, "less energy");
    assert_succeeded(job_command(job, "power", LIST("--cap", "500")));
    job_await_text(job, "since the power cap has changed");
    finish(job);
}

static void energy_is_refused_on_a_machine_without_a_meter(void **) {
    if (paths_matching("/sys/class/powercap/*/energy_uj").count ||
        paths_matching("/sys/class/hwmon/*/energy*_input").count)
        skip();
    assert_refused(RUN(RING("0", "--tern-tune=energy"), .ranks = 2),
                   "tern: ", LIST("energy can't be measured"));
}

static void flags_fix_knobs_or_switch_the_search_off(void **) {
    const struct outcome *o = RUN(RING("20", "--tern-chaos=5", "--tern-knob=gear=9"), .ranks = 2);
    assert_int_equal(number_in(o, "gear: "), 9);
    o = RUN(RING("0", "--tern-chaos=5", "--tern-tune=off", "--tern-knob-start=dial=77"));
    assert_int_equal(number_in(o, "changes: "), 0);
    assert_int_equal(number_in(o, "dial: "), 77);
    assert_int_equal(number_in(o, "gear: "), 4);
}

static void a_second_run_starts_at_the_last_value_unless_objects_remain(void **) {
    const char *const *chaos = LIST("TERN_CHAOS=7");
    const struct outcome *o = RUN(.program = "tuning-embedder", .env = chaos, .ranks = 2);
    assert_succeeded(o);
    assert_int_equal(count_lines_starting(o->out, "width: "), 2);
    assert_int_equal(count_lines_starting(o->out, "width: 7\n"), 1);
    o = RUN(.program = "tuning-embedder", .args = LIST("leave"), .env = chaos);
    assert_succeeded(o);
    assert_int_equal(count_lines_starting(o->out, "width: 7\n"), 2);
}

static void mistakes_are_refused(void **) {
    assert_refused(RUN(RING("0", "--tern-knob=dail=3"), .ranks = 2),
                   "tern: ", LIST("no knob named dail", "dial, gear"));
    assert_refused(RUN(RING("0", "--tern-knob-start=gear=33")), "tern: ", LIST("gear", "1 to 32"));
    assert_refused(RUN(.program = "queens", .args = LIST("--tern-knob=depth=3")),
                   "tern: ", LIST("depth", "none"));
    assert_refused(RUN(.program = "tuning-ring"), "tern: ", LIST("tern_knob", "start"));
}

/* Each edit keeps the length of the saved text. The saved value is the start and the end of the
 * range, so the ring also fails unless a bad one is dropped or moved into the range. */
static void a_damaged_saved_value_does_no_harm(void **) {
    const char *const start = "--tern-knob-start=dial=1000";
    steering(nullptr);
    struct job *job =
        START(.ranks = 1, .command = LIST("tuning-ring", folder, FOR_EVER, start, "--tern-tune=off",
                                          text_of("--tern-checkpoint-dir=%s/saved", folder)));
    job_await(job, "step", 1);
    stop_to_disk(job);
    const struct paths saved = paths_matching(text_of("%s/saved/checkpoint-*", folder));
    assert_true(saved.count > 0);
    order("end");
    const char *const edits[][2] = {
        {"[[0,1000]", "[[0,9999]"},
        {"[[0,1000]", "[[7,-100]"},
        {"[[0,1000]", "[[0,0.25]"},
        {"\"knobs\"", "\"knots\""},
        {"\"ranks\":1,\"energy\":false", "\"unread\":999999999999999"},
        {"\"ranks\":1,\"energy\":false", "\"unread\":-1,\"knobs\":1234"}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        const struct words part = part_read(saved.at[saved.count - 1], 0);
        const size_t length = strlen(edits[i][0]);
        char *place = memmem(part.at, 8 * part.count, edits[i][0], length);
        assert_non_null(place);
        assert_int_equal(strlen(edits[i][1]), length);
        memcpy(place, edits[i][1], length);
        part_repair(part);
        const char *forged = scratch_folder();
        part_write(forged, 0, part.at, 8 * part.count);
        free(part.at);
        assert_succeeded(RUN(.program = "tuning-ring",
                             .args = LIST(folder, start, text_of("--tern-restart=%s", forged))));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_agree_while_trials_run_and_objects_move),
        cmocka_unit_test(values_agree_under_chaos_past_the_history_that_is_kept),
        cmocka_unit_test(a_late_object_stops_the_changes_rather_than_lose_its_values),
        JOB_TEST(values_agree_across_recoveries),
        JOB_TEST(a_better_value_is_found_and_survives_a_restart),
        JOB_TEST(a_lasting_change_starts_a_search),
        JOB_TEST(energy_is_searched_and_a_new_cap_starts_a_search),
        cmocka_unit_test(energy_is_refused_on_a_machine_without_a_meter),
        cmocka_unit_test(flags_fix_knobs_or_switch_the_search_off),
        cmocka_unit_test(a_second_run_starts_at_the_last_value_unless_objects_remain),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(a_damaged_saved_value_does_no_harm),
        JOB_TEST(a_mask_and_a_resize_start_a_search),
        JOB_TEST(values_agree_across_masks_and_resizes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
