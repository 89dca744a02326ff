/* Tagged messages and gathers. */
#include "scenario.h"

#include <stdlib.h>

/* Senders in index order number their messages upwards, so a gather must come out sorted. */
enum { ROWS = 3, COLUMNS = 4, EACH = 3, BALLOTS = ROWS * COLUMNS * EACH };

struct teller {
    char unused;
};
#define TELLER_ENTRIES(X) X(SIGNAL, teller_open) X(GATHER, teller_count, int)
PLAIN_OBJECT(teller, TELLER_ENTRIES);

static void teller_open(struct teller *) {
    tern_expect(teller_count, 7, BALLOTS);
    move_by(1);
}

static void teller_count(struct teller *, const int *const ballots[], size_t n) {
    CHECK(n == BALLOTS);
    for (int i = 0; i < BALLOTS; i++)
        CHECK(*ballots[i] == i);
    pass();
}

struct poll {
    tern_ref teller;
    int first_index;
};
struct voter {
    struct poll poll;
    int sent;
};
#define VOTER_ENTRIES(X) X(MESSAGE, voter_init, struct poll) X(SIGNAL, voter_vote)
PLAIN_OBJECT(voter, VOTER_ENTRIES);

static void voter_init(struct voter *self, const struct poll *poll) {
    self->poll = *poll;
    voter_vote(self);
}

static void voter_vote(struct voter *self) {
    const int first = self->poll.first_index;
    const int position = (me() - first) * COLUMNS + (int)tern_index(1) - first;
    const int ballot = position * EACH + self->sent;
    tern_send_tagged(teller_count, self->poll.teller, 7, &ballot);
    if (++self->sent < EACH)
        tern_signal(voter_vote, tern_self());
    move_by(position);
}

static struct poll open_poll(int first_index) {
    return (struct poll){tern_at(tern_create_signal(teller_open, tern_grid(1)), 0), first_index};
}

SCENARIO(ordered_by_sender_then_as_sent) {
    const struct poll poll = open_poll(0);
    tern_create(voter_init, tern_grid(ROWS, COLUMNS), &poll);
    return 1;
}

SCENARIO(ordered_by_sparse_index_negative_ones_first) {
    const struct poll poll = open_poll(-2);
    const tern_collection voters = tern_create_empty(voter, tern_sparse(2));
    for (int i = ROWS * COLUMNS - 1; i >= 0; i--)
        tern_insert(voter_init, tern_at(voters, i / COLUMNS - 2, i % COLUMNS - 2), TERN_ANY_RANK,
                    &poll);
    tern_commit(voters);
    return 1;
}

SCENARIO(ordered_as_sent_by_one_handler) {
    const struct poll poll = open_poll(0);
    for (int i = 0; i < BALLOTS; i++)
        tern_send_tagged(teller_count, poll.teller, 7, &i);
    return 1;
}

static const int64_t tags[] = {0, 1, (1LL << 32) + 1, INT64_MAX, 3};

struct sorter {
    size_t next;
};
#define SORTER_ENTRIES(X)           \
    X(SIGNAL, sorter_init)          \
    X(GATHER, sorter_take, int64_t) \
    X(GATHER, sorter_other, int64_t)
PLAIN_OBJECT(sorter, SORTER_ENTRIES);

static void sorter_init(struct sorter *) {
    for (size_t i = LENGTH(tags); i-- > 0;) {
        tern_send_tagged(sorter_take, tern_near(1), tags[i], &tags[i]);
        tern_send_tagged(sorter_take, tern_near(-1), tags[i], &tags[i]);
    }
    tern_send_tagged(sorter_other, tern_near(1), tags[0], &(int64_t){-5});
    tern_expect(sorter_take, tags[0], 2);
}

static void sorter_take(struct sorter *self, const int64_t *const values[], size_t n) {
    CHECK(n == 2 && *values[0] == tags[self->next] && *values[1] == tags[self->next]);
    if (++self->next < LENGTH(tags))
        tern_expect(sorter_take, tags[self->next], 2);
    else
        tern_expect(sorter_other, tags[0], 1);
    move_by(1);
}

static void sorter_other(struct sorter *self, const int64_t *const values[], size_t n) {
    if (self->next++ == LENGTH(tags)) {
        CHECK(n == 1 && *values[0] == -5);
        tern_expect(sorter_other, 9, 0);
    } else {
        CHECK(n == 0);
        pass();
    }
}

SCENARIO(early_messages_wait_by_entry_and_tag_and_move_along) {
    tern_create_signal(sorter_init, tern_grid(5));
    return 5;
}

static const size_t lengths[] = {17, 0, 100 * KIB, 1, 3 * KIB};

struct binder {
    char unused;
};
#define BINDER_ENTRIES(X) X(SIGNAL, binder_init) X(GATHER_ARRAYS, binder_bind, uint8_t)
PLAIN_OBJECT(binder, BINDER_ENTRIES);

static void binder_init(struct binder *) {
    uint8_t *bytes = patterned(lengths[me()], (uint64_t)me());
    for (int i = 0; i < (int)LENGTH(lengths); i++)
        tern_send_tagged_array(binder_bind, member(i), 0, bytes, lengths[me()]);
    free(bytes);
    tern_expect(binder_bind, 0, LENGTH(lengths));
    move_by(me());
}

static void binder_bind(struct binder *, const uint8_t *const arrays[], const size_t counts[],
                        size_t n) {
    CHECK(n == LENGTH(lengths));
    for (size_t i = 0; i < n; i++)
        CHECK(counts[i] == lengths[i] && has_pattern(arrays[i], counts[i], i));
    pass();
}

SCENARIO(arrays_keep_their_own_lengths) {
    tern_create_signal(binder_init, tern_grid(LENGTH(lengths)));
    return LENGTH(lengths);
}

/* A ring of cells, each of which hashes its neighbours' values in the order they are handed over.
 */
enum { CELLS = 9, STEPS = 60 };

static uint64_t next_value(uint64_t first, uint64_t second) {
    return scramble(first + 3 * second);
}

static uint64_t serial_value(int cell) {
    uint64_t values[2][CELLS];
    for (int i = 0; i < CELLS; i++)
        values[0][i] = (uint64_t)i;
    for (int step = 0; step < STEPS; step++) {
        const uint64_t *old = values[step % 2];
        for (int i = 0; i < CELLS; i++) {
            const int a = (i + CELLS - 1) % CELLS, b = (i + 1) % CELLS;
            values[1 - step % 2][i] = next_value(old[a < b ? a : b], old[a < b ? b : a]);
        }
    }
    return values[STEPS % 2][cell];
}

struct cell {
    int step;
    uint64_t value;
};
#define CELL_ENTRIES(X) X(SIGNAL, cell_exchange) X(GATHER, cell_update, uint64_t)
PLAIN_OBJECT(cell, CELL_ENTRIES);

static void cell_exchange(struct cell *self) {
    if (self->step == 0)
        self->value = (uint64_t)me();
    tern_send_tagged(cell_update, tern_near(-1), self->step, &self->value);
    tern_send_tagged(cell_update, tern_near(1), self->step, &self->value);
    tern_expect(cell_update, self->step, 2);
}

static void cell_update(struct cell *self, const uint64_t *const values[], size_t n) {
    CHECK(n == 2);
    self->value = next_value(*values[0], *values[1]);
    if (++self->step < STEPS) {
        tern_step(cell_exchange);
        return;
    }
    CHECK(self->value == serial_value(me()));
    pass();
}

SCENARIO(a_stencil_matches_its_serial_twin) {
    tern_create_signal(cell_exchange, tern_grid(CELLS));
    return CELLS;
}
