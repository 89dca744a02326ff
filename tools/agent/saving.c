/* Writes a memory checkpoint to disk without the ranks. A checkpoint is described by the fields
 * "directory", "number", "id" and "parts". */
#include "tools/agent/agent.h"

#include "ft/disk.h"
#include "tools/command.h"
#include "tools/job/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct checkpoint_name field_checkpoint(const json_t *json) {
    return (struct checkpoint_name){.number = (uint64_t)field_whole(json, "number"),
                                    .id = strtoull(field_text(json, "id"), nullptr, 16)};
}

static int stage(const struct agent *agent, const json_t *checkpoint, bool buddies) {
    return disk_stage_store(field_text(checkpoint, "directory"), agent->store,
                            field_checkpoint(checkpoint), buddies);
}

static int commit(const json_t *checkpoint) {
    return disk_commit(field_text(checkpoint, "directory"), field_checkpoint(checkpoint),
                       (uint64_t)field_whole(checkpoint, "parts"));
}

static int carry_out(const struct agent *agent, const json_t *order) {
    const json_t *checkpoint = json_object_get(order, "checkpoint");
    const char *step = field_text(order, "step");
    if (!strcmp(step, "commit"))
        return commit(checkpoint);
    if (strcmp(step, "abandon") != 0)
        return stage(agent, checkpoint, !strcmp(step, "buddies"));
    disk_abandon(field_text(checkpoint, "directory"), field_checkpoint(checkpoint));
    return 0;
}

static void report(struct agent *agent, int error) {
    channel_send(&agent->supervisor, json_pack("{ss si}", "is", "done", "error", error));
}

void saving_begin(struct agent *agent, const json_t *order) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) {
        report(agent, errno);
        return;
    }
    const pid_t parent = getpid();
    const pid_t child = process_fork((int[]){NO_DESCRIPTOR, ends[1], STDERR_FILENO, NO_DESCRIPTOR});
    if (!child) {
        process_follow(parent, SIGKILL);
        signal(SIGXFSZ, SIG_IGN);
        _exit(carry_out(agent, order));
    }
    if (child < 0) {
        report(agent, errno);
        close(ends[0]);
    } else {
        agent->chore = (struct chore){.pid = child, .ended = ends[0]};
    }
    close(ends[1]);
}

static int reap(struct chore *chore) {
    int status = 0;
    waitpid(chore->pid, &status, 0);
    close(chore->ended);
    *chore = (struct chore){};
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

void saving_serve(struct agent *agent) {
    if (agent->chore.ready)
        report(agent, reap(&agent->chore));
}

void saving_abort(struct agent *agent) {
    if (agent->chore.pid) {
        kill(agent->chore.pid, SIGKILL);
        reap(&agent->chore);
    }
}

/* Nobody leads, so each agent tries to commit, and the last to stage its parts succeeds. */
void saving_alone(const struct agent *agent) {
    const char *directory = field_text(agent->kept, "directory");
    int error = *directory ? ENOENT : 0;
    for (int buddies = 0; buddies < 2 && error == ENOENT; buddies++) {
        const int staging_error = stage(agent, agent->kept, buddies);
        error = commit(agent->kept);
        error = error && staging_error ? staging_error : error;
    }
    if (error && error != ENOENT)
        command_fail(0, "cannot save the last checkpoint in %s: %s", directory, strerror(error));
}
