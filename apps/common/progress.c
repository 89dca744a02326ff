#include "app.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LAUNCHER_DEPTH = 3 }; /* a proxy and a wrapper may stand between it and a rank */

/* Reads "PID (NAME) STATE PARENT ...". Returns the parent, or 0. */
static long inspect(long process, bool *is_launcher) {
    char text[128];
    (void)snprintf(text, sizeof text, "/proc/%ld/stat", process);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    const char *name_end = fgets(text, sizeof text, file) ? strrchr(text, ')') : nullptr;
    (void)fclose(file);
    if (!name_end)
        return 0;
    *is_launcher = fnmatch("* (@(mpirun|mpiexec|orterun|prterun)*", text, FNM_EXTMATCH) == 0;
    return strtol(name_end + strlen(") S"), nullptr, 10);
}

static bool writes_to_terminal(long process) {
    char link[64];
    char target[64] = "";
    (void)snprintf(link, sizeof link, "/proc/%ld/fd/%d", process, STDERR_FILENO);
    return readlink(link, target, sizeof target - 1) > 0 &&
           fnmatch("/dev/@(pts/|tty)*", target, FNM_EXTMATCH) == 0;
}

/* A launcher gives its ranks a pipe, so what counts is where the launcher itself writes. */
static bool user_is_at_terminal(void) {
    struct stat error_stream;
    if (fstat(STDERR_FILENO, &error_stream) != 0 || !S_ISFIFO(error_stream.st_mode))
        return isatty(STDERR_FILENO);
    long process = getppid();
    for (int depth = 0; depth < LAUNCHER_DEPTH && process > 0; depth++) {
        bool is_launcher = false;
        const long parent = inspect(process, &is_launcher);
        if (is_launcher)
            return writes_to_terminal(process);
        process = parent;
    }
    return false;
}

void app_progress(const char *unit, int64_t done, int64_t total) {
    static enum { UNKNOWN, HIDDEN, SHOWN } line = UNKNOWN;
    static double next_update;
    if (line == UNKNOWN)
        line = user_is_at_terminal() ? SHOWN : HIDDEN;
    if (line == HIDDEN)
        return;

    if (done >= total) {
        (void)fputs("\033[K", stderr);
    } else if (tern_time() >= next_update) {
        (void)fprintf(stderr, "%s %" PRId64 " of %" PRId64 "\033[K\r", unit, done, total);
        next_update = tern_time() + 0.1;
    }
}
