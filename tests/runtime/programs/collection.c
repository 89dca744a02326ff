/* Grids, configuration and placement. */
#include "scenario.h"

struct settings {
    int answer;
    double ratio;
};
TERN_CONFIG(settings, struct settings);
TERN_CONFIG(table, uint8_t);
TERN_CONFIG(never_set, int);

struct consumer {
    char unused;
};
#define CONSUMER_ENTRIES(X) X(SIGNAL, consumer_check)
PLAIN_OBJECT(consumer, CONSUMER_ENTRIES);

static void consumer_check(struct consumer *) {
    CHECK(settings->answer == 42 && settings->ratio == 0.5 && tern_config_count(settings) == 1);
    CHECK(tern_config_count(table) == MIB + 1 && has_pattern(table, MIB + 1, 4));
    CHECK(!never_set && tern_config_count(never_set) == 0);
    pass();
}

/* First in the file, because it needs the start callback. */
SCENARIO(configuration_is_everywhere_before_any_handler) {
    tern_create_signal(consumer_check, tern_each_rank());
    tern_configure(settings, &(struct settings){42, 0.5});
    uint8_t *bytes = tern_draft(uint8_t, MIB + 1);
    fill(bytes, MIB + 1, 4);
    tern_configure_array(table, bytes, MIB + 1);
    return tern_ranks();
}

struct site {
    int axes;
    int64_t extent[3];
};
#define SITE_ENTRIES(X) X(ARRAY, site_init, int64_t) X(SIGNAL, site_report)
PLAIN_OBJECT(site, SITE_ENTRIES);

static tern_ref site_at(tern_collection grid, int axes, const int64_t i[3]) {
    return axes == 1   ? tern_at(grid, i[0])
           : axes == 2 ? tern_at(grid, i[0], i[1])
                       : tern_at(grid, i[0], i[1], i[2]);
}

static void site_init(struct site *self, const int64_t *extent, size_t axes) {
    CHECK(self->axes == 0 && self->extent[2] == 0);
    self->axes = (int)axes;
    const int64_t offset[3] = {-1, 7, -8};
    const tern_ref near = axes == 1   ? tern_near(offset[0])
                          : axes == 2 ? tern_near(offset[0], offset[1])
                                      : tern_near(offset[0], offset[1], offset[2]);
    int64_t index[3] = {};
    for (int axis = 0; axis < self->axes && axis < 3; axis++) {
        const int64_t size = self->extent[axis] = extent[axis];
        index[axis] = tern_index(axis);
        CHECK(tern_extent(tern_own_collection(), axis) == size);
        CHECK(index[axis] >= 0 && index[axis] < size);
        CHECK(tern_index_of(near, axis) == (index[axis] + offset[axis] + 8 * size) % size);
    }
    CHECK(tern_same(tern_self(), site_at(tern_collection_of(near), self->axes, index)));
    CHECK(!tern_same(tern_self(), near) && !tern_same(tern_self(), everyone()));
    tern_signal(site_report, near);
}

static void site_report(struct site *self) {
    CHECK(self->axes > 0); /* the creating entry came first */
    pass();
}

SCENARIO(grids_of_one_to_three_axes) {
    static const int64_t extent[] = {4, 3, 5};
    const tern_shape shapes[] = {tern_grid(4), tern_grid(4, 3), tern_grid(4, 3, 5)};
    for (size_t i = 0; i < LENGTH(shapes); i++)
        tern_signal(site_report, tern_all(tern_create_array(site_init, shapes[i], extent, i + 1)));
    return 2 * (4 + 4 * 3 + 4 * 3 * 5);
}

enum { PAIRS = 7, DANCES = 20 };

struct follower {
    int dances;
};
#define FOLLOWER_ENTRIES(X) X(MESSAGE, follower_init, tern_collection) X(SIGNAL, follower_move)
PLAIN_OBJECT(follower, FOLLOWER_ENTRIES);

