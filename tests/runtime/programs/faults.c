/* Programs with a mistake in them, each of which Tern must explain. */
#include "scenario.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* Mistakes in a handler are made by the last member, which is not on rank 0. */
enum { CULPRITS = 24, CULPRIT = CULPRITS - 1, TAG = 4711 };

TERN_CONFIG(limit, int);

struct culprit {
    int forgotten; /* left out when serialising */
    int laps;
};
#define CULPRIT_ENTRIES(X)             \
    X(MESSAGE, culprit_act, int)       \
    X(SIGNAL, culprit_idle)            \
    X(SIGNAL, culprit_remember)        \
    X(MESSAGE, culprit_take, double)   \
    X(ARRAY, culprit_take_many, int)   \
    X(ARRAY, culprit_take_bytes, char) \
    X(GATHER, culprit_collect, int)
TERN_OBJECT(culprit, CULPRIT_ENTRIES);

static void culprit_serialise(struct culprit *self, tern_archive *archive) {
    tern_value(archive, &self->laps);
}

static void culprit_idle(struct culprit *) {}
static void culprit_take(struct culprit *, const double *) {}
static void culprit_take_many(struct culprit *, const int *, size_t) {}
static void culprit_take_bytes(struct culprit *, const char *, size_t) {}
static void culprit_collect(struct culprit *, const int *const[], size_t) {}

static void culprit_remember(struct culprit *self) {
    if (self->forgotten++ != self->laps)
        tern_fail("a field was lost");
    if (++self->laps < 200)
        tern_step(culprit_remember);
}

SPECIAL(forget_a_field) {
    tern_create_signal(culprit_remember, tern_grid(3));
    return 0;
}

/* IN_START(name, statements) and IN_HANDLER(name, statements) are scenarios that run them there,
 * and IN_ALL has every member run them. */
static void (*acts[1000])(void);

static void culprit_act(struct culprit *, const int *line) {
    acts[*line]();
}

#define IN_START(name, ...) \
    SPECIAL(name) {         \
        __VA_ARGS__;        \
        return 0;           \
    }
#define IN_ALL(name, ...)                                          \
    static void act_##name(void) {                                 \
        __VA_ARGS__;                                               \
    }                                                              \
    __attribute__((constructor)) static void enlist_##name(void) { \
        acts[__LINE__] = act_##name;                               \
    }                                                              \
    IN_START(name, tern_create(culprit_act, tern_grid(CULPRITS), &(int){__LINE__}))
#define IN_HANDLER(name, ...) IN_ALL(name, if (me() == CULPRIT) { __VA_ARGS__; })

static tern_collection sparse(int axes) {
    return tern_create_empty(culprit, tern_sparse(axes));
}

static void *send_from_thread(void *to) {
    tern_signal(culprit_idle, *(const tern_ref *)to);
    return nullptr;
}

static void use_a_thread(void) {
    tern_ref to = tern_self();
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, send_from_thread, &to) == 0);
    pthread_join(thread, nullptr);
}

TERN_TASK(ask_for_index, int);
static void ask_for_index(const int *axis) {
    tern_index(*axis);
}

static void send_tagged(int count) {
    for (int i = 0; i < count; i++)
        tern_send_tagged(culprit_collect, tern_self(), TAG, &i);
}

static void contribute_under(int64_t tag) {
    tern_contribute_signal(tern_callback_to(culprit_idle, member(0)), tag);
}

/* Not static, and not inlined, so that a backtrace can name it. */
void fall_over(int how);
__attribute__((noinline)) void fall_over(int how) {
    raise(how);
    tern_fail("survived signal %d", how);
}

/* clang-format off */
IN_HANDLER(index_too_high, tern_signal(culprit_idle, member(99)))
IN_HANDLER(index_negative, tern_signal(culprit_idle, member(-5)))
IN_HANDLER(too_many_indices, tern_at(tern_own_collection(), 1, 2))
IN_HANDLER(no_such_axis, tern_index(4))
IN_HANDLER(no_such_rank, tern_migrate(77))
IN_START(negative_extent, tern_create_signal(culprit_idle, tern_grid(3, -8)))
IN_START(grid_too_large, tern_create_signal(culprit_idle, tern_grid(1 << 20, 1 << 20)))
IN_START(seven_axes, sparse(7))
IN_START(index_too_wide, tern_at(sparse(4), 0, 0, 0, 5000000000))
IN_START(key_too_long, const char key[25] = "";
         tern_at_key(tern_create_empty(culprit, tern_keyed()), &key))
IN_START(status_too_high, tern_exit(256))
IN_HANDLER(timer_not_a_number, tern_signal_after(culprit_idle, tern_self(), NAN))

