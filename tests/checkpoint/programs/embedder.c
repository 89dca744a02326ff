/* An MPI program that embeds Tern. */
#include <mpi.h>
#include <tern.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    tern_open(MPI_COMM_WORLD, argc, argv);
    const int status = tern_run(nullptr);
    tern_close();
    MPI_Finalize();
    return status;
}
