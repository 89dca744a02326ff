/* One power budget between jobs, on the simulated platform. */
#include "queued.h"
#include "runtime/link/text.h"

#include <math.h>
#include <string.h>

/* Adds up the caps as the queue's log tells them, and gives the greatest sum. */
static double most_granted(const char *log) {
    double caps[3] = {}, most = 0;
    for (const char *name = log; (name = strchr(name + 1, '-'));) {
        char *news;
        const long number = strtol(name + 1, &news, 10);
        if (number < 1 || number > 2)
            continue;
        if (starts_with(news, " has a cap of "))
            caps[number] = strtod(news + strlen(" has a cap of "), nullptr);
        if (starts_with(news, " ends "))
            caps[number] = 0;
        most = fmax(most, caps[1] + caps[2]);
    }
    return most;
}

static void jobs_share_a_power_budget(void **) {
    const char *const *simulated = LIST("--tern-platform=sim");
    queue_start(nullptr, LIST("--cores=3", "--power-cap=30"));
    struct member first = queue_subject(LIST("-n2"), simulated);
    member_await(&first, "has a cap of 30 W");
    struct member second = queue_subject(LIST("-n1"), LIST("getenv", "TERN_POWER_CAP", *simulated));
    member_await(&second, "ends with status 0");
    assert_non_null(strstr(member_output(&second), "[10.000]"));
    assert_before(member_news(&first, "has a cap of 20 W"), member_news(&second, "starts"));
    const size_t ended = member_news(&second, "ends");
    AWAIT(&first.job, strstr(read_text(first.job.err) + ended, "has a cap of 30 W"));
    member_touch(&first, "end");
    const struct outcome *o = queue_finish();
    assert_succeeded(o);
    assert_outcome(o, most_granted(o->out) == 30);
}

static void a_job_waits_for_power_that_another_cannot_spare(void **) {
    const char *const *simulated = LIST("--tern-platform=sim");
    queue_start(nullptr, LIST("--cores=2", "--power-cap=6"));
    const struct member first = queue_subject(LIST("-n1"), simulated);
    member_await(&first, "starts");
    const struct member second = queue_subject(LIST("-n1"), LIST("print", *simulated));
    member_await(&first, "refuses a new cap");
    member_touch(&first, "end");
    assert_succeeded(queue_finish());
    assert_before(member_news(&first, "ends"), member_news(&second, "has a cap of 6 W"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        QUEUE_TEST(jobs_share_a_power_budget),
        QUEUE_TEST(a_job_waits_for_power_that_another_cannot_spare),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
