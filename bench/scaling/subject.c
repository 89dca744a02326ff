/* The job that is counted. It does nothing unasked: its first object watches the board. */
#include "counters.h"

#include "runtime/controller.h"

static constexpr double LOOK_SECONDS = 0.002;
static constexpr double LIGHT_LOAD = 0.001;

enum { HEAVY_EVERY = 4 }; /* ranks */

struct cell {
    int64_t words[OBJECT_BYTES / sizeof(int64_t)];
};
#define CELL_ENTRIES(X)  \
    X(SIGNAL, cell_join) \
    X(SIGNAL, cell_watch) X(SIGNAL, cell_add) X(MESSAGE, cell_check, int64_t) X(SIGNAL, cell_step)
TERN_OBJECT(cell, CELL_ENTRIES);

/* As many again, which a hook deals out like cards. */
struct card {
    char nothing;
};
#define CARD_ENTRIES(X) X(MESSAGE, card_join, tern_ref) X(PLACE, card_place)
TERN_OBJECT(card, CARD_ENTRIES);

static void cell_serialise(struct cell *self, tern_archive *archive) {
    tern_bytes(archive, self->words, sizeof self->words);
}

static void cell_join(struct cell *self) {
    self->words[0] = tern_index(0);
    tern_set_load(LIGHT_LOAD * (tern_rank() % HEAVY_EVERY ? 1 : 2));
    tern_pin(tern_index(0) == 0);
    if (tern_index(0) == 0)
        tern_signal(cell_watch, tern_self());
}

static void cell_watch(struct cell *) {
    static const struct controller bystander = {.name = "bystander"};
    const tern_collection cells = tern_own_collection();
    const tern_ref first = tern_self();
    switch (atomic_exchange(&board->errand, ERRAND_NONE)) {
    case ERRAND_REDUCE:
        tern_signal(cell_add, tern_all(cells));
        break;
    case ERRAND_PAUSE:
        pause_soon(&bystander, true);
        break;
    case ERRAND_STEP:
        tern_signal(cell_step, tern_all(cells));
        break;
    case ERRAND_CREATE:
        tern_create(card_join, tern_grid(tern_extent(cells, 0)), &first);
        break;
    case ERRAND_NONE:
        break;
    }
    tern_signal_after(cell_watch, first, LOOK_SECONDS);
}

static void cell_add(struct cell *self) {
    tern_reduce(cell_check, tern_at(tern_own_collection(), 0), TERN_SUM, &self->words[0]);
}

static void cell_check(struct cell *, const int64_t *sum) {
    const int64_t count = tern_extent(tern_own_collection(), 0);
    if (*sum != count * (count - 1) / 2)
        tern_fail("wrong result: the sum of the indices is off");
    board->results++;
}

static void cell_step(struct cell *) {
    tern_mark_step();
}

static void card_serialise(struct card *self, tern_archive *archive) {
    tern_value(archive, &self->nothing);
}

static int card_place(tern_ref card, int ranks) {
    own_row->counts[PLACINGS]++;
    return (int)(tern_index_of(card, 0) % ranks);
}

static void card_join(struct card *, const tern_ref *first) {
    const int64_t index = tern_index(0);
    if (index % tern_ranks() != tern_rank())
        tern_fail("wrong result: an object began on another rank than its hook gave");
    tern_reduce(cell_check, *first, TERN_SUM, &index);
}

static void start(int, char **) {
    tern_create_signal(cell_join, tern_grid((int64_t)OBJECTS_A_RANK * tern_ranks()));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
