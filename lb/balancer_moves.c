#include "lb/balancer_moves.h"

#include <math.h>

struct move {
    uint64_t id;
    double load;
    int32_t from;
};

struct moves {
    VECTOR(struct move) list;
};

struct totals {
    double before, after, load, capacity;
    uint64_t moved, moved_bytes;
    double moved_load;
};

static struct moves foreseen, arrived;

static void merge_totals(void *into, const void *from, size_t) {
    struct totals *a = into;
    const struct totals *b = from;
    *a = (struct totals){
        fmax(a->before, b->before),   fmax(a->after, b->after), a->load + b->load,
        a->capacity + b->capacity,    a->moved + b->moved,      a->moved_bytes + b->moved_bytes,
        a->moved_load + b->moved_load};
}

static void announce_moves(const struct local_problem *local, const int32_t *to) {
    struct table by_rank = {};
    struct moves *moves = nullptr;
    for (size_t i = 0, last = 0; i < local->inventory->item_count; i++) {
        const tern_lb_object *object = &local->objects[i];
        if (to[i] == object->rank)
            continue;
        const struct key key = {{(uint64_t)to[i]}};
        if (!moves || to[i] != to[last])
            moves = table_get(&by_rank, key).pointer;
        if (!moves)
            table_point(&by_rank, key, moves = memory_zeroed(1, sizeof *moves));
        vector_add(&moves->list,
                   (struct move){local->inventory->items[i].id, object->load, object->rank});
        last = i;
    }
    TABLE_EACH (row, &by_rank) {
        moves = row->value.pointer;
        collective_write((int)row->key.word[0], moves->list.at,
                         moves->list.count * sizeof(struct move));
        vector_free(&moves->list);
        free(moves);
    }
    table_free(&by_rank);
}

struct meta_outlook moves_foresee(const struct local_problem *local, const int32_t *to) {
    struct totals totals = {.load = local->rank.fixed, .capacity = local->rank.capacity};
    double kept = local->rank.fixed;
    for (size_t i = 0; i < local->inventory->item_count; i++) {
        const tern_lb_object *object = &local->objects[i];
        const bool moves = to[i] != object->rank;
        totals.load += object->load;
        kept += moves ? 0 : object->load;
        totals.moved += moves;
        totals.moved_bytes += moves ? object->bytes : 0;
    }
    totals.moved_load = totals.load - kept;
    announce_moves(local, to);
    size_t count;
    const struct letter *letters = collective_exchange(&count);
    foreseen.list.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct move *moves = letters[i].bytes;
        for (size_t j = 0; j < letters[i].size / sizeof *moves; j++) {
            kept += moves[j].load;
            vector_add(&foreseen.list, moves[j]);
        }
    }
    totals.before = totals.capacity > 0 ? totals.load / totals.capacity : 0;
    totals.after = totals.capacity > 0 ? kept / totals.capacity : 0;
    collective_combine(&totals, sizeof totals, merge_totals);
    return (struct meta_outlook){
        totals.before, totals.after,       totals.load / totals.capacity,
        totals.moved,  totals.moved_bytes, totals.load > 0 ? totals.moved_load / totals.load : 0};
}

void moves_apply(const struct local_problem *local, const int32_t *to) {
    const struct moves spare = arrived;
    arrived = foreseen;
    foreseen = spare;
    for (size_t i = 0; i < local->inventory->item_count; i++)
        if (to[i] != local->objects[i].rank)
            inventory_move(i, to[i]);
    collective_drain();
}

void moves_plan_return(const struct local_problem *local, int32_t *to) {
    struct table origins = {};
    for (size_t i = 0; i < arrived.list.count; i++)
        table_set(&origins, (struct key){{arrived.list.at[i].id}},
                  (union value){(uint64_t)arrived.list.at[i].from + 1});
    for (size_t i = 0; i < local->inventory->item_count; i++) {
        const uint64_t from =
            table_get(&origins, (struct key){{local->inventory->items[i].id}}).number;
        if (from && !local->objects[i].pinned)
            to[i] = (int32_t)(from - 1);
    }
    table_free(&origins);
}

void moves_close(void) {
    vector_free(&foreseen.list);
    vector_free(&arrived.list);
}
