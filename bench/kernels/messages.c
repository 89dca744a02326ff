/* Messages between pinned objects: a balancer that brought two together would change the case. */
#include "kernels.h"

/* A token counts down on its way round a ring. */
struct ring {
    tern_ref next;
};
#define RING_ENTRIES(X)             \
    X(SIGNAL, ring_join)            \
    X(MESSAGE, ring_link, tern_ref) \
    X(MESSAGE, ring_hop, int64_t)   \
    X(MESSAGE, ring_call, int64_t)
TERN_OBJECT(ring, RING_ENTRIES);

static void ring_serialise(struct ring *self, tern_archive *archive) {
    tern_value(archive, &self->next);
}

static void ring_link(struct ring *self, const tern_ref *next) {
    tern_pin(true);
    self->next = *next;
}

static void ring_join(struct ring *self) {
    const tern_ref next = tern_near(1);
    ring_link(self, &next);
}

/* Tallies a token, and says whether it goes on. */
static bool goes_on(int64_t left) {
    tally += left;
    if (left == 0) {
        tern_signal(turn_end, setting->timer);
    }
    return left > 0;
}

static void ring_hop(struct ring *self, const int64_t *token) {
    const int64_t left = *token - 1;
    if (goes_on(*token)) {
        tern_send(ring_hop, self->next, &left);
    }
}

static void ring_call(struct ring *self, const int64_t *token) {
    const int64_t left = *token - 1;
    if (goes_on(*token)) {
        tern_call(tern_callback_to(ring_call, self->next), &left);
    }
}

static tern_ref ring_member(tern_collection members, int64_t i) {
    const uint64_t key[3] = {(uint64_t)i * 0x9e3779b97f4a7c15U, (uint64_t)i, ~(uint64_t)i};
    switch (setting->work.variant) {
    case SPARSE:
        return tern_at(members, i * 1000003, -i, i % 7);
    case KEYED:
        return tern_at_key(members, &key);
    default:
        return tern_at(members, i);
    }
}

static tern_collection create_ring(const struct work *work) {
    if (work->variant != SPARSE && work->variant != KEYED) {
        return tern_create_signal(ring_join, tern_grid(work->objects));
    }
    const tern_collection members =
        tern_create_empty(ring, work->variant == SPARSE ? tern_sparse(3) : tern_keyed());
    for (int64_t i = 0; i < work->objects; i++) {
        const tern_ref next = ring_member(members, (i + 1) % work->objects);
        tern_insert(ring_link, ring_member(members, i), TERN_ANY_RANK, &next);
    }
    tern_commit(members);
    return members;
}

void run_ring(struct turn *turn) {
    const struct work *work = &setting->work;
    if (turn->first) {
        turn->objects = create_ring(work);
    }
    const int64_t hops = work->rounds * work->objects;
    const int64_t token = hops - 1;
    if (work->variant == CALLED_BACK) {
        tern_send(ring_call, ring_member(turn->objects, 0), &token);
    } else {
        tern_send(ring_hop, ring_member(turn->objects, 0), &token);
    }
    turn->operations += hops;
    turn->expected += sum_below(hops);
}

/* The same with a payload, which each object sends from a buffer of its own. */
struct carrier {
    tern_ref next;
    int64_t *words;
    int64_t passes;
};
#define CARRIER_ENTRIES(X)            \
    X(SIGNAL, carrier_join)           \
    X(MESSAGE, carrier_send, int64_t) \
    X(ARRAY, carrier_hop, int64_t)    \
    X(ARRAY, carrier_pass, int64_t)
TERN_OBJECT(carrier, CARRIER_ENTRIES);

static void carrier_serialise(struct carrier *self, tern_archive *archive) {
    tern_value(archive, &self->next);
    tern_value(archive, &self->passes);
    tern_array(archive, &self->words, word_count(&setting->work));
}

static void carrier_join(struct carrier *self) {
    tern_pin(true);
    self->next = tern_near(1);
    self->words = new_words(word_count(&setting->work));
}

static void carrier_send(struct carrier *self, const int64_t *left) {
    const size_t count = word_count(&setting->work);
    int64_t *words = self->words;
    if (setting->work.variant == DRAFTED) {
        words = tern_draft(int64_t, count);
        fill_words(words, count);
    }
    words[0] = *left;
    if (setting->work.variant == PASSED_ON) {
        tern_send_array(carrier_pass, self->next, words, count);
    } else {
        tern_send_array(carrier_hop, self->next, words, count);
    }
}

static void carrier_hop(struct carrier *self, const int64_t *words, size_t count) {
    const int64_t left = words[0] - 1;
    tally += read_payload(&setting->work, words, count);
    if (left >= 0) {
        carrier_send(self, &left);
    } else {
        tern_signal(turn_end, setting->timer);
    }
}

/* A payload that is passed on can't be changed, so the first object counts the rounds. */
static void carrier_pass(struct carrier *self, const int64_t *words, size_t count) {
    tally += words[count - 1];
    if (tern_index(0) == 0 && ++self->passes % setting->work.rounds == 0) {
        tern_signal(turn_end, setting->timer);
    } else {
        tern_send_array(carrier_pass, self->next, words, count);
    }
}

void run_payload(struct turn *turn) {
    const struct work *work = &setting->work;
    if (turn->first) {
        turn->objects = tern_create_signal(carrier_join, tern_grid(work->objects));
    }
    const int64_t hops = work->rounds * work->objects;
    const int64_t left = hops - 1;
    tern_send(carrier_send, tern_at(turn->objects, 0), &left);
    turn->operations += hops;
    turn->expected += work->variant == PASSED_ON ? hops * ((int64_t)word_count(work) - 1)
                                                 : payload_total(work, hops);
}

/* Each object of the first half plays ping-pong with one of the second. */
struct player {
    tern_ref partner;
};
#define PLAYER_ENTRIES(X)   \
    X(SIGNAL, player_join)  \
    X(SIGNAL, player_serve) \
    X(MESSAGE, player_hit, int64_t)
TERN_OBJECT(player, PLAYER_ENTRIES);

static void player_serialise(struct player *self, tern_archive *archive) {
    tern_value(archive, &self->partner);
}

static void player_join(struct player *self) {
    tern_pin(true);
    self->partner = tern_near(setting->work.objects / 2);
}

static void player_serve(struct player *self) {
    const int64_t left = 2 * setting->work.rounds - 1;
    if (tern_index(0) < setting->work.objects / 2) {
        tern_send(player_hit, self->partner, &left);
    }
}

static void player_hit(struct player *self, const int64_t *ball) {
    const int64_t left = *ball - 1;
    tally += *ball;
    if (*ball > 0) {
        tern_send(player_hit, self->partner, &left);
    }
    if (*ball <= 1) {
        tern_reduce_signal(turn_end, setting->timer);
    }
}

void run_flood(struct turn *turn) {
    const struct work *work = &setting->work;
    if (turn->first) {
        turn->objects = tern_create_signal(player_join, tern_grid(work->objects));
    }
    tern_signal(player_serve, tern_all(turn->objects));
    turn->operations += work->objects * work->rounds;
    turn->expected += work->objects / 2 * sum_below(2 * work->rounds);
}
