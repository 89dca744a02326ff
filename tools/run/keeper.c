#include "tools/run/keeper.h"

#include "runtime/link/home.h"
#include "tools/job/process.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOCK = 3, STEP_POLLS = 300, STEP_POLL_MICROSECONDS = 10000 };

/* A child's id can't be reused until its parent has reaped it. */
static void signal_children(int signal_number) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    const pid_t self = getpid();
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, nullptr, 10);
        if (pid > 0 && process_facts(pid).parent == self)
            kill(pid, signal_number);
    }
    closedir(processes);
}

static bool has_children(void) {
    pid_t reaped;
    while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0)
        continue;
    return !reaped;
}

static void end_descendants(void) {
    while (has_children()) {
        signal_children(SIGKILL);
        wait(nullptr);
    }
}

/* On SIGTERM, srun kills its step and waits for that. Killed itself, it would leave the step in
 * Slurm's books while the nodes are handed back. The launcher goes first, so that srun is a child.
 */
static void end_step(pid_t launcher) {
    if (!waitpid(launcher, nullptr, WNOHANG)) {
        kill(launcher, SIGKILL);
        waitpid(launcher, nullptr, 0);
    }
    signal_children(SIGTERM);
    for (int polls = 0; polls < STEP_POLLS && has_children(); polls++)
        usleep(STEP_POLL_MICROSECONDS);
}

static int await_launcher(pid_t launcher) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    sigaddset(&wanted, SIGCHLD);
    while (sigwaitinfo(&wanted, nullptr) != SIGTERM) {
        int status;
        for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;)
            if (reaped == launcher)
                return process_status(status);
    }
    return EXIT_SIGNALLED + SIGTERM;
}

static int keep(const struct launch *launch, pid_t supervisor) {
    const time_t began = time(nullptr) - 1;
    const pid_t self = getpid();
    prctl(PR_SET_NAME, "tern-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    process_follow(supervisor, SIGTERM);
    const pid_t launcher = fork();
    if (!launcher) {
        close(LOCK);
        process_follow(self, SIGKILL);
        process_exec(launch->command.at, launch->settings.at);
    }
    const int status = launcher < 0 ? EXIT_FAILURE : await_launcher(launcher);
    if (launch->has_step && launcher > 0)
        end_step(launcher);
    end_descendants();
    if (getppid() != supervisor) { /* the agent may have cleared up too early */
        close(LOCK);
        signal(SIGIO, SIG_IGN);
        home_sweep_segments(began);
        home_sweep();
    }
    return status;
}

pid_t keeper_start(const struct launch *launch, const int logs[2], int lock) {
    const pid_t supervisor = getpid();
    const pid_t keeper = process_fork((int[]){NO_DESCRIPTOR, logs[0], logs[1], lock});
    if (!keeper)
        _exit(keep(launch, supervisor));
    return keeper;
}
