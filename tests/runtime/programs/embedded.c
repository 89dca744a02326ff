/* An MPI program whose even and odd ranks each run a Tern job of their own, several times.
 * With an argument, all ranks run one job: whole, fail-when-open or fail-when-closing. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <tern.h>

enum { COUNTERS = 6, FIRST_STATUS = 3 };

/* On each job's rank 0. */
static tern_collection counters;
static int increment;

static int total; /* on whichever rank got the result */

static const char *mode = "";

TERN_CONFIG(run_number, int);
static int runs_begun;

static void require(bool holds, const char *what) {
    if (!holds)
        tern_fail("wrong: %s", what);
}

struct counter {
    int value;
};
/* clang-format off */
#define COUNTER_ENTRIES(X)         \
    X(MESSAGE, counter_add, int)   \
    X(MESSAGE, counter_stop, int)  \
    X(MESSAGE, counter_total, int) \
    X(RESTORED, counter_arrive)    \
    X(DESTROY, counter_leave)
/* clang-format on */
TERN_OBJECT(counter, COUNTER_ENTRIES);

static void counter_serialise(struct counter *self, tern_archive *archive) {
    tern_value(archive, &self->value);
}

static void counter_arrive(struct counter *) {
    require(run_number && *run_number == runs_begun, "the configuration in a hook");
}

static void counter_leave(struct counter *self) {
    if (strcmp(mode, "fail-when-closing") == 0 && runs_begun == 0 && tern_rank() == 1)
        tern_fail("%s with %d", mode, self->value);
}

static void counter_add(struct counter *self, const int *amount) {
    const tern_ref first = tern_at(tern_own_collection(), 0);
    const bool first_run = self->value == 0;
    self->value += *amount;
    if (first_run)
        tern_reduce(counter_stop, first, TERN_SUM, &self->value);
    else
        tern_reduce(counter_total, first, TERN_SUM, &self->value);
    tern_migrate((tern_rank() + tern_ranks() - 1) % tern_ranks());
}

/* Leaves a message behind, which runs just once, in this run or the next. */
static void counter_stop(struct counter *, const int *sum) {
    tern_exit(FIRST_STATUS);
    tern_send(counter_total, tern_self(), sum);
}

static void counter_total(struct counter *, const int *sum) {
    total += *sum;
}

static void first_run(int, char **) {
    tern_configure(run_number, &runs_begun);
    counters = tern_create(counter_add, tern_grid(COUNTERS), &increment);
}

static void second_run(int, char **) {
    tern_configure(run_number, &runs_begun);
    tern_send(counter_add, tern_all(counters), &increment);
}

static void use_tern(MPI_Comm half, int argc, char **argv) {
    int rank = 0, ranks = 0, own_message = 0;
    MPI_Comm_rank(half, &rank);
    MPI_Comm_size(half, &ranks);
    /* Would swallow one of Tern's messages, were they sent on this communicator. */
    MPI_Request pending;
    MPI_Irecv(&own_message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &pending);

    total = 0;
    tern_open(half, argc, argv);
    require(tern_rank() == rank && tern_ranks() == ranks, "the rank");
    if (strcmp(mode, "fail-when-open") == 0)
        tern_fail("%s", mode);
    runs_begun = 1;
    require(tern_run(first_run) == FIRST_STATUS, "the first status");
    MPI_Barrier(half);
    runs_begun = 2;
    require(tern_run(second_run) == 0, "the second status");
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, half);
    require(total == (1 + 2) * COUNTERS * increment, "the total");
    runs_begun = 0;
    tern_close();

    MPI_Send(&increment, 1, MPI_INT, rank, 0, half);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    require(own_message == increment, "the program's own message");
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm half;
    if (argc > 1 && argv[1][0] != '-')
        mode = argv[1];
    const int colour = *mode ? 0 : rank % 2;
    MPI_Comm_split(MPI_COMM_WORLD, colour, -rank, &half);
    increment = 10 + colour;
    use_tern(half, argc, argv);
    use_tern(half, argc, argv);
    if (rank < 2)
        printf("half %d: %d\n", rank, total);
    MPI_Comm_free(&half);
    MPI_Finalize();
    return 0;
}
