/* tern-model: runs random programs on Tern, one for each seed, and holds them against the model. */
#include "trace.h"
#include "writer.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdlib.h>
#include <tern.h>
#include <unistd.h>

enum { SECONDS_PER_SEED = 60, MAX_ARGS = 32, FLAGS = 5, FLAG_SIZE = 48 };

static const char usage[] =
    "usage: mpiexec -n RANKS tern-model [--print] FIRST COUNT [--tern-FLAG...]\n"
    "Checks the seeds from FIRST on. Each picks a program, Tern's flags and how many of the ranks\n"
    "(at most 8, on one machine) to use. Flags given here replace the seed's. A line before each\n"
    "seed says how to rerun it, so after a failure or a crash, see the last line.\n"
    "  --print  also list each program\n";

struct job {
    uint64_t first, count;
    bool print;
    int own_flag_count;
    char **own_flags;
    int rank, ranks;
    MPI_Comm first_ranks[MAX_RANKS + 1]; /* by how many they are */
    struct program program;
    struct model model;
    struct trace own, all;
    uint64_t ops[OP_KIND_COUNT], arrivals, forwarded, balancing_steps;
};

struct setting {
    int ranks, argc;
    char flags[FLAGS][FLAG_SIZE];
    char *argv[MAX_ARGS + FLAGS + 2];
};

/* MPI's own waits spin, which starves the ranks at work when there are few cores. */
static void await_request(MPI_Request *request) {
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        usleep(200);
}

static void choose_setting(const struct job *job, uint64_t seed, struct setting *s) {
    static const char *const strategies[] = {"auto",  "none",    "greedy", "refine",
                                             "graph", "diffuse", "rotate", "rotate"};
    static const char *const periods[] = {"auto", "1", "1", "2"};
    static const uint64_t wraps[] = {0, 0, UINT64_C(1) << 31, UINT64_C(1) << 32};
    uint64_t draws[7];
    for (int i = 0; i < 7; i++)
        draws[i] = mix(seed, EVERY, i);
    const uint64_t wrap = wraps[draws[0] % 4];
    *s = (struct setting){.ranks = 1 + (int)(draws[1] % (uint64_t)job->ranks)};
    snprintf(s->flags[0], FLAG_SIZE, "--tern-lb=%s", strategies[draws[2] % 8]);
    snprintf(s->flags[1], FLAG_SIZE, "--tern-lb-period=%s", periods[draws[3] % 4]);
    snprintf(s->flags[2], FLAG_SIZE, "--tern-transport=%s", draws[4] % 3 ? "auto" : "mpi");
    snprintf(s->flags[3], FLAG_SIZE, "--tern-counter-start=%" PRIu64,
             wrap ? wrap - draws[5] % 20 : 0);
    snprintf(s->flags[4], FLAG_SIZE, "--tern-chaos=%" PRIu64, seed + 1);
    s->argv[s->argc++] = program_invocation_name;
    for (int i = 0; i < FLAGS - (int)(draws[6] % 2); i++)
        s->argv[s->argc++] = s->flags[i];
    for (int i = 0; i < job->own_flag_count; i++)
        s->argv[s->argc++] = job->own_flags[i];
}

static void announce(const struct job *job, const struct setting *s, uint64_t seed) {
    if (job->print)
        print_program(stdout, &job->program);
    printf("seed %" PRIu64 " on %d ranks,", seed, s->ranks);
    for (int i = 1; i < s->argc; i++)
        printf(" %s", s->argv[i]);
    printf("; to rerun: mpiexec -n %d %s %" PRIu64 " 1", job->ranks, program_invocation_name, seed);
    for (int i = 0; i < job->own_flag_count; i++)
        printf(" %s", job->own_flags[i]);
    putchar('\n');
    fflush(stdout);
}

