/* watch-rank FILE RANKS PROGRAM ARGS...
 * Stands between the launcher and a rank, and appends the rank's exit status to FILE as a byte. */
#include "status.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { PATIENCE_MS = 5000, CANNOT_RUN = 127 };

/* A launcher kills the job at the first failure, which would hide how the other ranks end. */
static void await_others(int file, long ranks) {
    for (int ms = 0; ms < PATIENCE_MS && lseek(file, 0, SEEK_END) < ranks; ms++)
        usleep(1000);
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: watch-rank FILE RANKS PROGRAM ARGS...\n", stderr);
        return CANNOT_RUN;
    }
    /* Launchers move ranks out of the process group that a test ends at its deadline. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execv(argv[3], argv + 3);
        perror(argv[3]);
        _exit(CANNOT_RUN);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("watch-rank");
        return CANNOT_RUN;
    }
    const unsigned char code = (unsigned char)shell_status(status);
    const int file = open(argv[1], O_WRONLY | O_APPEND);
    if (write(file, &code, 1) != 1) {
        perror(argv[1]);
        return CANNOT_RUN;
    }
    if (WIFEXITED(status) && code != 0)
        await_others(file, strtol(argv[2], nullptr, 10));
    /* MPICH 5's launcher can miss the end of a rank, unless that is by a signal. */
    if (WIFSIGNALED(status))
        raise(SIGKILL);
    return code;
}
