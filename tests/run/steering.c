#include "steering.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_WORDS = 32 };

static const char *folder;

struct job *subject_start(const char *program, const struct job_plan *plan) {
    folder = scratch_folder();
    const char *words[MOST_WORDS] = {
        program, folder, plan->unsupervised ? "--tern-checkpoint=off" : "--tern-checkpoint=0.05"};
    for (size_t i = 0; plan->command && plan->command[i]; i++) {
        assert_true(i + 4 < MOST_WORDS);
        words[i + 3] = plan->command[i];
    }
    struct job_plan whole = *plan;
    whole.command = words;
    whole.ranks = plan->ranks ? plan->ranks : 2;
    return job_start(&whole);
}

static const char *subject_file(const char *name) {
    return text_of("%s/%s", folder, name);
}

void subject_order(const char *name) {
    assert_int_equal(mkdir(subject_file(name), 0700), 0);
}

void subject_withdraw(const char *name) {
    assert_int_equal(rmdir(subject_file(name)), 0);
}

void subject_block(const struct job *job) {
    subject_order("block");
    AWAIT(job, path_exists(subject_file("blocked")));
}

const char *subject_agent_folder(void) {
    char socket[PATH_MAX] = "";
    if (readlink(subject_file("agent"), socket, sizeof socket - 1) < 0)
        return "";
    return text_of("%.*s", (int)(strrchr(socket, '/') - socket), socket);
}

const struct outcome *subject_ended(struct job *job, int status) {
    const struct outcome *outcome = job_finish(job);
    assert_status(outcome, status);
    assert_outcome(outcome, !path_exists(job_home(job->name)));
    assert_outcome(outcome, !path_exists(subject_agent_folder()));
    return outcome;
}

const struct outcome *subject_finish(struct job *job) {
    subject_order("end");
    const struct outcome *outcome = subject_ended(job, 0);
    assert_outcome(outcome, count_lines_starting(outcome->err, "started") == 1);
    assert_complained(outcome, "steps: ");
    return outcome;
}

void subject_resume(const char *directory, long long steps) {
    folder = scratch_folder();
    subject_order("end");
    const struct outcome *outcome =
        RUN(.program = "run-subject",
            .args = LIST(folder, text_of("--tern-restart=%s", directory)));
    assert_succeeded(outcome);
    const char *line = strstr(outcome->err, "steps: ");
    assert_outcome(outcome, !strstr(outcome->err, "started"));
    assert_outcome(outcome, line && strtoll(line + strlen("steps: "), nullptr, 10) >= steps);
}
