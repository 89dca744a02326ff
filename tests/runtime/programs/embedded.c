/* An MPI program whose even and odd ranks each run a Tern job of their own, several times. */
#include <mpi.h>
#include <stdio.h>
#include <tern.h>

enum { COUNTERS = 6, FIRST_STATUS = 3 };

/* On each job's rank 0. */
static tern_collection counters;
static int increment;

static int total; /* on whichever rank got the result */

struct counter {
    int value;
};
#define COUNTER_ENTRIES(X) \
    X(MESSAGE, counter_add, int) X(MESSAGE, counter_stop, int) X(MESSAGE, counter_total, int)
TERN_OBJECT(counter, COUNTER_ENTRIES);

static void counter_serialise(struct counter *self, tern_archive *archive) {
    tern_value(archive, &self->value);
}

static void counter_add(struct counter *self, const int *amount) {
    const tern_ref first = tern_at(tern_own_collection(), 0);
    const bool first_run = self->value == 0;
    self->value += *amount;
    if (first_run)
        tern_reduce(counter_stop, first, TERN_SUM, &self->value);
    else
        tern_reduce(counter_total, first, TERN_SUM, &self->value);
    tern_migrate((tern_rank() + 1) % tern_ranks());
}

/* Leaves a message behind, which runs just once, in this run or the next. */
static void counter_stop(struct counter *self, const int *sum) {
    (void)self;
    tern_exit(FIRST_STATUS);
    tern_send(counter_total, tern_self(), sum);
}

static void counter_total(struct counter *self, const int *sum) {
    (void)self;
    total += *sum;
}

static void first_run(int argc, char **argv) {
    (void)argc, (void)argv;
    counters = tern_create(counter_add, tern_grid(COUNTERS), &increment);
}

static void second_run(int argc, char **argv) {
    (void)argc, (void)argv;
    tern_send(counter_add, tern_all(counters), &increment);
}

static void require(bool holds, const char *what) {
    if (!holds)
        tern_fail("wrong: %s", what);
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
    require(tern_run(first_run) == FIRST_STATUS, "the first status");
    MPI_Barrier(half);
    require(tern_run(second_run) == 0, "the second status");
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, half);
    require(total == (1 + 2) * COUNTERS * increment, "the total");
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
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    increment = 10 + rank % 2;
    use_tern(half, argc, argv);
    use_tern(half, argc, argv);
    if (rank < 2)
        printf("half %d: %d\n", rank, total);
    MPI_Comm_free(&half);
    MPI_Finalize();
    return 0;
}
