/* A program without Tern, for testing the harness itself. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static int count_hosts(void) {
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    int rank = 0, hosts = 0;
    MPI_Comm_rank(host, &rank);
    MPI_Comm_free(&host);
    MPI_Allreduce(&(int){rank == 0}, &hosts, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return hosts;
}

static void *volatile lost;

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0, ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int hosts = count_hosts();
    const char *argument = argc > 1 ? argv[1] : "";
    struct statvfs shm;
    if (rank == 0 && statvfs("/dev/shm", &shm) == 0)
        printf("ranks: %d\nhosts: %d\nargument: %s\nshm: %lu\n", ranks, hosts, argument,
               shm.f_blocks * shm.f_frsize);
    if (hosts > 1) /* MPICH 4 can hang in MPI_Finalize while another rank still polls TCP */
        usleep(100000);
    MPI_Finalize();
    if (strcmp(argument, "leak") == 0) {
        close(STDERR_FILENO); /* the harness would fail the test on seeing the report */
        for (int i = 0; i < 100; i++)
            lost = malloc(100);
    }
    return strcmp(argument, "last-fails") == 0 && rank == ranks - 1 ? 7 : 0;
}
