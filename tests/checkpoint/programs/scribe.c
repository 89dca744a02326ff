/* Four objects go through STEPS steps together, and each writes a line a step to its own file and
 * to one that they share. Variables, which a restart reads afresh, name a step at which the last
 * object raises SIGKILL or SIGTERM, or at which all grow. An argument names a misuse instead. */
#include <tern.h>

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SCRIBES = 4, STEPS = 100, GROWN_BYTES = 1 << 20 };

struct scribe {
    int step;
    size_t size;
    char *ballast;
};

#define SCRIBE_ENTRIES(X) X(SIGNAL, scribe_write) X(SIGNAL, scribe_met)
TERN_OBJECT(scribe, SCRIBE_ENTRIES);

static void scribe_serialise(struct scribe *scribe, tern_archive *archive) {
    tern_value(archive, &scribe->step);
    tern_value(archive, &scribe->size);
    tern_array(archive, &scribe->ballast, scribe->size);
}

static bool is_step_of(const struct scribe *scribe, const char *variable) {
    const char *step = getenv(variable);
    return step && strtol(step, nullptr, 10) == scribe->step;
}

static void scribe_write(struct scribe *scribe) {
    const int index = (int)tern_index(0);
    char path[32];
    snprintf(path, sizeof path, "own %%s %d", index);
    tern_output(path, "%d\n", scribe->step);
    tern_output(index % 2 ? "shared" : "./shared", "%d %d\n", index, scribe->step);
    if (scribe->step == STEPS - 2)
        tern_output_bytes("late", "x", 1);
    if (is_step_of(scribe, "GROW_AT"))
        scribe->ballast = calloc(scribe->size = GROWN_BYTES, 1);
    if (index == SCRIBES - 1 && is_step_of(scribe, "KILL_AT"))
        raise(SIGKILL);
    if (index == SCRIBES - 1 && is_step_of(scribe, "TERM_AT"))
        raise(SIGTERM);
    usleep(400);
    tern_barrier(scribe_met);
}

static void scribe_met(struct scribe *scribe) {
    /* The job stays here until SIGTERM ends it. A test that sends that waits for the file. */
    if (is_step_of(scribe, "STAY_AT") || is_step_of(scribe, "TERM_AT")) {
        close(creat("staying", 0600));
        tern_signal_after(scribe_met, tern_self(), 0.005);
    } else if (++scribe->step < STEPS) {
        tern_step(scribe_write);
    } else if (tern_index(0) == 0) {
        puts("finished");
    }
}

static void misuse(const char *how) {
    static char long_path[PATH_MAX + 1];
    memset(long_path, 'x', PATH_MAX);
    if (!strcmp(how, "null record"))
        tern_output_bytes("file", nullptr, 1);
    else if (!strcmp(how, "negative size"))
        tern_output_bytes("file", "x", (size_t)-1);
    else if (!strcmp(how, "null path"))
        tern_output(nullptr, "x");
    else
        tern_output(strcmp(how, "long path") ? how : long_path, "x");
}

static void start(int argc, char **argv) {
    puts("started");
    if (argc > 1)
        misuse(argv[1]);
    else
        tern_create_signal(scribe_write, tern_grid(SCRIBES));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
