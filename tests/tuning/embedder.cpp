// Two runs of an MPI program in C++. Each prints the knob's value for step 0. With an argument, the
// first run leaves its object behind.
#include <mpi.h>
#include <tern.h>

#include <cstdio>

TERN_DECLARE_KNOB(width);
TERN_KNOB(width, -1000000, 1000000, 7, TERN_LESS_GRAIN | TERN_MORE_OVERLAP);
TERN_KNOB(depth, 3, 3, 3);

static bool leaves_object;

struct walker {
    int steps;
};

#define WALKER_ENTRIES(X) X(SIGNAL, walker_step)
TERN_OBJECT(walker, WALKER_ENTRIES);

static void walker_serialise(struct walker *self, tern_archive *archive) {
    tern_value(archive, &self->steps);
}

static void walker_step(struct walker *self) {
    const long long value = tern_knob(width);
    if (self->steps++ == 0)
        std::printf("width: %lld\n", value);
    if (value == 7)
        tern_step(walker_step);
    else if (!leaves_object)
        tern_destroy(tern_own_collection());
}

static void start(int, char **) {
    tern_create_signal(walker_step, tern_grid(1));
}

int main(int argc, char **argv) {
    leaves_object = argc > 1;
    MPI_Init(&argc, &argv);
    tern_open(MPI_COMM_WORLD, argc, argv);
    int status = tern_run(start);
    status |= tern_run(start);
    tern_close();
    MPI_Finalize();
    return status;
}