struct leader {
    int dances;
};
#define LEADER_ENTRIES(X) X(SIGNAL, leader_init) X(MESSAGE, leader_dance, tern_ref)
PLAIN_OBJECT(leader, LEADER_ENTRIES);

static void leader_init(struct leader *) {
    move_by(me()); /* maybe before the follower exists */
}

static void follower_init(struct follower *, const tern_collection *leaders) {
    const tern_ref address = tern_self();
    tern_send(leader_dance, tern_at(*leaders, me()), &address);
}

static void leader_dance(struct leader *self, const tern_ref *partner) {
    struct follower *follower = tern_local(follower, *partner);
    CHECK(follower && follower->dances++ == self->dances++);
    if (self->dances == DANCES) {
        pass();
        return;
    }
    tern_send(leader_dance, tern_self(), partner);
    tern_mark_step();
    if (self->dances % 2)
        move_by(1);
    else
        tern_signal(follower_move, *partner);
}

static void follower_move(struct follower *) {
    move_by(2);
}

SCENARIO(objects_beside_each_other_move_together) {
    const tern_collection leaders = tern_create_signal(leader_init, tern_grid(PAIRS));
    tern_create(follower_init, tern_beside(leaders), &leaders);
    return PAIRS;
}

struct post {
    int rank, steps;
};
#define POST_ENTRIES(X) \
    X(SIGNAL, post_pin) X(SIGNAL, post_serve) X(SIGNAL, post_stay) X(MESSAGE, post_ask, int)
PLAIN_OBJECT(post, POST_ENTRIES);

static void post_pin(struct post *self) {
    tern_pin(true);
    self->rank = tern_rank();
    post_stay(self);
}

static void post_serve(struct post *self) {
    CHECK(tern_extent(tern_own_collection(), 0) == tern_ranks());
    CHECK(tern_same(tern_here(tern_own_collection()), tern_self()));
    CHECK(tern_local(post, tern_self()) == self);
    CHECK(tern_ranks() == 1 || !tern_local(post, tern_near(1)));
    self->rank = me();
    tern_send(post_ask, tern_here(tern_own_collection()), &(int){tern_rank()});
    post_stay(self);
}

static void post_ask(struct post *, const int *rank) {
    CHECK(*rank == tern_rank());
    pass();
}

static void post_stay(struct post *self) {
    CHECK(tern_rank() == self->rank);
    if (++self->steps < 100)
        tern_step(post_stay);
    else
        pass();
}

SCENARIO(pinned_objects_stay) {
    tern_create_signal(post_pin, tern_grid(PAIRS));
    return PAIRS;
}

SCENARIO(one_object_serves_each_rank) {
    tern_create_signal(post_serve, tern_each_rank());
    return 2 * tern_ranks();
}

struct walker {
    int target, walks;
};
#define WALKER_ENTRIES(X) X(SIGNAL, walker_walk)
PLAIN_OBJECT(walker, WALKER_ENTRIES);

static void walker_walk(struct walker *self) {
    CHECK(self->walks == 0 || tern_rank() == self->target);
    const int here = tern_rank();
    tern_pin(true);
    self->target =
        (int)(scramble((uint64_t)me() * 100 + (uint64_t)self->walks) % 64) % tern_ranks();
    tern_migrate(self->target);
    CHECK(tern_rank() == here);
    if (++self->walks < DANCES) /* a change after the call still travels */
        tern_signal(walker_walk, tern_self());
    else
        pass();
}

SCENARIO(migration_goes_where_asked_after_the_handler) {
    tern_create_signal(walker_walk, tern_grid(PAIRS));
    return PAIRS;
}

/* A ghost that came back to life would run its creating entry again, and be counted twice. */
enum { HAUNTINGS = 10 };
struct ghost {
    char unused;
};
#define GHOST_ENTRIES(X) X(MESSAGE, ghost_appear, tern_ref)
PLAIN_OBJECT(ghost, GHOST_ENTRIES);

