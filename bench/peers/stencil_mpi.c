/* The stencil app in plain MPI: the same kernel, arguments and closing lines, one block a rank. */
#include "common/fail.h"
#include "common/memory.h"
#include "common/result.h"
#include "stencil/kernel.h"

#include <err.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdlib.h>

void app_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

/* The buffers and persistent requests for the sides that have a neighbour. */
struct exchange {
    int links;
    enum stencil_side side[STENCIL_SIDES];
    double *outgoing[STENCIL_SIDES], *incoming[STENCIL_SIDES];
    MPI_Request send[STENCIL_SIDES], receive[STENCIL_SIDES];
};

static void exchange_open(struct exchange *exchange, const struct stencil_block *block, int rank,
                          int across) {
    exchange->links = 0;
    for (enum stencil_side side = 0; side < STENCIL_SIDES; side++) {
        const size_t count = stencil_halo_count(block, side);
        if (count == 0)
            continue;
        const int link = exchange->links++;
        const int peer = rank + stencil_offset[side][0] * across + stencil_offset[side][1];
        exchange->side[link] = side;
        exchange->outgoing[link] = app_allocate(count, sizeof(double));
        exchange->incoming[link] = app_allocate(count, sizeof(double));
        MPI_Send_init(exchange->outgoing[link], (int)count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD,
                      &exchange->send[link]);
        MPI_Recv_init(exchange->incoming[link], (int)count, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD,
                      &exchange->receive[link]);
    }
}

static void exchange_run(struct exchange *exchange, struct stencil_block *block) {
    MPI_Status statuses[STENCIL_SIDES];
    MPI_Startall(exchange->links, exchange->receive);
    for (int link = 0; link < exchange->links; link++) {
        stencil_pack(block, exchange->side[link], exchange->outgoing[link]);
        MPI_Start(&exchange->send[link]);
    }
    MPI_Waitall(exchange->links, exchange->receive, statuses);
    for (int link = 0; link < exchange->links; link++)
        stencil_unpack(block, exchange->side[link], exchange->incoming[link]);
    MPI_Waitall(exchange->links, exchange->send, statuses);
}

static void exchange_close(struct exchange *exchange) {
    for (int link = 0; link < exchange->links; link++) {
        MPI_Request_free(&exchange->send[link]);
        MPI_Request_free(&exchange->receive[link]);
        free(exchange->outgoing[link]);
        free(exchange->incoming[link]);
    }
}

/* Runs the steps. Returns the seconds of the timed ones, and adds those in the kernel to `busy`. */
static double iterate(struct exchange *exchange, struct stencil_block *block, int64_t steps,
                      double *busy) {
    exchange_run(exchange, block);
    stencil_step(block, 1);
    MPI_Barrier(MPI_COMM_WORLD);
    const double began = MPI_Wtime();
    for (int64_t step = 0; step < steps; step++) {
        exchange_run(exchange, block);
        const double before = MPI_Wtime();
        stencil_step(block, 1);
        *busy += MPI_Wtime() - before;
    }
    return MPI_Wtime() - began;
}

static double combine(double value, MPI_Op op) {
    double result = 0;
    MPI_Allreduce(&value, &result, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
    return result;
}

static int solve(const struct stencil_problem *problem, int rank, int ranks) {
    const int across = (int)problem->blocks[1];
    struct stencil_block block = stencil_create(problem, rank / across, rank % across);
    struct exchange exchange;
    double busy = 0;
    exchange_open(&exchange, &block, rank, across);
    const double seconds = combine(iterate(&exchange, &block, problem->steps, &busy), MPI_MAX);
    exchange_close(&exchange);

    const double most_busy = combine(busy, MPI_MAX);
    const double mean_busy = combine(busy, MPI_SUM) / ranks;
    uint64_t own[STENCIL_TOTALS];
    uint64_t totals[STENCIL_TOTALS];
    stencil_tally(&block, problem->steps + 1, own);
    MPI_Reduce(own, totals, STENCIL_TOTALS, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    free(block.in);
    free(block.out);
    if (rank != 0)
        return EXIT_SUCCESS;
    stencil_print_rate(problem, seconds);
    return app_print_result(most_busy / mean_busy, stencil_verified(problem, totals),
                            totals[STENCIL_CHECKSUM], seconds);
}

/* --blocks is followed if it makes one block a rank, so that one command line serves both
 * programs. After --help, there are no blocks. */
static struct stencil_problem read_problem(int argc, char **argv, int ranks) {
    struct stencil_problem problem;
    if (!stencil_parse(argc, argv, &problem))
        return (struct stencil_problem){};
    if (problem.blocks[0] * problem.blocks[1] != ranks)
        stencil_cut(&problem, ranks);
    if (problem.blocks[0] * problem.blocks[1] != ranks)
        app_fail("--size is too small to give each of %d ranks a block", ranks);
    stencil_require_feasible(&problem, ranks);
    return problem;
}

int main(int argc, char **argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    struct stencil_problem problem = {};
    if (rank == 0)
        problem = read_problem(argc, argv, ranks);
    MPI_Bcast(&problem, sizeof problem, MPI_BYTE, 0, MPI_COMM_WORLD);
    const int status = problem.blocks[0] > 0 ? solve(&problem, rank, ranks) : EXIT_SUCCESS;
    MPI_Finalize();
    return status;
}
