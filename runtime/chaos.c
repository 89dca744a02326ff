#include "runtime/chaos.h"

#include "runtime/model/location.h"

enum { MOVE_ONE_IN = 8, STALL_ONE_IN = 64, LONGEST_STALL = 32 };

static struct {
    uint64_t random;
    uint64_t stall;
} chaos;

static uint64_t below(uint64_t limit) {
    return random_next(&chaos.random) % limit;
}

void chaos_open(uint64_t seed) {
    chaos.random = scramble(seed) ^ scramble(~(uint64_t)world.rank);
    chaos.stall = 0;
}

void chaos_shuffle(struct queue *queue) {
    struct msg **first = queue_at(queue, 0);
    struct msg **chosen = queue_at(queue, below(queue_count(queue)));
    struct msg *m = *chosen;
    *chosen = *first;
    *first = m;
}

bool chaos_stalls(void) {
    if (chaos.stall)
        chaos.stall--;
    else if (!below(STALL_ONE_IN))
        chaos.stall = below(LONGEST_STALL);
    return chaos.stall;
}

bool chaos_moves(const struct object *object, int *rank) {
    /* Members for each rank may point into their process, and needn't survive a round trip. */
    if (below(MOVE_ONE_IN) || id_layout(object->collection->id) == LAYOUT_RANKS)
        return false;
    bool pinned = false;
    for (object = location_family(object); object; object = object->sibling)
        pinned |= (object->flags & OBJECT_PINNED) != 0;
    *rank = pinned ? world.rank : (int)below((uint64_t)world.ranks);
    return true;
}
