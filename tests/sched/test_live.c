/* The live scheduler, with real jobs. */
#include "queued.h"

#include <signal.h>
#include <string.h>

static void an_arrival_takes_cores_and_gives_them_back(void **) {
    queue_start(nullptr, LIST("--cores=3"));
    struct member first = queue_subject(LIST("-n", "1-3"), nullptr);
    member_await_size(&first, 3);
    struct member second = queue_subject(LIST("-n", "2"), nullptr);
    member_await_size(&second, 2);
    member_await_size(&first, 1);
    assert_before(member_news(&first, "shrinks from 3 to 1"), member_news(&second, "starts"));
    assert_printed(queue_command("status", nullptr), "3 of 3 cores in use");
    member_touch(&second, "end");
    member_await(&first, "grows from 1 to 3");
    member_touch(&first, "end");
    assert_succeeded(queue_finish());
    assert_non_null(strstr(member_output(&first), "ranks: 3\n"));
    assert_int_equal(count_lines_starting(member_output(&first), "started"), 1);
}

static void a_short_job_passes_a_wide_one_and_failures_free_their_cores(void **) {
    queue_start(nullptr, LIST("--cores=2"));
    struct member first = queue_subject(LIST("-n1", "--estimate=1h"), nullptr);
    const struct member wide = queue_subject(LIST("-n2"), LIST("exit", "3"));
    const struct member slow = queue_subject(LIST("-n1", "--estimate=2h"), nullptr);
    const struct member quick = queue_subject(LIST("-n1", "--estimate=1m"), LIST("print"));
    member_await(&quick, "ends with status 0");
    assert_succeeded(queue_command("cancel", LIST(slow.job.name)));
    member_await_size(&first, 1);
    kill((pid_t)job_number(&first.job, "pid"), SIGKILL);
    const struct outcome *o = queue_finish();
    assert_status(o, 1);
    assert_printed(o, "1 done, 2 failed, 1 cancelled");
    assert_before(member_news(&first, "fails with status 137"), member_news(&wide, "starts"));
    member_await(&wide, "fails with status 3");
    assert_int_equal(member_news(&slow, "starts"), SIZE_MAX);
}

static void a_programs_wish_and_limits_count(void **) {
    const struct job *queue = queue_start(nullptr, LIST("--cores=4"));
    const struct member limited =
        queue_subject(LIST("-n1-3", "--prefer=1", "--env=LIMITED=1"), nullptr);
    AWAIT(queue, strstr(queue_command("status", LIST("--json"))->out, "\"least\": 2"));
    const struct member wishful = queue_subject(LIST("-n1-3", "--prefer=1"), nullptr);
    member_await(&wishful, "starts with size 1");
    member_touch(&wishful, "wish");
    member_await(&wishful, "grows from 1 to 2");
    member_await(&limited, "shrinks from 3 to 2");
    member_touch(&wishful, "end");
    member_touch(&limited, "end");
    assert_succeeded(queue_finish());
}

/* With `false` for rsh, the first host can't be reached. The job there fails, and frees it. */
static void a_refused_resize_leaves_the_job_running(void **) {
    const char *folder = scratch_folder();
    struct job *queue = queue_start(text_of("-n1 '%s'\n-n1-2 '%s' '%s'", SUBJECT, SUBJECT, folder),
                                    LIST("--hosts=unreachable:1,localhost:1", "--rsh=false"));
    struct member job = queue_member(2);
    job.folder = folder;
    member_await(&job, "refuses to grow");
    member_await_size(&job, 1);
    member_touch(&job, "end");
    assert_printed(job_finish(queue), "1 done, 1 failed");
}

static void a_hung_job_holds_up_nobody_and_is_killed(void **) {
    queue_start(nullptr, LIST("--cores=2", "--grace=0"));
    struct member hung = queue_subject(LIST("-n1"), nullptr);
    member_await_size(&hung, 1);
    kill((pid_t)job_number(&hung.job, "pid"), SIGSTOP);
    const struct member endless = queue_subject(LIST("-n1", "--limit=0.6"), nullptr);
    member_await(&endless, "has reached its time limit");
    member_await(&endless, "ends");
    assert_succeeded(queue_command("cancel", LIST(hung.job.name)));
    assert_printed(queue_finish(), "0 done, 1 failed, 1 cancelled");
    member_await(&hung, "is killed");
}

static void no_signal_leaves_a_job_behind(void **) {
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct job *queue = queue_start(nullptr, LIST("--cores=2"));
        struct member first = queue_subject(LIST("-n1-2"), nullptr);
        member_await_size(&first, 2);
        const pid_t rank = job_pid(&first.job, "ranks", 1);
        queue_subject(LIST("-n1"), nullptr); /* so that a resize is under way */
        kill(queue->pid, signals[i]);
        assert_status(job_finish(queue), 128 + signals[i]);
        assert_true(process_has_ended(rank));
        assert_false(path_exists(job_home(first.job.name)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        QUEUE_TEST(an_arrival_takes_cores_and_gives_them_back),
        QUEUE_TEST(a_short_job_passes_a_wide_one_and_failures_free_their_cores),
        QUEUE_TEST(a_programs_wish_and_limits_count),
        QUEUE_TEST(a_refused_resize_leaves_the_job_running),
        QUEUE_TEST(a_hung_job_holds_up_nobody_and_is_killed),
        QUEUE_TEST(no_signal_leaves_a_job_behind),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
