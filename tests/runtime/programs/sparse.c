/* Sparse collections: their indices, and members that come and go. */
#include "scenario.h"

#include <string.h>

static const int64_t wide[] = {INT64_MIN, INT64_MAX, -1, 0, 1LL << 32};
static const int64_t narrow[] = {INT32_MIN, INT32_MAX, -1, 0, 65536};
enum { CORNERS = LENGTH(wide) };

static tern_ref address(tern_collection c, const int64_t *i, int axes) {
    return axes == 1   ? tern_at(c, i[0])
           : axes == 2 ? tern_at(c, i[0], i[1])
           : axes == 3 ? tern_at(c, i[0], i[1], i[2])
           : axes == 4 ? tern_at(c, i[0], i[1], i[2], i[3])
           : axes == 5 ? tern_at(c, i[0], i[1], i[2], i[3], i[4])
                       : tern_at(c, i[0], i[1], i[2], i[3], i[4], i[5]);
}

struct path {
    char turns[TERN_MAX_KEY];
};
struct point {
    bool born;
};
#define POINT_ENTRIES(X) \
    X(SIGNAL, point_init) X(ARRAY, point_at, int64_t) X(MESSAGE, point_keyed, struct path)
PLAIN_OBJECT(point, POINT_ENTRIES);

static void point_init(struct point *self) {
    CHECK(!self->born);
    self->born = true;
}

static void point_at(struct point *self, const int64_t *index, size_t axes) {
    for (int axis = 0; axis < (int)axes; axis++)
        CHECK(tern_index(axis) == index[axis] && tern_index_of(tern_self(), axis) == index[axis]);
    self->born = true;
    pass();
}

static void point_keyed(struct point *self, const struct path *path) {
    struct path own;
    tern_key_of(tern_self(), &own);
    CHECK(self->born && memcmp(own.turns, path->turns, sizeof own.turns) == 0);
    pass();
}

SCENARIO(indices_of_one_to_six_integers) {
    for (int axes = 1; axes <= TERN_MAX_AXES; axes++) {
        const tern_collection points = tern_create_empty(point, tern_sparse(axes));
        for (int corner = 0; corner < CORNERS; corner++) {
            int64_t index[TERN_MAX_AXES];
            for (int axis = 0; axis < TERN_MAX_AXES; axis++)
                index[axis] = (axes <= 3 ? wide : narrow)[(corner + axis) % CORNERS];
            const tern_ref at = address(points, index, axes);
            tern_insert_array(point_at, at, corner % tern_ranks(), index, (size_t)axes);
            tern_send_array(point_at, at, index, (size_t)axes);
        }
        tern_commit(points);
    }
    return 2 * TERN_MAX_AXES * CORNERS;
}

SCENARIO(opaque_keys_and_messages_that_come_first) {
    const tern_collection points = tern_create_empty(point, tern_keyed());
    struct path path = {{0}};
    for (int depth = 0; depth < TERN_MAX_KEY; depth++) {
        path.turns[depth] = depth % 3 ? 'l' : 'r';
        tern_send(point_keyed, tern_at_key(points, &path), &path);
        tern_insert_signal(point_init, tern_at_key(points, &path), TERN_ANY_RANK);
    }
    tern_commit(points);
    const char stub[2] = {'r', 'l'};
    CHECK(tern_same(tern_at_key(points, &stub), tern_at_key(points, &(struct path){"rl"})));
    return TERN_MAX_KEY;
}

/* Pupil i joins from outside just before lesson i. */
enum { LESSONS = 12 };
struct pupil {
    int next;
};
#define PUPIL_ENTRIES(X) X(SIGNAL, pupil_init) X(MESSAGE, pupil_learn, int)
PLAIN_OBJECT(pupil, PUPIL_ENTRIES);

static void pupil_init(struct pupil *self) {
    self->next = me();
}

static void pupil_learn(struct pupil *self, const int *lesson) {
    CHECK(*lesson == self->next++);
    if (self->next >= LESSONS)
        pass();
    move_by(me() % 3);
}