struct house {
    int moves, sightings;
};
#define HOUSE_ENTRIES(X) X(SIGNAL, house_init) X(SIGNAL, house_move) X(MESSAGE, house_see, tern_ref)
PLAIN_OBJECT(house, HOUSE_ENTRIES);

static void ghost_appear(struct ghost *, const tern_ref *witness) {
    const tern_ref address = tern_self();
    tern_send(house_see, *witness, &address);
}

static void house_init(struct house *self) {
    const tern_ref address = tern_self();
    if (me() == PAIRS - 1)
        tern_create(ghost_appear, tern_beside(tern_own_collection()), &address);
    house_move(self);
}

static void house_move(struct house *self) {
    if (++self->moves < 2 * DANCES)
        tern_signal(house_move, tern_self());
    move_by(1 + me());
}

static void house_see(struct house *self, const tern_ref *ghost) {
    if (++self->sightings == PAIRS)
        tern_destroy(tern_collection_of(*ghost));
    pass();
}

SCENARIO(the_destroyed_stay_so_while_those_beside_them_move) {
    for (int i = 0; i < HAUNTINGS; i++)
        tern_create_signal(house_init, tern_grid(PAIRS));
    return HAUNTINGS * PAIRS;
}

struct builder {
    char unused;
};
#define BUILDER_ENTRIES(X) \
    X(SIGNAL, builder_init) X(MESSAGE, builder_raze, tern_collection) X(SIGNAL, builder_stand)
PLAIN_OBJECT(builder, BUILDER_ENTRIES);

/* The two requests come from different ranks, and the later one may be the first to arrive. */
static void builder_init(struct builder *) {
    const tern_collection old = tern_create_signal(leader_init, tern_grid(PAIRS));
    tern_create_signal(builder_stand, tern_beside(old));
    tern_send(builder_raze, tern_near(PAIRS / 2), &old);
}

static void builder_raze(struct builder *, const tern_collection *old) {
    tern_destroy(*old);
}

static void builder_stand(struct builder *) {
    pass();
}

SCENARIO(a_collection_outlives_the_one_it_is_beside) {
    tern_create_signal(builder_init, tern_grid(PAIRS));
    return PAIRS * PAIRS;
}

struct block {
    char unused;
};
#define BLOCK_ENTRIES(X) X(SIGNAL, block_check)
PLAIN_OBJECT(block, BLOCK_ENTRIES);

static void block_check(struct block *) {
    CHECK(tern_rank() == me() / 2);
    pass();
}

SPECIAL(ranks_get_blocks_along_the_first_index) {
    tern_create_signal(block_check, tern_grid(2 * tern_ranks(), 3));
    return 2 * tern_ranks() * 3;
}

struct card {
    char unused;
};
#define CARD_ENTRIES(X) X(MESSAGE, card_check, int) X(PLACE, card_place)
PLAIN_OBJECT(card, CARD_ENTRIES);

static int card_place(tern_ref card, int ranks) {
    return (int)((tern_index_of(card, 0) + 2 * tern_index_of(card, 1) + 1) % ranks);
}

static void card_check(struct card *, const int *rank) {
    CHECK(tern_rank() == (*rank == TERN_ANY_RANK ? card_place(tern_self(), tern_ranks()) : *rank));
    pass();
}

SPECIAL(a_place_hook_decides_unless_a_rank_is_named) {
    tern_create(card_check, tern_grid(PAIRS, 2), &(int){TERN_ANY_RANK});
    const tern_collection sparse = tern_create_empty(card, tern_sparse(2));
    for (int i = 0; i < PAIRS; i++) {
        const int rank = i % 2 ? tern_ranks() - 1 : TERN_ANY_RANK;
        tern_insert(card_check, tern_at(sparse, i, 5), rank, &rank);
    }
    tern_commit(sparse);
    return 3 * PAIRS;
}
