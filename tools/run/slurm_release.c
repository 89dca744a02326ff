/* Hands the nodes that the job has left back to Slurm. A child waits for the controller. */
#include "tools/job/process.h"
#include "tools/run/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A host that only a refused request has named never had an agent, and may have other work. */
static bool is_vacated(const struct job *job, const struct host *host, const json_t *request) {
    const struct allocation *allocation = &job->options.allocation;
    const char *name = host->share->host;
    return host->share->role == ROLE_LEFT &&
           (host->agent || !strcasecmp(name, field_text(request, "host"))) &&
           slurm_find_node(allocation, name) < allocation->nodes.count &&
           strcasecmp(name, allocation->batch_host) != 0;
}

static void give_up_nodes(struct job *job, const json_t *request) {
    struct allocation *allocation = &job->options.allocation;
    EACH_HOST (host, job)
        if (is_vacated(job, host, request))
            allocation->slots[slurm_find_node(allocation, host->share->host)] = 0;
}

/* Writes one problem, whose text is empty for success. Slurm's own words name the cause best. */
[[noreturn]] static void shrink(struct job *job, const json_t *request) {
    struct problem problem = {""};
    give_up_nodes(job, request);
    if (chdir(job->folder)) {
        problem_set(&problem, "cannot enter %s: %s", job->folder, strerror(errno));
    } else if (!slurm_shrink(&job->options.allocation, &problem)) {
        char said[sizeof problem.text] = "";
        if (pread(STDERR_FILENO, said, sizeof said - 1, 0) > 0)
            problem_set(&problem, "%.*s", (int)strcspn(said, "\n"), said);
    }
    _exit(write(STDOUT_FILENO, &problem, sizeof problem) < 0);
}

/* Returns where the answer will come, or -1. */
static int begin(struct job *job, const json_t *request) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
        return -1;
    const int log = memfd_create("scontrol", MFD_CLOEXEC);
    const pid_t supervisor = getpid();
    if (!process_fork((int[]){NO_DESCRIPTOR, ends[1], log, NO_DESCRIPTOR})) {
        process_follow(supervisor, SIGKILL);
        shrink(job, request);
    }
    close(log);
    close(ends[1]);
    return ends[0];
}

static void forget(struct release *release) {
    if (release->ticket)
        close(release->answer);
    release->ticket = 0;
}

bool slurm_release(struct job *job, const json_t *request, json_t **refusal) {
    struct release *release = &job->release;
    bool any = false;
    EACH_HOST (host, job)
        any |= is_vacated(job, host, request);
    if (!any || !field_flag(request, "release") || job->resize.partial)
        return true;
    if (release->ticket != field_whole(request, "ticket")) {
        forget(release);
        *release = (struct release){field_whole(request, "ticket"), begin(job, request)};
    }
    struct problem problem = {"scontrol could not be run"};
    if (read(release->answer, &problem, sizeof problem) < 0 && errno == EAGAIN) {
        loop_watch(&job->loop, release->answer, POLLIN, nullptr);
        return false;
    }
    forget(release);
    if (*problem.text)
        *refusal = server_refusal("the job has left the nodes, but Slurm didn't take them back: %s",
                                  problem.text);
    else
        give_up_nodes(job, request);
    return true;
}
