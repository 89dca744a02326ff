#include "job.h"

#include "driver/environment.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEADLINE_SECONDS = 300, LOOK_MILLISECONDS = 50 };

void job_await_report(struct job *job) {
    for (int reports = 0; reports <= job->reports;) {
        if (ends_within(&job->running, LOOK_MILLISECONDS))
            errx(EXIT_FAILURE, "the job ended early:\n%s", finish_command(&job->running).errors);
        char *output = output_so_far(&job->running);
        reports = 0;
        for (const char *at = output; (at = strstr(at, "step: ")) && strchr(at, '\n'); at++)
            reports++;
        if (reports > job->reports) {
            job->stopped = figure_in(output, "stopped");
            job->step = figure_in(output, "step");
        }
        free(output);
    }
    job->reports++;
}

const char *job_name(void) {
    static char name[32];
    snprintf(name, sizeof name, "bench-%d", getpid());
    return name;
}

struct job job_start(const struct work *work, const struct machine *hosts, const char *options,
                     const char *flags) {
    struct command command = {}, environment = mpi_environment(beside("."), hosts, 1);
    add_word(&command, "%s", beside("tern"));
    add_words(&command, words("run --job %s %s", job_name(), options));
    add_word(&command, "--rsh=%s", beside("tern-bench-rsh"));
    add_word(&command, "%s", beside("tern-bench-resized"));
    add_words(&command, words("%" PRId64 " %" PRId64, work->objects, work->bytes));
    add_words(&command, flags);
    struct job job = {.running = start_command(&command, &environment, DEADLINE_SECONDS)};
    free_command(&environment);
    free_command(&command);
    job_await_report(&job);
    return job;
}

char *job_command(const char *verb, const char *arguments) {
    struct command command = {};
    add_word(&command, "%s", beside("tern"));
    add_words(&command, words("%s %s", verb, job_name()));
    add_words(&command, arguments);
    return output_of(&command);
}

void job_change(struct job *job, const char *verb, const char *arguments) {
    free(job_command(verb, arguments));
    job_await_report(job);
}

json_t *job_status(void) {
    char *text = job_command("status", "--json");
    json_t *status = json_loads(text, 0, nullptr);
    free(text);
    return status;
}

pid_t job_pid(const json_t *status, size_t rank) {
    const json_t *row = json_array_get(json_object_get(status, "ranks"), rank);
    const json_int_t pid = json_integer_value(json_object_get(row, "pid"));
    if (pid < 1)
        errx(EXIT_FAILURE, "the job has no rank %zu", rank);
    return (pid_t)pid;
}

void job_finish(const struct job *job) {
    struct outcome outcome = finish_command(&job->running);
    free_outcome(&outcome);
}

void job_stop(const struct job *job) {
    free(job_command("stop", "--discard"));
    job_finish(job);
}
