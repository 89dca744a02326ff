#include "raw_mpi.h"

#include "driver/machine.h"

#include <err.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static void need_two_ranks(void) {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != 2) {
        errx(EXIT_FAILURE, "this case needs 2 ranks");
    }
}

struct raw_turn raw_hop(const struct work *work, int rank) {
    static int64_t *out;
    static int64_t *in;
    const size_t count = word_count(work);
    if (!out) {
        need_two_ranks();
        out = new_words(count);
        in = new_words(count);
    }
    const int64_t hops = 2 * work->rounds;
    int64_t tally = 0;
    for (int64_t left = hops - 1; left >= 0; left--) {
        if (left % 2 != rank) {
            out[0] = left;
            MPI_Send(out, (int)count, MPI_INT64_T, 1 - rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(in, (int)count, MPI_INT64_T, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            tally += read_payload(work, in, count);
        }
    }
    return (struct raw_turn){hops, tally, payload_total(work, hops)};
}

/* One MPI message a ball, with all the balls in the air at once. */
struct raw_turn raw_flood(const struct work *work, int rank) {
    need_two_ranks();
    const int pairs = (int)work->objects / 2;
    int64_t *balls = new_words((size_t)pairs);
    MPI_Request *requests = calloc((size_t)pairs, sizeof(MPI_Request));
    MPI_Status *statuses = calloc((size_t)pairs, sizeof *statuses);
    if (!requests || !statuses) {
        err(EXIT_FAILURE, "cannot allocate requests");
    }
    int64_t tally = 0;
    for (int64_t left = 2 * work->rounds - 1; left >= 0; left--) {
        const int sending = left % 2 != rank;
        for (int i = 0; i < pairs; i++) {
            if (sending) {
                balls[i] = left;
                MPI_Isend(&balls[i], 1, MPI_INT64_T, 1 - rank, 0, MPI_COMM_WORLD, &requests[i]);
            } else {
                MPI_Irecv(&balls[i], 1, MPI_INT64_T, 1 - rank, 0, MPI_COMM_WORLD, &requests[i]);
            }
        }
        MPI_Waitall(pairs, requests, statuses);
        tally += sending ? 0 : sum_words(balls, (size_t)pairs);
    }
    free(statuses);
    free(requests);
    free(balls);
    return (struct raw_turn){work->objects * work->rounds, tally,
                             pairs * sum_below(2 * work->rounds)};
}

struct raw_turn raw_reduce(const struct work *work, int rank) {
    int64_t value = rank == 0;
    int64_t sum = 0;
    MPI_Bcast(&value, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    value *= rank;
    MPI_Reduce(&value, &sum, 1, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    return (struct raw_turn){1, sum, sum_below(work->objects)};
}

struct raw_turn raw_nothing(const struct work *, int) {
    return (struct raw_turn){1, 0, 0};
}

static double run_lap(raw_kernel *function, const struct work *work, int rank) {
    struct raw_turn lap = {};
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = now();
    for (int64_t i = 0; i < work->turns; i++) {
        const struct raw_turn turn = function(work, rank);
        lap.operations += turn.operations;
        lap.tally += turn.tally;
        lap.expected += turn.expected;
    }
    const double seconds = now() - start;
    int64_t tally = 0;
    MPI_Allreduce(&lap.tally, &tally, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (tally != lap.expected) {
        errx(EXIT_FAILURE, "wrong result: tallied %" PRId64 ", not %" PRId64, tally, lap.expected);
    }
    return seconds / (double)lap.operations;
}

int run_raw(raw_kernel *function, void (*finish)(void), const struct work *work) {
    static struct laps laps;
    int rank = 0;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    while (laps.count < (size_t)work->laps) {
        laps.seconds[laps.count++] = run_lap(function, work, rank);
    }
    if (finish) {
        finish();
    }
    if (rank == 0) {
        (void)print_laps(&laps);
    }
    /* Over TCP, MPICH 4.0 can hang if a rank finalises while another is still inside a call. */
    if (getenv(HOST_VARIABLE)) {
        usleep(50000);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
