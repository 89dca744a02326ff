/* A program that tests steer through files: run-subject FOLDER [ACTION [WORD]...]
 *
 * It steps, with a state that it checks, until FOLDER/end exists. While FOLDER/block exists a
 * handler doesn't return, and has made FOLDER/blocked. With FOLDER/flood it prints flood.h's bytes
 * and ends. With FOLDER/wish it asks for 3 ranks, with FOLDER/fail it fails, with FOLDER/exit it
 * exits, and with LIMITED set it runs on 2 to 4. With HEAVY set, each object grows by a MiB in its
 * first step. FOLDER/agent links to the agent's socket. An action comes in place of all that. */
#include "flood.h"

#include <tern.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CELLS = 6, STEP_MICROSECONDS = 2000, STRIDE = 7919, BALLAST = 1 << 20 };

static int folder = -1;

struct cell {
    int64_t step, value;
    unsigned char *ballast; /* or nullptr */
};

#define CELL_ENTRIES(X)  \
    X(SIGNAL, cell_work) \
    X(MESSAGE, cell_decide, int64_t)
TERN_OBJECT(cell, CELL_ENTRIES);

static void cell_serialise(struct cell *cell, tern_archive *archive) {
    tern_value(archive, &cell->step);
    tern_value(archive, &cell->value);
    tern_array(archive, &cell->ballast, BALLAST);
}

static bool exists(const char *name) {
    return !faccessat(folder, name, F_OK, 0);
}

static void flood(void) {
    static unsigned char bytes[FLOOD_BYTES];
    for (size_t i = 0; i < FLOOD_BYTES; i++)
        bytes[i] = flood_byte(i);
    fwrite(bytes, 1, FLOOD_BYTES, stdout);
    fflush(stdout);
}

static int64_t obey(void) {
    usleep(STEP_MICROSECONDS);
    for (; exists("block"); usleep(STEP_MICROSECONDS))
        mkdirat(folder, "blocked", 0700);
    if (exists("exit"))
        tern_exit(7);
    if (exists("wish"))
        tern_request_ranks(3);
    if (exists("fail"))
        tern_fail("failed on purpose");
    if (!exists("flood"))
        return exists("end");
    flood();
    return 1;
}

static void cell_work(struct cell *cell) {
    if (!cell->step && getenv("HEAVY") && (cell->ballast = malloc(BALLAST)))
        memset(cell->ballast, 1 + (int)tern_index(0), BALLAST);
    cell->step++;
    cell->value += STRIDE + tern_index(0);
    const int64_t end = tern_index(0) == (getenv("OBEYS_LAST") ? CELLS - 1 : 0) ? obey() : 0;
    tern_allreduce(cell_decide, TERN_MAX, &end);
}

static void cell_decide(struct cell *cell, const int64_t *end) {
    if (cell->value != cell->step * (STRIDE + tern_index(0)) ||
        (getenv("HEAVY") && cell->ballast[cell->value % BALLAST] != 1 + tern_index(0)))
        tern_fail("a cell's state is wrong");
    if (!*end)
        tern_step(cell_work);
    else if (tern_index(0) == 0)
        fprintf(stderr, "steps: %lld\nranks: %d\n", (long long)cell->step, tern_ranks());
}

static void act(const char *action, char **words) {
    if (!strcmp(action, "exit"))
        tern_exit((int)strtol(*words, nullptr, 10));
    else if (!strcmp(action, "fail"))
        tern_fail("failed on purpose");
    else if (!strcmp(action, "raise"))
        raise((int)strtol(*words, nullptr, 10));
    else if (!strcmp(action, "getenv"))
        printf("[%s]\n", getenv(*words) ? getenv(*words) : "");
    else
        for (; *words; words++)
            printf("[%s]\n", *words);
}

static void start(int argc, char **argv) {
    fputs("started\n", stderr);
    if (getenv("LIMITED"))
        tern_limit_ranks(2, 4);
    if (argc > 2)
        act(argv[2], argv + 3);
    else
        tern_create_signal(cell_work, tern_grid(CELLS));
}

static void note_signal(int number) {
    const char *line = number == SIGUSR1 ? "usr1\n" : "usr2\n";
    if (write(STDERR_FILENO, line, sizeof "usr1") < 0)
        _exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    const char *agent = getenv("TERN_AGENT");
    folder = argc > 1 ? open(argv[1], O_RDONLY | O_DIRECTORY) : -1;
    if (agent && symlinkat(agent, folder, "agent") && !exists("."))
        return EXIT_FAILURE;
    const struct sigaction noting = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &noting, nullptr);
    sigaction(SIGUSR2, &noting, nullptr);
    const int status = tern_main(argc, argv, start);
    return argc > 2 && !strcmp(argv[argc - 2], "return") ? (int)strtol(argv[argc - 1], nullptr, 10)
                                                         : status;
}
