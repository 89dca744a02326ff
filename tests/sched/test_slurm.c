/* A queue in a real Slurm allocation. */
#include "../slurm/cluster.h"
#include "queued.h"

#include <sys/stat.h>

static void a_queue_shares_the_nodes_of_its_allocation(void **) {
    if (cluster_obstacle()) {
        print_message("Skipped, because %s\n", cluster_obstacle());
        skip();
    }
    cluster_start("n", LIST("pgid"));
    const char *folder = scratch_folder();
    const char *jobs = scratch_file(
        "jobs", text_of("-n1-3 --job long '%s' '%s'\n-n1 --job short --at 0.1 '%s' '%s' print",
                        SUBJECT, folder, SUBJECT, folder));
    const char *script = scratch_file("script", "#!/bin/sh\nexec \"$@\"\n");
    const struct job *batch =
        SUBMIT("--nodes=2", "--ntasks=3", script, (TERN), "sched", "run", "--no-standby", jobs);
    job_await_text(batch, "long starts with size 3 on n1:2,n2:1");
    job_await_text(batch, "short starts with size 1 on n2:1");
    job_await_text(batch, "long grows from 2 to 3");
    assert_int_equal(mkdir(text_of("%s/end", folder), 0700), 0);
    job_await_text(batch, "2 done, 0 failed");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_queue_shares_the_nodes_of_its_allocation)};
    return cluster_obstacle() ? cmocka_run_group_tests(tests, nullptr, nullptr)
                              : job_test_on_hosts(argc, argv, tests, sizeof tests / sizeof *tests);
}
