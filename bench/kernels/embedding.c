/* Tern inside an MPI program: each run broadcasts to a grid, and ends when nothing is left. */
#include "kernels.h"
#include "peers/raw_mpi.h"

#include <mpi.h>

#define GUEST_ENTRIES(X) X(SIGNAL, guest_count)
STATELESS(guest, GUEST_ENTRIES);

static struct {
    int argc;
    char **argv;
    int64_t objects;
    tern_collection guests;
    bool open;
} host;

static void guest_count(struct guest *) {
    tally += tern_index(0);
}

static void create_guests(int, char **) {
    host.guests = tern_create_signal(guest_count, tern_grid(host.objects));
}

static void call_guests(int, char **) {
    tern_signal(guest_count, tern_all(host.guests));
}

static void close_tern(void) {
    if (host.open) {
        tern_close();
    }
    host.open = false;
}

static struct raw_turn embed(const struct work *work, int) {
    tern_start *start = host.open ? call_guests : create_guests;
    if (!host.open) {
        tern_open(MPI_COMM_WORLD, host.argc, host.argv);
        host.open = true;
    }
    tally = 0;
    if (tern_run(start) != 0) {
        tern_fail("an embedded run failed");
    }
    if (work->variant == REOPENED) {
        close_tern();
    }
    return (struct raw_turn){1, tally, sum_below(work->objects)};
}

int run_embedded(const struct work *work, int argc, char **argv) {
    host.argc = argc;
    host.argv = argv;
    host.objects = work->objects;
    return run_raw(embed, close_tern, work);
}