static void gather_traces(struct job *job, MPI_Comm ranks, int rank_count) {
    const int size = (int)(job->own.count * sizeof(struct record));
    int sizes[MAX_RANKS] = {};
    int offsets[MAX_RANKS + 1] = {};
    MPI_Request request;
    MPI_Igather(&size, 1, MPI_INT, sizes, 1, MPI_INT, 0, ranks, &request);
    await_request(&request);
    for (int rank = 0; rank < rank_count; rank++)
        offsets[rank + 1] = offsets[rank] + sizes[rank];
    job->all.count = (size_t)offsets[rank_count] / sizeof(struct record);
    reserve_records(&job->all, job->all.count);
    MPI_Igatherv(job->own.records, size, MPI_BYTE, job->all.records, sizes, offsets, MPI_BYTE, 0,
                 ranks, &request);
    await_request(&request);
}

static void add_coverage(struct job *job) {
    const tern_stats stats = tern_get_stats();
    job->arrivals += stats.arrivals;
    job->forwarded += stats.forwarded;
    job->balancing_steps += stats.balancing_steps;
    for (int op = 0; op < job->program.op_count; op++)
        job->ops[job->program.ops[op].kind]++;
}

static void check_seed(struct job *job, uint64_t seed) {
    struct setting setting;
    choose_setting(job, seed, &setting);
    if (job->rank >= setting.ranks)
        return;
    MPI_Comm ranks = job->first_ranks[setting.ranks];
    MPI_Request request;
    generate(&job->program, &job->model, seed, setting.ranks);
    if (job->rank == 0)
        announce(job, &setting, seed);
    MPI_Ibarrier(ranks, &request);
    await_request(&request);

    alarm(SECONDS_PER_SEED);
    tern_open(ranks, setting.argc, setting.argv);
    const int status = run_program(&job->program, &job->own);
    add_coverage(job);
    tern_close();
    check_copies(job->rank);
    gather_traces(job, ranks, setting.ranks);
    alarm(0);

    if (job->rank == 0 && (!check_trace(&job->model, &job->all) || status != 0)) {
        fprintf(stderr, "seed %" PRIu64 " failed; Tern's status was %d\n", seed, status);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void print_coverage(const struct job *job) {
    for (int kind = 0; kind < OP_KIND_COUNT; kind++)
        printf("count of %s: %" PRIu64 "\n", op_name((enum op_kind)kind), job->ops[kind]);
    printf("count of balancing steps: %" PRIu64 "\n", job->balancing_steps);
    printf("count of objects that moved to rank 0: %" PRIu64 "\n", job->arrivals);
    printf("count of messages that rank 0 forwarded: %" PRIu64 "\n", job->forwarded);
    printf("passed: %" PRIu64 " seeds\n", job->count);
}

static bool parse_number(const char *text, uint64_t *number) {
    char *end = nullptr;
    *number = strtoull(text, &end, 10);
    return end != text && *end == '\0' && *number <= INT32_MAX;
}

static bool parse_arguments(struct job *job, int argc, char **argv) {
    static const struct option options[] = {{"print", no_argument, nullptr, 'p'},
                                            {nullptr, 0, nullptr, 0}};
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "+", options, nullptr)) != -1;
         job->print = true)
        if (option != 'p')
            return false;
    job->own_flag_count = argc - optind - 2;
    if (job->own_flag_count < 0 || job->own_flag_count > MAX_ARGS)
        return false;
    job->own_flags = argv + optind + 2;
    return parse_number(argv[optind], &job->first) && parse_number(argv[optind + 1], &job->count);
}

static void check_seeds(struct job *job) {
    for (int size = 1; size <= job->ranks; size++)
        MPI_Comm_split(MPI_COMM_WORLD, job->rank < size, 0, &job->first_ranks[size]);
    for (uint64_t i = 0; i < job->count; i++)
        check_seed(job, job->first + i);
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    await_request(&request);
    if (job->rank == 0)
        print_coverage(job);
    for (int size = 1; size <= job->ranks; size++)
        MPI_Comm_free(&job->first_ranks[size]);
    free(job->own.records);
    free(job->all.records);
}

int main(int argc, char **argv) {
    static struct job job;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    const bool understood = parse_arguments(&job, argc, argv) && job.ranks <= MAX_RANKS;
    if (understood)
        check_seeds(&job);
    else if (job.rank == 0)
        fputs(usage, stderr);
    MPI_Finalize();
    return understood ? 0 : 2;
}
