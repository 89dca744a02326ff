/* A queue of several hosts. */
#include "queued.h"
#include "runtime/link/channel.h"

#include <signal.h>
#include <string.h>

static const char *host_of(const struct member *member, size_t rank) {
    return text_of("%s", field_text(job_item(&member->job, "ranks", rank), "host"));
}

static void a_host_goes_from_one_job_to_another_and_back(void **) {
    queue_start_on(HOST_1 ":2," HOST_2 ":1");
    struct member first = queue_subject(LIST("-n1-3"), nullptr);
    member_await_size(&first, 3);
    struct member second = queue_subject(LIST("-n1"), nullptr);
    member_await_size(&second, 1);
    assert_string_equal(host_of(&second, 0), HOST_2);
    member_await_size(&first, 2);
    assert_string_equal(host_of(&first, 1), HOST_1);
    member_touch(&second, "end");
    member_await_size(&first, 3);
    assert_string_equal(host_of(&first, 2), HOST_2);

    member_await(&first, "grows from 2 to 3");
    for (size_t i = 0; job_item(&first.job, "hosts", i); i++)
        if (!strcmp(field_text(job_item(&first.job, "hosts", i), "host"), HOST_2))
            job_signal(&first.job, "hosts", i, SIGKILL);
    member_await(&first, "has lost host " HOST_2);
    assert_refused(queue_command("submit", LIST("-n3", "true")), "tern: ", LIST("the queue has 2"));
    member_touch(&first, "end");
    assert_succeeded(queue_finish());
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {QUEUE_TEST(a_host_goes_from_one_job_to_another_and_back)};
    return job_test_on_hosts(argc, argv, tests, sizeof tests / sizeof *tests);
}
