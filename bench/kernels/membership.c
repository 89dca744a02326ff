/* Objects coming and going. */
#include "kernels.h"

struct small {
    int64_t value;
};
#define SMALL_ENTRIES(X)               \
    X(SIGNAL, small_start)             \
    X(SIGNAL, small_settle)            \
    X(SIGNAL, small_leave)             \
    X(MESSAGE, small_succeed, int64_t) \
    X(MESSAGE, small_peek, tern_collection)
TERN_OBJECT(small, SMALL_ENTRIES);

static void small_serialise(struct small *self, tern_archive *archive) {
    tern_value(archive, &self->value);
}

static void small_settle(struct small *self) {
    self->value = tern_index(0);
}

static void small_start(struct small *self) {
    small_settle(self);
    tern_reduce(turn_sum, setting->timer, TERN_SUM, &self->value);
}

static void count_members(struct turn *turn) {
    turn->operations += setting->work.objects;
    turn->expected += sum_below(setting->work.objects);
}

void run_create(struct turn *turn) {
    turn->objects = tern_create_signal(small_start, tern_grid(setting->work.objects));
    count_members(turn);
}

static tern_collection sparse_objects(struct turn *turn) {
    if (turn->first) {
        turn->objects = tern_create_empty(small, tern_sparse(1));
    }
    return turn->objects;
}

/* Inserts its successor, and goes. */
static void small_succeed(struct small *, const int64_t *generation) {
    const int64_t next = *generation + 1;
    tally += tern_index(0);
    if (next < setting->work.rounds) {
        const tern_ref at = tern_at(tern_own_collection(), tern_index(0) + setting->work.objects);
        tern_insert(small_succeed, at, TERN_ANY_RANK, &next);
    }
    tern_delete();
}

void run_churn(struct turn *turn) {
    const struct work *work = &setting->work;
    const tern_collection objects = sparse_objects(turn);
    const int64_t generation = 0;
    for (int64_t i = 0; i < work->objects; i++) {
        tern_insert(small_succeed, tern_at(objects, i), TERN_ANY_RANK, &generation);
    }
    tern_commit(objects);
    end_turn_when_quiet();
    turn->operations += work->objects * work->rounds;
    turn->expected += sum_below(work->objects * work->rounds);
}

static void small_leave(struct small *self) {
    tern_reduce(turn_sum, setting->timer, TERN_SUM, &self->value);
    tern_delete();
}

void run_commit(struct turn *turn) {
    const tern_collection objects = sparse_objects(turn);
    for (int64_t i = 0; i < setting->work.objects; i++) {
        tern_insert_signal(small_settle, tern_at(objects, i), TERN_ANY_RANK);
    }
    tern_commit(objects);
    tern_signal(small_leave, tern_all(objects));
    count_members(turn);
}

static void small_peek(struct small *self, const tern_collection *others) {
    const struct small *other = tern_local(small, tern_at(*others, self->value));
    if (!other) {
        tern_fail("an object is not beside its partner");
    }
    tern_reduce(turn_sum, setting->timer, TERN_SUM, &other->value);
}

void run_beside(struct turn *turn) {
    static tern_collection others;
    if (turn->first) {
        turn->objects = tern_create_signal(small_settle, tern_grid(setting->work.objects));
        others = tern_create_signal(small_settle, tern_beside(turn->objects));
        turn->then = run_beside;
        end_turn_when_quiet();
        return;
    }
    tern_send(small_peek, tern_all(turn->objects), &others);
    count_members(turn);
}

#define DOOMED_ENTRIES(X)   \
    X(SIGNAL, doomed_start) \
    X(DESTROY, doomed_end)
STATELESS(doomed, DOOMED_ENTRIES);

static void doomed_start(struct doomed *) {
    tern_pin(true); /* the hook also runs for the copy that a move leaves behind */
    tern_reduce_signal(turn_end, setting->timer);
}

static void doomed_end(struct doomed *) {
    tally += tern_index(0);
}

static void destroy(struct turn *turn) {
    start_clock(turn);
    tern_destroy(turn->objects);
    end_turn_when_quiet();
    count_members(turn);
}

void run_destroy(struct turn *turn) {
    stop_clock(turn);
    turn->objects = tern_create_signal(doomed_start, tern_grid(setting->work.objects));
    turn->then = destroy;
}
