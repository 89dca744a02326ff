/* An object's state: the archive, its hooks, and its load. */
#include "scenario.h"

#include <stdlib.h>
#include <unistd.h>

enum { PACKRATS = 5, TRIPS = 12, VERSION = 3, CAPACITY = 64 };

/* Copies of packrats on this rank that have been set up or restored, less those destroyed. */
static long live_copies;

struct packrat {
    int trips;
    size_t size, notes_count;
    uint8_t *hoard;
    int *notes, *nothing;
    long *cache; /* not serialised, but rebuilt */
};
#define PACKRAT_ENTRIES(X)                    \
    X(MESSAGE, packrat_init, tern_callback)   \
    X(MESSAGE, packrat_travel, tern_callback) \
    X(RESTORED, packrat_rebuild)              \
    X(DESTROY, packrat_release)               \
    X(VERSION, VERSION)
TERN_OBJECT(packrat, PACKRAT_ENTRIES);

static void packrat_serialise(struct packrat *self, tern_archive *archive) {
    CHECK(tern_version(archive) == VERSION);
    CHECK(!tern_unpacking(archive) || (self->trips == 0 && !self->hoard));
    tern_value(archive, &self->trips);
    tern_value(archive, &self->size);
    tern_bytes(archive, &self->notes_count, sizeof self->notes_count);
    tern_array(archive, &self->hoard, self->size);
    tern_vector(archive, &self->notes, self->notes_count, CAPACITY);
    tern_array(archive, &self->nothing, 10);
}

static void packrat_rebuild(struct packrat *self) {
    if (!self->hoard) /* moved before its first entry */
        return;
    CHECK(!self->cache);
    self->cache = malloc(sizeof *self->cache);
    CHECK(self->cache);
    *self->cache = me();
    live_copies++;
}

static void packrat_release(struct packrat *self) {
    if (!self->cache)
        return;
    CHECK(*self->cache == me() && has_pattern(self->hoard, self->size, (uint64_t)self->trips));
    free(self->cache);
    live_copies--;
}

static void packrat_init(struct packrat *self, const tern_callback *done) {
    self->hoard = patterned(1, 0);
    self->notes = malloc(CAPACITY * sizeof *self->notes);
    packrat_rebuild(self);
    packrat_travel(self, done);
}

static void packrat_travel(struct packrat *self, const tern_callback *done) {
    CHECK(self->cache && *self->cache == me() && self->notes && !self->nothing);
    CHECK(has_pattern(self->hoard, self->size, (uint64_t)self->trips));
    for (size_t i = 0; i < self->notes_count; i++)
        CHECK(self->notes[i] == (int)i * me());
    self->notes[self->notes_count++] = self->trips++ * me();
    self->notes[CAPACITY - 1] = 0;
    free(self->hoard);
    self->size = (size_t)me() + ((size_t)1 << (self->trips * 19 / TRIPS));
    self->hoard = patterned(self->size, (uint64_t)self->trips);
    if (self->trips < TRIPS)
        tern_send(packrat_travel, tern_self(), done);
    else
        tern_contribute_signal(*done, 0);
    move_by(1);
}

struct warden {
    tern_collection packrats;
};
#define WARDEN_ENTRIES(X)    \
    X(SIGNAL, warden_init)   \
    X(SIGNAL, warden_settle) \
    X(SIGNAL, warden_count)
PLAIN_OBJECT(warden, WARDEN_ENTRIES);

static void warden_init(struct warden *self) {
    const tern_callback done = tern_callback_to(warden_settle, tern_self());
    if (me() == 0)
        self->packrats = tern_create(packrat_init, tern_grid(PACKRATS), &done);
}

static void warden_settle(struct warden *self) {
    tern_destroy(self->packrats);
    tern_when_quiet(tern_callback_to(warden_count, everyone()));
}

static void warden_count(struct warden *) {
    CHECK(live_copies == 0);
    pass();
}