SCENARIO(newcomers_get_later_broadcasts_and_no_earlier_ones) {
    const tern_collection pupils = tern_create_empty(pupil, tern_sparse(1));
    tern_send(pupil_learn, tern_all(pupils), &(int){-1});
    for (int i = 0; i < LESSONS; i++) {
        tern_insert_signal(pupil_init, tern_at(pupils, i),
                           i % 2 ? TERN_ANY_RANK : tern_ranks() - 1);
        tern_commit(pupils);
        tern_send(pupil_learn, tern_all(pupils), &i);
    }
    return LESSONS;
}

struct teacher {
    tern_collection pupils;
    int lesson;
};
#define TEACHER_ENTRIES(X) X(SIGNAL, teacher_teach)
PLAIN_OBJECT(teacher, TEACHER_ENTRIES);

static void teacher_teach(struct teacher *self) {
    if (self->lesson == 0)
        self->pupils = tern_create_empty(pupil, tern_sparse(1));
    tern_insert_signal(pupil_init, tern_at(self->pupils, self->lesson), TERN_ANY_RANK);
    tern_commit(self->pupils);
    tern_send(pupil_learn, tern_all(self->pupils), &self->lesson);
    if (++self->lesson < LESSONS)
        tern_signal(teacher_teach, tern_self());
    move_by(1);
}

SCENARIO(commits_keep_their_order_when_the_caller_moves) {
    tern_create_signal(teacher_teach, tern_grid(4));
    return 4 * LESSONS;
}

/* Outsiders insert, and another object commits once a reduction says that they all have. */
enum { SCOUTS = 5, EACH = 4 };
struct recruit {
    char unused;
};
#define RECRUIT_ENTRIES(X) X(SIGNAL, recruit_init) X(MESSAGE, recruit_counted, int)
PLAIN_OBJECT(recruit, RECRUIT_ENTRIES);

static void recruit_init(struct recruit *) {
    tern_allreduce(recruit_counted, TERN_SUM, &(int){1});
    tern_mark_step();
}

static void recruit_counted(struct recruit *, const int *count) {
    CHECK(*count == SCOUTS * EACH);
    pass();
}

struct scout {
    tern_collection recruits;
};
#define SCOUT_ENTRIES(X) X(MESSAGE, scout_insert, tern_collection) X(SIGNAL, scout_commit)
PLAIN_OBJECT(scout, SCOUT_ENTRIES);

static void scout_insert(struct scout *self, const tern_collection *recruits) {
    self->recruits = *recruits;
    for (int i = 0; i < EACH; i++)
        tern_insert_signal(recruit_init, tern_at(*recruits, me(), i), i % tern_ranks());
    tern_reduce_signal(scout_commit, member(SCOUTS / 2));
    tern_mark_step();
}

static void scout_commit(struct scout *self) {
    tern_commit(self->recruits);
}

SCENARIO(a_commit_admits_insertions_still_in_flight) {
    const tern_collection recruits = tern_create_empty(recruit, tern_sparse(2));
    tern_create(scout_insert, tern_grid(SCOUTS), &recruits);
    return SCOUTS * EACH;
}

/* On each of the first ticks every cell divides, and on each later one half of them die. The ticks
 * are all broadcast at the start, and no cell waits for a census. */
enum { DIVISIONS = 5, TICKS = 2 * DIVISIONS + 1 };

static long population_after(long tick) {
    return 1L << (tick < DIVISIONS       ? tick + 1
                  : tick < 2 * DIVISIONS ? 2 * DIVISIONS - 1 - tick
                                         : 0);
}

struct germ {
    int next_tick;
};
#define GERM_ENTRIES(X) \
    X(MESSAGE, germ_init, int) X(MESSAGE, germ_tick, int) X(ARRAY, germ_census, long)
PLAIN_OBJECT(germ, GERM_ENTRIES);

static void be_counted(int tick) {
    const long entry[] = {1, tick, me()};
    tern_reduce_array(germ_census, member(0), TERN_SUM, entry, LENGTH(entry));
    tern_mark_step();
}

