/* A user's program: user FOLDER [crash]
 *
 * Half of its cells are heavy, and all those start on rank 0. Once one has moved, it makes
 * FOLDER/balanced. When FOLDER/kill appears, a rank renames it and kills itself, and the job that
 * is restored then ends. */
#include <tern.h>

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CELLS = 8, STEP_MICROSECONDS = 500 };

/* Tern has these names inside, and a program must be free to use them. */
int world, registry;

static int folder;

struct cell {
    int64_t steps, sum;
};

#define CELL_ENTRIES(X)  \
    X(SIGNAL, cell_work) \
    X(MESSAGE, cell_decide, int64_t)
TERN_OBJECT(cell, CELL_ENTRIES);

static void cell_serialise(struct cell *cell, tern_archive *archive) {
    tern_value(archive, cell);
}

static void cell_work(struct cell *cell) {
    const bool heavy = tern_index(0) < CELLS / 2;
    usleep(heavy ? STEP_MICROSECONDS : 0);
    tern_set_load(heavy ? 1e-3 : 1e-6);
    cell->sum += ++cell->steps;
    if (heavy && tern_rank() != 0)
        mkdirat(folder, "balanced", 0700);
    if (tern_index(0) == 0 && !renameat(folder, "kill", folder, "killed"))
        raise(SIGKILL);
    const int64_t end = tern_index(0) == 0 && !faccessat(folder, "killed", F_OK, 0);
    tern_allreduce(cell_decide, TERN_MAX, &end);
}

static void cell_decide(struct cell *cell, const int64_t *end) {
    if (cell->sum != cell->steps * (cell->steps + 1) / 2)
        tern_fail("a cell's state is wrong");
    if (!*end)
        tern_step(cell_work);
    else if (tern_index(0) == 0)
        printf("ended after %" PRId64 " steps\n", cell->steps);
}

static void start(int argc, char **argv) {
    (void)argv;
    fputs("started\n", stderr);
    if (argc > 2)
        abort();
    tern_create_signal(cell_work, tern_grid(CELLS));
}

int main(int argc, char **argv) {
    folder = argc > 1 ? open(argv[1], O_RDONLY | O_DIRECTORY) : -1;
    return tern_main(argc, argv, start);
}