IN_START(self_in_start, tern_self())
IN_START(expect_in_start, tern_expect(culprit_collect, 0, 1))
IN_START(index_in_task, tern_spawn(ask_for_index, &(int){0}))
IN_HANDLER(configure_in_handler, tern_configure(limit, &(int){1}))
IN_HANDLER(send_in_thread, use_a_thread())
IN_HANDLER(delete_from_grid, tern_delete())
IN_HANDLER(insert_into_grid, tern_insert_signal(culprit_idle, member(0), TERN_ANY_RANK))

IN_HANDLER(callback_of_wrong_type, tern_call(tern_callback_to(culprit_take, member(0)), &(int){1}))
IN_HANDLER(gather_overfull, send_tagged(3); tern_expect(culprit_collect, TAG, 2))
IN_ALL(operations_differ, tern_allreduce(culprit_take, me() ? TERN_SUM : TERN_MAX, &(double){1}))
IN_ALL(counts_differ, const int items[2] = {};
       tern_allreduce_array(culprit_take_many, TERN_SUM, items, me() ? 1 : 2))
IN_ALL(bits_of_doubles, tern_allreduce(culprit_take, TERN_XOR, &(double){1}))
IN_HANDLER(tag_used_twice, contribute_under(TAG); contribute_under(TAG))

IN_HANDLER(gather_short, send_tagged(2); tern_expect(culprit_collect, TAG, 3))
IN_HANDLER(gather_never_expected, send_tagged(1))
IN_ALL(reduction_short, if (me() != CULPRIT) contribute_under(TAG))
IN_HANDLER(subset_short,
           tern_contribute_signal_among(2, tern_callback_to(culprit_idle, member(0)), TAG))
IN_HANDLER(index_never_exists, tern_signal(culprit_idle, tern_at(sparse(2), 314, 159)))
IN_HANDLER(never_committed, tern_insert_signal(culprit_idle, tern_at(sparse(1), 314), 0))

IN_HANDLER(segfault, fall_over(SIGSEGV))
IN_HANDLER(abort, fall_over(SIGABRT))
IN_HANDLER(write_to_configuration, CHECK(limit); *(volatile int *)limit = 2)
/* clang-format on */

SPECIAL(configure) {
    tern_configure(limit, &(int){1});
    return 0;
}

SPECIAL(send_64_mib) {
    const tern_collection pair = tern_create_signal(culprit_idle, tern_each_rank());
    char *bytes = calloc(64, MIB);
    tern_send_array(culprit_take_bytes, tern_at(pair, 1), bytes, 64 * MIB);
    free(bytes);
    return 0;
}

enum flaw { UNPACKS_LESS, UNPACKS_MORE, GROWS, SENDS };
struct lopsided {
    enum flaw flaw;
    int extra, calls;
};
#define LOPSIDED_ENTRIES(X) X(MESSAGE, lopsided_leave, enum flaw)
TERN_OBJECT(lopsided, LOPSIDED_ENTRIES);

static void lopsided_serialise(struct lopsided *self, tern_archive *archive) {
    tern_value(archive, &self->flaw);
    if (self->flaw == SENDS)
        tern_send(lopsided_leave, tern_self(), &self->flaw);
    else if (self->flaw == GROWS ? self->calls++ > 0 || tern_unpacking(archive)
                                 : tern_unpacking(archive) == (self->flaw == UNPACKS_MORE))
        tern_value(archive, &self->extra);
}

static void lopsided_leave(struct lopsided *self, const enum flaw *flaw) {
    self->flaw = *flaw;
    if (me() == CULPRIT)
        move_by(1);
}

static void move_with(enum flaw flaw) {
    tern_create(lopsided_leave, tern_grid(CULPRITS), &flaw);
}

IN_START(unpack_less, move_with(UNPACKS_LESS))
IN_START(unpack_more, move_with(UNPACKS_MORE))
IN_START(pack_more_than_sized, move_with(GROWS))
IN_START(send_in_hook, move_with(SENDS))

struct misplaced {
    char unused;
};
#define MISPLACED_ENTRIES(X) X(SIGNAL, misplaced_init) X(PLACE, misplaced_place)
PLAIN_OBJECT(misplaced, MISPLACED_ENTRIES);

static void misplaced_init(struct misplaced *) {}

static int misplaced_place(tern_ref, int) {
    return 77;
}

IN_START(place_on_no_rank, tern_create_signal(misplaced_init, tern_grid(2)))
IN_HANDLER(entry_of_another_type, tern_signal(misplaced_init, member(0)))