static void germ_init(struct germ *self, const int *tick) {
    self->next_tick = *tick + 1;
    if (*tick >= 0)
        be_counted(*tick);
}

static void germ_tick(struct germ *self, const int *tick) {
    CHECK(*tick == self->next_tick++);
    if (me() >= population_after(*tick)) {
        tern_delete();
        return;
    }
    if (*tick < DIVISIONS)
        tern_insert(germ_init, member(me() + (1 << *tick)), (me() + *tick) % tern_ranks(), tick);
    be_counted(*tick);
    move_by(me() % 2);
}

static void germ_census(struct germ *, const long *sum, size_t count) {
    CHECK(count == 3 && sum[1] % sum[0] == 0);
    const long population = population_after(sum[1] / sum[0]);
    CHECK(sum[0] == population && sum[2] == population * (population - 1) / 2);
    pass();
}

SCENARIO(children_inherit_their_place_and_the_dead_are_not_awaited) {
    const tern_collection germs = tern_create_empty(germ, tern_sparse(1));
    tern_insert(germ_init, tern_at(germs, 0), TERN_ANY_RANK, &(int){-1});
    tern_commit(germs);
    for (int tick = 0; tick < TICKS; tick++)
        tern_send(germ_tick, tern_all(germs), &tick);
    return TICKS;
}

/* Each life of a phoenix takes a fixed number of the messages, all of which are sent to the one
 * index, from every rank; then it dies and is inserted again on the next rank. */
enum { LIVES = 15, FEEDINGS = 4 };
struct phoenix {
    int life, fed;
};
#define PHOENIX_ENTRIES(X) X(MESSAGE, phoenix_rise, int) X(MESSAGE, phoenix_feed, tern_callback)
PLAIN_OBJECT(phoenix, PHOENIX_ENTRIES);

static void phoenix_rise(struct phoenix *self, const int *life) {
    CHECK(self->life == 0 && self->fed == 0);
    self->life = *life;
    tern_create_signal(point_init, tern_grid(1)); /* each life's is a new collection */
}

static void phoenix_feed(struct phoenix *self, const tern_callback *thank) {
    CHECK(self->life > 0 && self->fed < FEEDINGS * tern_ranks());
    tern_call_signal(*thank);
    if (++self->fed < FEEDINGS * tern_ranks()) {
        move_by(self->fed == 2);
        return;
    }
    if (self->life < LIVES) /* waits until the index is free */
        tern_insert(phoenix_rise, tern_self(), (tern_rank() + 1) % tern_ranks(),
                    &(int){self->life + 1});
    else
        pass();
    tern_delete();
}

struct keeper {
    tern_ref phoenix;
    int sent, thanked;
};
#define KEEPER_ENTRIES(X) X(MESSAGE, keeper_init, tern_ref) X(SIGNAL, keeper_thanked)
PLAIN_OBJECT(keeper, KEEPER_ENTRIES);

static void feed(struct keeper *self) {
    const tern_callback thank = tern_callback_to(keeper_thanked, tern_self());
    if (self->sent++ < LIVES * FEEDINGS)
        tern_send(phoenix_feed, self->phoenix, &thank);
}

static void keeper_init(struct keeper *self, const tern_ref *phoenix) {
    self->phoenix = *phoenix;
    for (int i = 0; i < 3; i++)
        feed(self);
}

static void keeper_thanked(struct keeper *self) {
    feed(self);
    if (++self->thanked >= LIVES * FEEDINGS)
        pass();
}

SCENARIO(an_index_is_reborn_elsewhere_amid_old_messages) {
    const tern_collection nest = tern_create_empty(phoenix, tern_sparse(1));
    const tern_ref phoenix = tern_at(nest, 77);
    tern_insert(phoenix_rise, phoenix, TERN_ANY_RANK, &(int){1});
    tern_commit(nest);
    tern_create(keeper_init, tern_each_rank(), &phoenix);
    return 1 + tern_ranks();
}
