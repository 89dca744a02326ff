/* One job of the campaign: campaign-job PLAN, inside the namespaces of tests/support/isolate.
 * Prints a line for each fault that hit, and then what the job printed. */
#include "stores.h"
#include "strikes.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 16 };

static struct plan plan;
static const char *temporary;

struct words {
    const char *at[MOST_WORDS + 1];
    size_t count;
};

static void add(struct words *words, const char *const *more) {
    for (; *more && words->count < MOST_WORDS; more++)
        words->at[words->count++] = *more;
}

static struct words command_of(uint64_t *random) {
    static const char *const intervals[] = {"0.003", "0.03", "auto"};
    static const char *const strategies[] = {"rotate", "greedy", "diffuse", "auto"};
    const bool filled = plan_has(&plan, FILL_SHARED_MEMORY);
    const bool often = filled || plan_has(&plan, KILL_IN_CHECKPOINT);
    const bool moving = filled || plan_has(&plan, KILL_IN_BALANCING);
    struct words command = {};
    add(&command, app_commands[plan.app]);
    add(&command, LIST("--tern-checkpoint", intervals[often ? 0 : draw(random, 3)]));
    add(&command, LIST("--tern-lb", strategies[moving ? 0 : draw(random, 4)]));
    add(&command, LIST("--tern-lb-period", moving || draw(random, 2) ? "25" : "auto"));
    if (plan_has(&plan, LOSE_COPIES_WITH_DISK))
        add(&command, LIST("--tern-checkpoint-dir=saved"));
    return command;
}

static struct job *start_job(uint64_t *random) {
    const bool on_hosts = plan_has(&plan, LOSE_HOST);
    struct words options = {};
    if (on_hosts)
        add(&options, LIST("--hosts", (HOST_1 "," HOST_2 "," HOST_3)));
    if (plan_has(&plan, FREEZE))
        add(&options, LIST("--timeout", on_hosts ? "2" : "0.5"));
    const struct words command = command_of(random);
    struct words env = {};
    add(&env, LIST(on_hosts ? nullptr : text_of("TMPDIR=%s", temporary)));
    /* MPI's own shared memory has no defence against a full /dev/shm. */
    if (plan_has(&plan, FILL_SHARED_MEMORY))
        add(&env, LIST("OMPI_MCA_btl=self,tcp", "UCX_TLS=self,sysv"));
    return START(.ranks = 3 + (int)draw(random, 2), .command = command.at, .options = options.at,
                 .env = env.at);
}

static void assert_nothing_left(const struct job *job, const struct outcome *outcome) {
    AWAIT(job, waitpid(-1, nullptr, WNOHANG) < 0 && errno == ECHILD);
    const char *left = stores_leftover();
    check_outcome(outcome, !left, "nothing left in shared memory, such as %s", left ? left : "");
    check_outcome(outcome, !rmdir(temporary), "nothing left in TMPDIR");
}

static void harm(void **) {
    uint64_t random = plan.seed;
    temporary = scratch_folder();
    struct job *job = start_job(&random);
    for (size_t i = 0; i < plan.count; i++) {
        printf("trying: %s\n", fault_names[plan.faults[i]]);
        if (strike(job, plan.faults[i], &random))
            printf("hit: %s\n", fault_names[plan.faults[i]]);
        else if (plan.faults[i] == LOSE_HOST)
            break;
    }
    const struct outcome *outcome = job_finish(job);
    assert_nothing_left(job, outcome);
    if (plan_has(&plan, LOSE_COPIES) && outcome->status) {
        assert_complained(outcome, "both copies of a part of its checkpoint are lost");
        assert_outcome(outcome, !strstr(outcome->out, "checksum"));
        printf("hit: %s\nrefused\n", fault_names[LOSE_COPIES]);
        return;
    }
    assert_outcome(outcome, !plan_has(&plan, LOSE_COPIES) || !strstr(outcome->err, "going back"));
    assert_succeeded(outcome);
    assert_printed(outcome, "verified: yes");
    assert_outcome(outcome, !strstr(outcome->err, "crashed"));
    printf("%s\n%s%s", outcome->command, outcome->err, outcome->out);
}

static bool is_isolated(void) {
    return !strcmp(read_text("/proc/1/comm"), "isolate\n");
}

int main(int argc, char **argv) {
    /* Its faults reach for every checkpoint and process in sight. */
    if (argc != 2 || !is_isolated()) {
        fputs("campaign-job is for test-campaign to run\n", stderr);
        return 2;
    }
    setvbuf(stdout, nullptr, _IOLBF, 0);
    plan = plan_of(argv[1]);
    const struct CMUnitTest tests[] = {JOB_TEST(harm)};
    if (plan_has(&plan, LOSE_HOST))
        return job_test_on_hosts(2, (char *[]){argv[0], "harm"}, tests, 1);
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
