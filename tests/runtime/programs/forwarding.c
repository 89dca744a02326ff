/* However often objects have moved, reaching them stays cheap. */
#include "scenario.h"

enum { TOURISTS = 20, LAPS = 12, CALLS = 20 };

struct name {
    char family[4];
    int number;
};

static tern_ref tourist_at(tern_collection tourists, int number) {
    return tern_at_key(tourists, &(struct name){"tou", number});
}

struct trip {
    tern_callback done;
    uint64_t balancing_steps; /* to go on until; with 0, tourists move by themselves */
    int hops;
};
struct tourist {
    struct trip trip;
};
#define TOURIST_ENTRIES(X)                   \
    X(SIGNAL, tourist_init)                  \
    X(MESSAGE, tourist_set_out, struct trip) \
    X(SIGNAL, tourist_go)                    \
    X(MESSAGE, tourist_decide, uint64_t)     \
    X(MESSAGE, tourist_answer, tern_callback)
PLAIN_OBJECT(tourist, TOURIST_ENTRIES);

static void tourist_init(struct tourist *) {}

static void tourist_set_out(struct tourist *self, const struct trip *trip) {
    self->trip = *trip;
    tourist_go(self);
}

static void tourist_go(struct tourist *self) {
    if (self->trip.hops-- > 0) {
        tern_signal(tourist_go, tern_self());
        move_by(1);
    } else {
        tern_allreduce(tourist_decide, TERN_MIN, &(uint64_t){tern_get_stats().balancing_steps});
    }
}

static void tourist_decide(struct tourist *self, const uint64_t *balancing_steps) {
    if (*balancing_steps < self->trip.balancing_steps)
        tern_step(tourist_go);
    else
        tern_contribute_signal(self->trip.done, TERN_NEXT_TAG);
}

static void tourist_answer(struct tourist *, const tern_callback *reply) {
    tern_call_signal(*reply);
}

/* From each rank, calls each tourist CALLS times, one call after another. */
struct campaign {
    tern_collection tourists;
    tern_callback done;
};
struct caller {
    struct campaign campaign;
    int calls;
};
#define CALLER_ENTRIES(X) X(MESSAGE, caller_init, struct campaign) X(SIGNAL, caller_call)
PLAIN_OBJECT(caller, CALLER_ENTRIES);

static void caller_init(struct caller *self, const struct campaign *campaign) {
    self->campaign = *campaign;
    caller_call(self);
}

static void caller_call(struct caller *self) {
    const tern_callback reply = tern_callback_to(caller_call, tern_self());
    if (self->calls < CALLS * TOURISTS)
        tern_send(tourist_answer, tourist_at(self->campaign.tourists, self->calls++ % TOURISTS),
                  &reply);
    else
        tern_contribute_signal(self->campaign.done, 0);
}

/* After a short trip and after a long one: survey, call, survey. */
struct guide {
    struct trip trips[2];
    tern_collection tourists;
    int surveys;
    uint64_t forwarded;
};
#define GUIDE_ENTRIES(X) \
    X(ARRAY, guide_init, struct trip) X(SIGNAL, guide_ask) X(MESSAGE, guide_review, struct survey)
PLAIN_OBJECT(guide, GUIDE_ENTRIES);

static void send_off(const struct guide *self, struct trip trip) {
    trip.done = tern_callback_to(guide_ask, tern_self());
    tern_send(tourist_set_out, tern_all(self->tourists), &trip);
}

static void guide_init(struct guide *self, const struct trip *trips, size_t count) {
    CHECK(count == 2);
    tern_pin(true);
    *self = (struct guide){.trips = {trips[0], trips[1]},
                           .tourists = tern_create_empty(tourist, tern_keyed())};
    for (int i = 0; i < TOURISTS; i++)
        tern_insert_signal(tourist_init, tourist_at(self->tourists, i), TERN_ANY_RANK);
    tern_commit(self->tourists);
    send_off(self, trips[0]);
}

static void guide_ask(struct guide *) {
    take_survey(tern_callback_to(guide_review, tern_self()));
}

static void guide_review(struct guide *self, const struct survey *survey) {
    if (self->surveys++ % 2 == 0) {
        self->forwarded = survey->stats.forwarded;
        const struct campaign campaign = {self->tourists, tern_callback_to(guide_ask, tern_self())};
        tern_create(caller_init, tern_each_rank(), &campaign);
        return;
    }
    /* A rank's first call to a tourist may make a short detour; its later ones make none. */
    CHECK(survey->stats.forwarded - self->forwarded <= 2 * TOURISTS * (uint64_t)tern_ranks());
    if (self->surveys == 2) {
        send_off(self, self->trips[1]);
        return;
    }
    const uint64_t moves = self->trips[1].balancing_steps + (uint64_t)self->trips[1].hops;
    CHECK(survey->stats.arrivals >= TOURISTS * moves);
    pass();
}

SPECIAL(after_a_dozen_laps) {
    const struct trip trips[] = {{.hops = 1}, {.hops = LAPS * tern_ranks() + 2}};
    tern_create_array(guide_init, tern_grid(1), trips, LENGTH(trips));
    return 1;
}

SPECIAL(after_300_balancing_steps) {
    const struct trip trips[] = {{.balancing_steps = 3}, {.balancing_steps = 300}};
    tern_create_array(guide_init, tern_grid(1), trips, LENGTH(trips));
    return 1;
}

/* A parent on rank 0 inserts children on rank 1, whose queue is long, and writes to each at once.
 */
enum { CHILDREN = 20, CHORES = 2000 };

struct relative {
    char unused;
};
/* clang-format off */
#define RELATIVE_ENTRIES(X) \
    X(SIGNAL, relative_begin) X(SIGNAL, relative_toil) X(SIGNAL, relative_breed) \
    X(SIGNAL, relative_idle) X(SIGNAL, relative_greet) X(PLACE, relative_place)
/* clang-format on */
PLAIN_OBJECT(relative, RELATIVE_ENTRIES);

static int relative_place(tern_ref, int) {
    return 0;
}

static void relative_idle(struct relative *) {}

static void relative_begin(struct relative *) {
    for (int i = 0; i < CHORES; i++)
        tern_signal(relative_toil, tern_self());
    tern_signal(relative_breed, member(-1));
}

static void relative_toil(struct relative *) {
    for (const double end = tern_time() + 20e-6; tern_time() < end;)
        ;
}

static void relative_breed(struct relative *) {
    for (int i = 0; i < CHILDREN; i++) {
        tern_insert_signal(relative_idle, member(i), 1);
        tern_signal(relative_greet, member(i));
    }
}

static void relative_greet(struct relative *) {
    CHECK(tern_get_stats().forwarded <= CHILDREN);
    pass();
}

SPECIAL(behind_a_queued_insertion) {
    const tern_collection family = tern_create_empty(relative, tern_sparse(1));
    tern_insert_signal(relative_idle, tern_at(family, -1), 0);
    tern_insert_signal(relative_begin, tern_at(family, -2), 1);
    tern_commit(family);
    return CHILDREN;
}
