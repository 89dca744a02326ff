/* tern mask, and the socket of a job that tern run didn't start. */
#include "../campaign/plan.h"
#include "checks.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void objects_leave_and_come_back(void **) {
    struct job *job = SUBJECT(.ranks = 3, .unsupervised = true, .command = LIST("--tern-lb=none"));
    await_progress(job);
    const int events = job_request(job, "events", "");
    for (const char *const *mask = LIST("011", "100", "001", "001", "010"); *mask; mask++) {
        change(job, "mask", LIST(*mask));
        assert_string_equal(mask_of(job), *mask);
    }
    await_progress(job);
    assert_non_null(strstr(next_event(events, "mask"), "\"from\":3,\"to\":2"));
    assert_printed(RUN(.program = TERN, .args = LIST("list")), job->name);
    assert_printed(job_command(job, "status", nullptr), "asleep");

    assert_change_refused(job, "mask", LIST("000"), LIST("no rank active"));
    assert_change_refused(job, "mask", LIST(""), LIST("0 digits", "3 ranks"));
    assert_change_refused(job, "mask", LIST("0101"), LIST("4 digits", "3 ranks"));
    assert_change_refused(job, "mask", LIST("1x1"), LIST("only the digits"));
    assert_change_refused(job, "resize", LIST("2"), LIST("not started by tern run"));
    assert_change_refused(job, "checkpoint", nullptr, LIST("nowhere"));
    for (const char *const *bad = LIST("garbage\n", text_of("%20000s", "long"),
                                       "{\"is\":\"handover\",\"protocol\":1}\n");
         *bad; bad++)
        assert_non_null(strstr(answer_on(job_send(job, *bad)), "\"refused\""));
    assert_refused(RUN(.program = "run-subject", .args = LIST("--tern-job", job->name)),
                   "tern: ", LIST("already running"));

    change(job, "mask", LIST(" 110\r"));
    assert_int_equal(job_number(job, "active"), 2);
    assert_null(strstr(mask_of(job), "??"));
    assert_complained(subject_finish(job), "ranks: 2\n");
    assert_non_null(strstr(next_event(events, "end"), "\"status\":0"));
    close(events);
}

static void an_error_ends_masked_processes_too(void **) {
    struct job *job = SUBJECT(.ranks = 3, .unsupervised = true);
    await_progress(job);
    change(job, "mask", LIST("010"));
    subject_order("fail");
    const struct outcome *outcome = job_finish(job);
    assert_refused(outcome, "run-subject: ", LIST("failed on purpose"));
    assert_outcome(outcome, !path_exists(job_home(job->name)));
}

/* Writing to it fails as it does to a client that hangs up just as the job ends. */
static void a_subscriber_that_has_stopped_reading_does_no_harm(void **) {
    struct job *job = SUBJECT(.unsupervised = true);
    await_progress(job);
    const int events = job_request(job, "events", "");
    assert_int_equal(shutdown(events, SHUT_RD), 0);
    await_progress(job);
    assert_complained(subject_finish(job), "ranks: 2\n");
    close(events);
}

static void a_masked_job_is_saved_without_a_supervisor(void **) {
    const char *directory = scratch_folder();
    struct job *job =
        SUBJECT(.unsupervised = true, .command = LIST("--tern-checkpoint-dir", directory));
    await_progress(job);
    assert_printed(job_command(job, "checkpoint", nullptr), "checkpoint 1 is complete");
    change(job, "mask", LIST("01"));
    assert_printed(job_command(job, "checkpoint", nullptr), "checkpoint 2 is complete");
    await_progress(job);
    assert_printed(job_command(job, "stop", nullptr), "is saved");
    (void)job_finish(job);
    subject_resume(directory, job_number(job, "step"));
}

