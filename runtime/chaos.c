#include "runtime/chaos.h"

#include "runtime/model/location.h"
#include "runtime/registry.h"

#include <stdio.h>

enum { MOVE_ONE_IN = 8, STALL_ONE_IN = 64, LONGEST_STALL = 32, WORD = 4 };

static struct {
    uint64_t random;
    uint64_t stall;
    /* The object that is making a round trip on this rank, as it was. */
    tern_ref traveller;
    char *before;
    bool *warned; /* by type */
} chaos;

static uint64_t below(uint64_t limit) {
    return random_next(&chaos.random) % limit;
}

void chaos_open(uint64_t seed) {
    chaos.random = scramble(seed) ^ scramble(~(uint64_t)world.rank);
    chaos.stall = 0;
    chaos.warned = memory_zeroed(registry.type_count, sizeof *chaos.warned);
}

void chaos_close(void) {
    free(chaos.before);
    free(chaos.warned);
    memset(&chaos, 0, sizeof chaos);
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

bool chaos_moves(struct object *object, int *rank) {
    /* Members for each rank may point into their process, and needn't survive a round trip. */
    if (below(MOVE_ONE_IN) || id_layout(object->collection->id) == LAYOUT_RANKS)
        return false;
    bool pinned = false;
    for (const struct object *each = location_family(object); each; each = each->sibling)
        pinned |= (each->flags & OBJECT_PINNED) != 0;
    *rank = pinned ? world.rank : (int)below((uint64_t)world.ranks);
    if (*rank == world.rank) {
        const size_t size = object->collection->type->size;
        chaos.traveller = object_address(object);
        chaos.before = memcpy(memory_resize(chaos.before, size), object_state(object), size);
    }
    return true;
}

/* Pointers change on the way, so only a word that has become 0 counts. */
static bool is_lost(const char *after, size_t at, size_t size) {
    static const char zeros[WORD];
    const size_t length = MIN_OF(WORD, size - at);
    return !memcmp(after + at, zeros, length) && memcmp(chaos.before + at, zeros, length) != 0;
}

void chaos_inspect(struct object *object) {
    const tern_type_ *type = object->collection->type;
    if (!tern_same(chaos.traveller, object_address(object)))
        return;
    chaos.traveller.collection_ = 0;
    for (size_t at = 0; at < type->size && !chaos.warned[type->id]; at += WORD) {
        if (!is_lost(object_state(object), at, type->size))
            continue;
        struct text name = {};
        object_describe(&name, object);
        (void)fprintf(stderr,
                      "tern: chaos: %s lost the value at byte %zu of struct %s when it was packed "
                      "and unpacked; does %s_serialise leave out a field?\n",
                      name.chars, at, type->name, type->name);
        chaos.warned[type->id] = true;
    }
}
