/* Holds, until a timer ends, what format1/zoo.c never has: reductions to signals and of arrays, a
 * subset's result for a whole grid, a grid of three axes with a PLACE hook, and keys.
 *
 * corpus/annex-* are its checkpoints, so a change to its declarations needs new ones. */
#include <tern.h>

enum { CUBES = 4, LABELS = 2, ITEMS = 3 };

static constexpr double DELAY = 0.05;

struct cube {
    int64_t results;
};

struct label {
    int64_t results;
};

#define CUBE_ENTRIES(X)            \
    X(SIGNAL, cube_create)         \
    X(SIGNAL, cube_contribute)     \
    X(SIGNAL, cube_met)            \
    X(SIGNAL, cube_called)         \
    X(ARRAY, cube_summed, float)   \
    X(ARRAY, cube_masked, int32_t) \
    X(PLACE, cube_place)
TERN_OBJECT(cube, CUBE_ENTRIES);

#define LABEL_ENTRIES(X)             \
    X(ARRAY, label_create, uint32_t) \
    X(SIGNAL, label_contribute)      \
    X(SIGNAL, label_met)             \
    X(MESSAGE, label_least, double)
TERN_OBJECT(label, LABEL_ENTRIES);

static void cube_serialise(struct cube *cube, tern_archive *archive) {
    tern_value(archive, cube);
}

static int cube_place(tern_ref ref, int ranks) {
    return (int)(tern_index_of(ref, 2) % ranks);
}

static void cube_create(struct cube *cube) {
    if (tern_index(0) || tern_index(2))
        cube_contribute(cube);
    else
        tern_signal_after(cube_contribute, tern_self(), DELAY);
}

static void cube_contribute(struct cube *) {
    static const float terms[ITEMS] = {0.1F, -1e30F, 3};
    static const int32_t masks[ITEMS] = {1, -2, 7};
    const tern_collection cubes = tern_own_collection();
    tern_barrier(cube_met);
    tern_barrier(cube_met);
    tern_allreduce_array(cube_summed, TERN_SUM, &terms[0], ITEMS);
    tern_reduce_array(cube_masked, tern_at(cubes, 1, 0, 1), TERN_AND, &masks[0], ITEMS);
    tern_contribute_signal_among(CUBES, tern_callback_to(cube_called, tern_all(cubes)), 0);
}

static void cube_met(struct cube *cube) {
    cube->results++;
}

static void cube_called(struct cube *cube) {
    cube->results++;
}

static void cube_summed(struct cube *cube, const float *sums, size_t count) {
    cube->results += count == ITEMS && sums[0] > 0;
}

static void cube_masked(struct cube *cube, const int32_t *masks, size_t count) {
    cube->results += count == ITEMS && masks[0];
}

static void label_serialise(struct label *label, tern_archive *archive) {
    tern_value(archive, label);
}

static void label_create(struct label *label, const uint32_t *number, size_t count) {
    if (count && *number)
        label_contribute(label);
    else
        tern_signal_after(label_contribute, tern_self(), DELAY);
}

static void label_contribute(struct label *label) {
    tern_barrier(label_met);
    tern_allreduce(label_least, TERN_MIN, &(double){(double)label->results});
}

static void label_met(struct label *label) {
    label->results++;
}

static void label_least(struct label *label, const double *least) {
    label->results += *least == 0;
}

static void start(int, char **) {
    tern_create_signal(cube_create, tern_grid(2, 1, CUBES / 2));
    const tern_collection labels = tern_create_empty(label, tern_keyed());
    for (uint32_t number = 0; number < LABELS; number++)
        tern_insert_array(label_create, tern_at_key(labels, &number), TERN_ANY_RANK, &number, 1);
    tern_commit(labels);
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
