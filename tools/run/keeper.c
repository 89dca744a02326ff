#include "tools/run/keeper.h"

#include "runtime/link/home.h"
#include "tools/job/process.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOCK = 3 };

/* A child's id can't be reused until its parent has reaped it. */
static void kill_children(void) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    const pid_t self = getpid();
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && process_facts(pid).parent == self)
            kill(pid, SIGKILL);
    }
    closedir(processes);
}

static void end_descendants(void) {
    for (;;) {
        pid_t reaped;
        while ((reaped = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        if (reaped < 0)
            return;
        kill_children();
        wait(NULL);
    }
}

static int await_launcher(pid_t launcher) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    sigaddset(&wanted, SIGCHLD);
    while (sigwaitinfo(&wanted, NULL) != SIGTERM) {
        int status;
        for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;)
            if (reaped == launcher)
                return process_status(status);
    }
    return EXIT_SIGNALLED + SIGTERM;
}

static int keep(const struct launch *launch, pid_t supervisor) {
    const time_t began = time(NULL) - 1;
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
