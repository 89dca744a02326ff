#include "runtime/transport/world.h"

#include "runtime/base/memory.h"
#include "runtime/transport/farewell.h"

#include <dlfcn.h>
#include <jansson.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct world world;

static MPI_Comm everyone, neighbours;
static bool started_here, spans_hosts;

/* Started by another MPI's launcher, each process thinks that it is the whole job. */
static void check_launcher(void) {
    static const char *const variables[][2] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                               {"PMI_SIZE", "PMI_RANK"}};
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (size_t i = 0; ranks == 1 && i < COUNT_OF(variables); i++) {
        const char *size = getenv(variables[i][0]);
        const char *rank = getenv(variables[i][1]);
        if (!size || !rank || strtol(size, nullptr, 10) < 2)
            continue;
        if (strtol(rank, nullptr, 10) == 0)
            (void)fprintf(stderr,
                          "tern: the launcher started %s processes, but MPI sees only 1; use the "
                          "mpirun of the MPI that this program was built with\n",
                          size);
        else
            sleep(1); /* the first exit may end the others, before the message is out */
        world_exit(1);
    }
}

int world_start(int *argc, char ***argv) {
    int started;
    MPI_Initialized(&started);
    if (!started) {
        int provided;
        MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
        started_here = true;
    }
    check_launcher();
    return MPI_Comm_c2f(MPI_COMM_WORLD);
}

int world_identify(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    Dl_info library = {};
    (void)dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &library);
    json_t *line =
        json_pack("{ss si ss% ss}", "is", "tern", "protocol", 1, "mpi", version,
                  strcspn(version, "\n"), "library", library.dli_fname ? library.dli_fname : "");
    const bool written = line && !json_dumpf(line, stdout, JSON_COMPACT) && puts("") >= 0;
    json_decref(line);
    return !written;
}

static void finalise(void) {
    if (!farewell_without_mpi(spans_hosts))
        MPI_Finalize();
}

void world_finish(void) {
    if (started_here)
        finalise();
}

static void adopt(struct roster *roster) {
    free(world.roster);
    world.roster = roster;
    world.rank = roster_rank(roster, world.process);
    world.ranks = roster->ranks;
    world.mate_count = 0;
    for (int seat = 0; seat < world.seats; seat++) {
        const int rank = roster_rank(roster, world.seated[seat]);
        if (rank >= 0)
            world.mates[world.mate_count++] = rank;
    }
}

void world_open(int handle) {
    MPI_Comm_dup(MPI_Comm_f2c(handle), &everyone);
    MPI_Comm_set_errhandler(everyone, MPI_ERRORS_ARE_FATAL);
    world.handle = MPI_Comm_c2f(everyone);
    MPI_Comm_rank(everyone, &world.rank);
    MPI_Comm_size(everyone, &world.ranks);
    MPI_Comm_split_type(everyone, MPI_COMM_TYPE_SHARED, world.rank, MPI_INFO_NULL, &neighbours);
    MPI_Comm_rank(neighbours, &world.seat);
    MPI_Comm_size(neighbours, &world.seats);
    spans_hosts = world.seats < world.ranks;
    world.seated = memory_zeroed((size_t)world.seats, sizeof *world.seated);
    world_collect_on_host(&world.rank, world.seated, sizeof world.rank);
    world.process = world.rank;
    world.processes = world.ranks;
    world.mates = memory_zeroed((size_t)world.seats, sizeof *world.mates);
    adopt(roster_of_all(world.processes));
}

void world_regroup(const struct roster *roster, int32_t epoch) {
    world.epoch = epoch;
    adopt(roster_copy(roster));
}

void world_close(void) {
    MPI_Comm_free(&neighbours);
    MPI_Comm_free(&everyone);
    free(world.seated);
    free(world.mates);
    free(world.roster);
    world = (struct world){};
}

static int compare_ranks(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

int world_seat_of(int process) {
    const int *found =
        bsearch(&process, world.seated, (size_t)world.seats, sizeof process, compare_ranks);
    return found ? (int)(found - world.seated) : -1;
}

/* MPI's own waits spin, which starves the awaited rank where two share a processor. */
static void await(MPI_Request *request) {
    for (int done = 0;; sched_yield()) {
        MPI_Request_get_status(*request, &done, MPI_STATUS_IGNORE);
        if (done)
            return;
    }
}

/* Makes the non-blocking MPI call `call` and waits for it. */
#define COMPLETE(call, ...)                    \
    do {                                       \
        MPI_Request request;                   \
        call(__VA_ARGS__, &request);           \
        await(&request);                       \
        MPI_Wait(&request, MPI_STATUS_IGNORE); \
    } while (0)

void world_share(void *bytes, size_t size) {
    COMPLETE(MPI_Ibcast, bytes, (int)size, MPI_BYTE, 0, everyone);
}

void world_share_on_host(void *bytes, size_t size) {
    COMPLETE(MPI_Ibcast, bytes, (int)size, MPI_BYTE, 0, neighbours);
}

void world_collect_on_host(const void *mine, void *all, size_t size_each) {
    COMPLETE(MPI_Iallgather, mine, (int)size_each, MPI_BYTE, all, (int)size_each, MPI_BYTE,
             neighbours);
}

void world_merge_on_host(void *bytes, size_t size) {
    void *mine = memcpy(memory_get(size), bytes, size);
    COMPLETE(MPI_Iallreduce, mine, bytes, (int)size, MPI_BYTE, MPI_BOR, neighbours);
    free(mine);
}

static double least_of(double mine, MPI_Comm among) {
    double least;
    COMPLETE(MPI_Iallreduce, &mine, &least, 1, MPI_DOUBLE, MPI_MIN, among);
    return least;
}

void world_meet_on_host(void) {
    (void)least_of(0, neighbours);
}

double world_least(double mine) {
    return least_of(mine, everyone);
}

void world_agree(const struct text *problem) {
    const int first = (int)world_least(problem->length ? world.rank : world.ranks);
    if (first == world.ranks)
        return;
    if (first == world.rank)
        (void)fprintf(stderr, "tern: %s\n", problem->chars);
    (void)world_least(0);
    world_exit(1);
}

static bool is_unread_pipe(int descriptor) {
    struct stat file;
    int unread;
    return !fstat(descriptor, &file) && S_ISFIFO(file.st_mode) &&
           !ioctl(descriptor, FIONREAD, &unread) && unread > 0;
}

/* MPICH's launcher drops what it hasn't yet read when it hears of an abort. */
static void abort_after_output(int status) {
    for (int ms = 0; ms < 2000 && (is_unread_pipe(STDERR_FILENO) || is_unread_pipe(STDOUT_FILENO));
         ms++)
        usleep(1000);
    MPI_Abort(MPI_COMM_WORLD, status);
}

void world_exit(int status) {
    int ranks;
    (void)fflush(nullptr);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* Finalising would wait for the program's other ranks, which know nothing of this. */
    if (world.processes && ranks != world.processes)
        abort_after_output(status);
    finalise();
    /* Not _exit: MPICH 5 takes leave of its launcher in an exit handler, or is taken for dead. */
    exit(status);
}

void world_abort(void) {
    (void)fflush(nullptr);
    if (world.processes > 1)
        abort_after_output(1);
    _exit(1);
}
