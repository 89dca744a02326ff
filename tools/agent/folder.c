/* The agent's private folder, which has the same path on every host:
 *
 *   agent     the ranks' socket
 *   start     the script that each rank runs
 *   bin/NAME  a link to the program as the agent holds it open, which a rebuild doesn't change
 *   store     the checkpoint copies, unless they go to another directory
 *   N         what the MPI of generation N keeps in files */
#include "tools/agent/agent.h"

#include "runtime/link/home.h"
#include "runtime/link/socket.h"
#include "tools/job/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Together, long enough for a new segment to be judged. */
enum { SWEEP_TRIES = 50, SWEEP_PAUSE_MICROSECONDS = 50000 };

static bool cannot(struct problem *problem, const char *what, const char *path) {
    return problem_set(problem, "cannot %s %s: %s", what, path, strerror(errno));
}

/* The descriptor stays open for as long as the agent lives. */
static bool pin_program(const struct agent *agent, const json_t *setup, struct problem *problem) {
    const char *path = field_text(setup, "program");
    const int program = open(path, O_RDONLY | O_CLOEXEC);
    if (program < 0)
        return cannot(problem, "open", path);
    if (!agent->local && (json_int_t)file_hash(program) != field_whole(setup, "hash"))
        return problem_set(problem, "its %s differs from the one where tern run was started", path);
    char *target = formatted("/proc/%d/fd/%d", getpid(), program);
    char *link = formatted("bin/%s", field_text(setup, "called"));
    mkdirat(agent->lock, "bin", 0700);
    unlinkat(agent->lock, link, 0);
    const bool made = !symlinkat(target, agent->lock, link) || cannot(problem, "make", link);
    free(link);
    free(target);
    return made;
}

static bool write_script(const struct agent *agent, const struct message *setup,
                         struct problem *problem) {
    const int file = openat(agent->lock, START_SCRIPT, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const bool written =
        (file >= 0 && write(file, setup->payload, setup->size) == (ssize_t)setup->size) ||
        cannot(problem, "write in", agent->folder);
    if (file >= 0)
        close(file);
    return written;
}

/* An agent that takes the place of a dead one finds its store, and keeps it. */
static bool make_store(struct agent *agent, const json_t *setup, struct problem *problem) {
    const char *directory = field_text(setup, "store");
    agent->store = *directory ? formatted("%s/" STORE_PREFIX "%s-%s", directory, agent->name,
                                          field_text(setup, "host"))
                              : formatted("%s/store", agent->folder);
    if (field_flag(setup, "again"))
        return true;
    if (*directory)
        mkdir(directory, 0700);
    if (mkdir(agent->store, 0700) ||
        (*directory && symlinkat(agent->store, agent->lock, STORE_LINK)))
        return cannot(problem, "make the store", agent->store);
    return true;
}

static bool listen_for_ranks(struct agent *agent, const json_t *setup, struct problem *problem) {
    if (field_flag(setup, "again"))
        unlinkat(agent->lock, AGENT_SOCKET, 0);
    agent->listener = socket_listen(agent->folder, AGENT_SOCKET);
    if (agent->listener >= 0)
        return true;
    if (errno != EADDRINUSE)
        return cannot(problem, "make a socket in", agent->folder);
    close(agent->lock); /* the folder is the other agent's to remove */
    agent->lock = -1;
    return problem_set(problem, "it is already part of the job under another name");
}

bool folder_open(struct agent *agent, const struct message *setup, struct problem *problem) {
    const char *folder = field_text(setup->json, "folder");
    agent->name = formatted("%s", base_name(folder));
    agent->folder = home_path(agent->name);
    if (strcmp(folder, agent->folder) != 0)
        return problem_set(problem, "you have another user id there");
    agent->lock = home_claim(agent->name, false, problem);
    return agent->lock >= 0 && listen_for_ranks(agent, setup->json, problem) &&
           pin_program(agent, setup->json, problem) && write_script(agent, setup, problem) &&
           make_store(agent, setup->json, problem);
}

void folder_clear_generation(const struct agent *agent, json_int_t generation) {
    if (agent->lock < 0)
        return;
    char *path = formatted("%s/%lld", agent->folder, generation);
    remove_tree(path);
    free(path);
    home_sweep_segments(agent->began);
}

json_int_t folder_stored_bytes(const struct agent *agent) {
    DIR *listing = agent->store ? opendir(agent->store) : nullptr;
    if (!listing)
        return 0;
    json_int_t bytes = 0;
    struct stat about;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!fstatat(dirfd(listing), entry->d_name, &about, 0) && S_ISREG(about.st_mode))
            bytes += (json_int_t)about.st_blocks * S_BLKSIZE;
    closedir(listing);
    return bytes;
}

json_int_t folder_free_bytes(const struct agent *agent) {
    struct statvfs space;
    return statvfs(agent->store, &space) || !space.f_blocks
               ? INT64_MAX
               : (json_int_t)(space.f_bavail * space.f_frsize);
}

void folder_empty_store(const struct agent *agent) {
    remove_tree(agent->store);
    mkdir(agent->store, 0700);
}

void folder_close(struct agent *agent) {
    if (agent->lock >= 0) {
        for (int tries = SWEEP_TRIES; tries && !home_sweep_segments(agent->began); tries--)
            usleep(SWEEP_PAUSE_MICROSECONDS);
        home_release(agent->name, agent->lock);
    }
    free(agent->name);
    free(agent->folder);
    free(agent->store);
}