static void a_masked_process_passes_sigterm_on(void **) {
    const char *directory = scratch_folder();
    struct job *job =
        SUBJECT(.unsupervised = true, .command = LIST("--tern-checkpoint-dir", directory));
    await_progress(job);
    change(job, "mask", LIST("10"));
    job_signal(job, "ranks", 1, SIGTERM);
    (void)job_finish(job);
    subject_resume(directory, job_number(job, "step"));
}

static void a_mask_outlasts_a_recovery(void **) {
    struct job *job = SUBJECT(.ranks = 3, .options = LIST("--min-ranks", "2"));
    job_await_ready(job);
    assert_change_refused(job, "mask", LIST("010"), LIST("at least 2"));
    change(job, "mask", LIST("011"));
    for (long long kills = 1; kills <= 2; kills++) {
        change(job, "checkpoint", nullptr);
        job_signal(job, "ranks", (size_t)kills - 1, SIGKILL);
        job_await(job, "recoveries", kills);
        AWAIT(job, job_status(job) && job_number(job, "active") == 2);
        assert_int_equal(*mask_of(job), '0');
    }
    assert_complained(subject_finish(job), "ranks: 2\n");
}

static void an_embedded_job_gets_its_processes_back_between_runs(void **) {
    struct job *job =
        subject_start("resize-embedder", &(struct job_plan){.ranks = 3, .unsupervised = true});
    await_progress(job);
    change(job, "mask", LIST("011"));
    subject_order("1");
    job_await_text(job, "run 1 ended with 3 of 3");
    await_progress(job);
    AWAIT(job, job_status(job) && !strcmp(mask_of(job), "011"));
    subject_order("2");
    assert_complained(subject_ended(job, 0), "run 2 ended with 3 of 3");
}

/* The zoo passes through every kind of state that has to be handed to other ranks. */
static void a_storm_of_masks_changes_no_answer(void **) {
    assert_int_equal(chdir(scratch_folder()), 0);
    const char *checksum =
        printed_value(RUN(.program = "checkpoint-zoo", .ranks = 1), "checksum: ");
    const char *series = read_text("zoo.series");
    const char *given = getenv("MASKS");
    uint64_t random = 1;
    for (long masks = 0, turn = 0; masks < (given ? strtol(given, nullptr, 10) : 100) || turn < 3;
         turn++) {
        const int ranks = 3 + (int)draw(&random, 4);
        const char *flags[] = {"--tern-lb=auto", text_of("--tern-chaos=%ld", turn),
                               "--tern-transport=mpi"};
        struct job *job =
            START(.ranks = ranks, .unsupervised = turn % 4 != 2,
                  .options = turn % 4 == 2 ? LIST("--no-standby") : nullptr,
                  .command = LIST("checkpoint-zoo", flags[turn % 3],
                                  turn % 4 == 2 ? "--tern-checkpoint=0.002" : nullptr));
        while (!process_has_ended(job->pid)) {
            const size_t bits = 1 + draw(&random, ((size_t)1 << ranks) - 1);
            char mask[8] = "";
            for (int rank = 0; rank < ranks; rank++)
                mask[rank] = (char)('0' + (bits >> rank & 1));
            masks += strstr(answer_on(job_request(job, "mask", text_of("\"mask\":\"%s\"", mask))),
                            "done") != nullptr;
            usleep(1000 + (useconds_t)draw(&random, 3000));
        }
        const struct outcome *outcome = job_finish(job);
        assert_succeeded(outcome);
        assert_string_equal(printed_value(outcome, "checksum: "), checksum);
        assert_string_equal(read_text("zoo.series"), series);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(objects_leave_and_come_back),
        JOB_TEST(an_error_ends_masked_processes_too),
        JOB_TEST(a_subscriber_that_has_stopped_reading_does_no_harm),
        JOB_TEST(a_masked_job_is_saved_without_a_supervisor),
        JOB_TEST(a_masked_process_passes_sigterm_on),
        JOB_TEST(a_mask_outlasts_a_recovery),
        JOB_TEST(an_embedded_job_gets_its_processes_back_between_runs),
        JOB_TEST(a_storm_of_masks_changes_no_answer),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
