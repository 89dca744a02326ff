#include "job.h"

#include "driver/environment.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEADLINE_SECONDS = 300, LOOK_MILLISECONDS = 50 };

static void await_report(struct job *job) {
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

struct job job_start(const struct work *work, const struct machine *hosts, const char *options,
                     const char *flags) {
    struct command command = {0}, environment = mpi_environment(beside("."), hosts, 1);
    add_word(&command, "%s", beside("tern"));
    add_words(&command, words("run --job resizing-%d %s", getpid(), options));
    add_word(&command, "--rsh=%s", beside("tern-bench-rsh"));
    add_word(&command, "%s", beside("tern-bench-resized"));
    add_words(&command, words("%" PRId64 " %" PRId64, work->objects, work->bytes));
    add_words(&command, flags);
    struct job job = {.running = start_command(&command, &environment, DEADLINE_SECONDS)};
    free_command(&environment);
    free_command(&command);
    await_report(&job);
    return job;
}

char *job_command(const char *verb, const char *arguments) {
    struct command command = {0};
    add_word(&command, "%s", beside("tern"));
    add_words(&command, words("%s resizing-%d %s", verb, getpid(), arguments));
    return output_of(&command);
}

void job_change(struct job *job, const char *verb, const char *arguments) {
    free(job_command(verb, arguments));
    await_report(job);
}

void job_stop(const struct job *job) {
    free(job_command("stop", "--discard"));
    struct outcome outcome = finish_command(&job->running);
    free_outcome(&outcome);
}