SCENARIO(state_travels_and_each_copy_is_destroyed) {
    tern_create_signal(warden_init, tern_each_rank());
    return tern_ranks();
}

static constexpr int NAP_MICROSECONDS = 1000;
static constexpr int MOST_NAPS = 200;
static constexpr double nap = 1e-6 * NAP_MICROSECONDS;

struct worker {
    enum { MEASURED, SET, UNMEASURED, MEASURED_AGAIN } stage;
    int naps;
};
#define WORKER_ENTRIES(X) X(SIGNAL, worker_work)
PLAIN_OBJECT(worker, WORKER_ENTRIES);

/* Waits for a busy processor are taken off a load, so it may need more than three naps. */
static bool has_worked_enough(struct worker *self) {
    CHECK(++self->naps < MOST_NAPS);
    return tern_load() >= 3 * nap && tern_get_stats().busy_seconds >= nap;
}

static void worker_work(struct worker *self) {
    const double began = tern_time();
    usleep(NAP_MICROSECONDS);
    CHECK(tern_time() - began >= 0.95 * nap);
    if (self->stage == MEASURED && has_worked_enough(self)) {
        tern_set_load(123);
        self->stage = SET;
    } else if (self->stage == SET) {
        CHECK(tern_load() == 123);
        tern_reset_load();
        tern_measure(false);
        self->stage = UNMEASURED;
    } else if (self->stage == UNMEASURED) {
        CHECK(tern_load() == 0);
        tern_measure(true);
        self->stage = MEASURED_AGAIN;
    } else if (self->stage == MEASURED_AGAIN && has_worked_enough(self)) {
        pass();
        return;
    }
    tern_signal(worker_work, tern_self());
    move_by(1);
}

SPECIAL(load_is_measured_set_and_reset) {
    tern_create_signal(worker_work, tern_grid(2));
    return 2;
}

/* The strategy knows the pilgrims by their load, and sends the free ones to the last rank. */
static constexpr int PILGRIMS = 8;
static constexpr int PILGRIM_LOAD = 1000;

TERN_STRATEGY(to_last_rank);
static void to_last_rank(const tern_lb_problem *problem, int32_t *to) {
    CHECK(problem->rank_count == (size_t)tern_ranks());
    for (size_t i = 0; i < problem->object_count; i++) {
        const tern_lb_object *object = &problem->objects[i];
        CHECK(to[i] == object->rank);
        if (object->load > PILGRIM_LOAD / 2.0 && !object->pinned)
            to[i] = (int32_t)problem->rank_count - 1;
    }
}

struct pilgrim {
    char unused;
};
#define PILGRIM_ENTRIES(X) X(SIGNAL, pilgrim_walk) X(MESSAGE, pilgrim_decide, int)
PLAIN_OBJECT(pilgrim, PILGRIM_ENTRIES);

static void pilgrim_walk(struct pilgrim *) {
    tern_set_load(PILGRIM_LOAD);
    tern_pin(true);
    tern_pin(me() == 0);
    const int on_the_way = tern_rank() != (me() == 0 ? 0 : tern_ranks() - 1);
    tern_allreduce(pilgrim_decide, TERN_SUM, &on_the_way);
}

static void pilgrim_decide(struct pilgrim *, const int *on_the_way) {
    if (*on_the_way) {
        tern_step(pilgrim_walk);
        return;
    }
    const tern_stats stats = tern_get_stats();
    CHECK(stats.balancing_steps > 0 && stats.paused_seconds > 0 && stats.handlers > 0);
    CHECK(stats.sent > 0);
    CHECK(me() == 0 ? stats.objects == 2 /* with the judge */
                    : stats.objects == PILGRIMS - 1 && stats.arrivals > 0);
    pass();
}

SPECIAL(a_programs_own_strategy_places_objects) {
    tern_create_signal(pilgrim_walk, tern_grid(PILGRIMS));
    return PILGRIMS;
}
