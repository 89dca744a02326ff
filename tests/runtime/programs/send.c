/* Messages between single objects, and callbacks. */
#include "scenario.h"

#include <stdlib.h>
#include <string.h>

/* Sizes on both sides of each point where a message changes its form, headers allowed for. */
static const struct {
    size_t first, last, step;
} size_ranges[] = {{0, 130, 1},
                   {2 * KIB - 130, 2 * KIB + 2, 1},
                   {64 * KIB - 128, 64 * KIB + 16, 16},
                   {64 * KIB - 1, 64 * KIB + 1, 2},
                   {MIB, 3 * MIB + 1, 2 * MIB + 1}};

struct courier {
    int64_t messages_due, bytes_due;
};
#define COURIER_ENTRIES(X) X(SIGNAL, courier_send) X(ARRAY, courier_take, uint8_t)
PLAIN_OBJECT(courier, COURIER_ENTRIES);

static void courier_send(struct courier *self) {
    for (size_t r = 0; r < LENGTH(size_ranges); r++) {
        for (size_t size = size_ranges[r].first; size <= size_ranges[r].last;
             size += size_ranges[r].step) {
            uint8_t *bytes = patterned(size, size);
            tern_send_array(courier_take, tern_self(), bytes, size);
            tern_send_array(courier_take, tern_near(1), bytes, size);
            explicit_bzero(bytes, size);
            free(bytes);
            self->messages_due += 2;
            self->bytes_due += 2 * (int64_t)size;
        }
    }
}

static void courier_take(struct courier *self, const uint8_t *bytes, size_t size) {
    CHECK(has_pattern(bytes, size, size));
    CHECK((uintptr_t)bytes % 16 == 0);
    self->bytes_due -= (int64_t)size;
    CHECK(self->messages_due-- > 0);
    if (self->messages_due == 0) {
        CHECK(self->bytes_due == 0);
        pass();
    }
}

SCENARIO(every_size_arrives_whole) {
    tern_create_signal(courier_send, tern_grid(3));
    return 3;
}

enum { GOSSIPS = 12, RUMOURS = 40 };
struct rumour {
    alignas(16) int from;
    int number;
};
struct gossip {
    int said, heard_count;
    bool heard[GOSSIPS][RUMOURS];
};
#define GOSSIP_ENTRIES(X) X(SIGNAL, gossip_say) X(MESSAGE, gossip_hear, struct rumour)
PLAIN_OBJECT(gossip, GOSSIP_ENTRIES);

static void gossip_say(struct gossip *self) {
    for (int i = 0; i < GOSSIPS; i++)
        tern_send(gossip_hear, member(i), &(struct rumour){me(), self->said});
    if (++self->said < RUMOURS)
        tern_step(gossip_say);
    move_by(me());
}

static void gossip_hear(struct gossip *self, const struct rumour *rumour) {
    CHECK(!self->heard[rumour->from][rumour->number]);
    self->heard[rumour->from][rumour->number] = true;
    if (++self->heard_count == GOSSIPS * RUMOURS)
        pass();
}

SCENARIO(each_runs_once_while_all_move) {
    tern_create_signal(gossip_say, tern_grid(GOSSIPS));
    return GOSSIPS;
}

enum { RELAYS = 5 };
struct relay {
    int hops;
};
#define RELAY_ENTRIES(X) X(MESSAGE, relay_draft, size_t) X(ARRAY, relay_pass_on, uint8_t)
PLAIN_OBJECT(relay, RELAY_ENTRIES);

static void relay_draft(struct relay *, const size_t *size) {
    if (me() != 0)
        return;
    uint8_t *draft = tern_draft(uint8_t, *size);
    fill(draft, *size, 1);
    tern_draft(double, *size)[0] = 1; /* never sent */
    tern_send_array(relay_pass_on, member(1), draft, *size);
    tern_send_array(relay_pass_on, member(1), draft, *size);
    tern_send_array(relay_pass_on, member(1), draft, *size / 2);
}

static void relay_pass_on(struct relay *self, const uint8_t *bytes, size_t size) {
    if (me() == 0)
        pass_with(size);
    else
        tern_send_array(relay_pass_on, tern_near(1), bytes, size);
    CHECK(has_pattern(bytes, size, 1)); /* still valid after it was sent on */
    move_by(++self->hops);
}

SCENARIO(drafts_can_be_sent_twice_in_part_or_not_at_all) {
    static const size_t sizes[] = {8, 3 * KIB, 200 * KIB};
    for (size_t i = 0; i < LENGTH(sizes); i++)
        tern_create(relay_draft, tern_grid(RELAYS), &sizes[i]);
    return 3 * LENGTH(sizes);
}

/* A clerk answers requests without knowing the customer's type. */
struct request {
    tern_callback done, square, digits;
    long value;
};
struct clerk {
    struct request request;
};
#define CLERK_ENTRIES(X) X(MESSAGE, clerk_file, struct request) X(SIGNAL, clerk_answer)
PLAIN_OBJECT(clerk, CLERK_ENTRIES);

static void clerk_file(struct clerk *self, const struct request *request) {
    self->request = *request;
    tern_signal(clerk_answer, tern_self());
    move_by(1);
}

static void clerk_answer(struct clerk *self) {
    const long value = self->request.value, square = value * value;
    const int digits[] = {(int)value / 10, (int)value % 10};
    tern_call_signal(self->request.done);
    tern_call(self->request.square, &square);
    tern_call_array(self->request.digits, digits, 2);
}

enum { CUSTOMERS = 4 };
struct customer {
    int done;
};
#define CUSTOMER_ENTRIES(X)           \
    X(SIGNAL, customer_ask)           \
    X(SIGNAL, customer_done)          \
    X(MESSAGE, customer_square, long) \
    X(ARRAY, customer_digits, int)
PLAIN_OBJECT(customer, CUSTOMER_ENTRIES);

static void customer_ask(struct customer *) {
    const struct request request = {tern_callback_to(customer_done, everyone()),
                                    tern_callback_to(customer_square, tern_self()),
                                    tern_callback_to(customer_digits, tern_self()), 70 + me()};
    tern_create(clerk_file, tern_grid(1), &request);
}

static void customer_done(struct customer *self) {
    if (++self->done >= CUSTOMERS)
        pass();
}

static void customer_square(struct customer *, const long *square) {
    CHECK(*square == (70L + me()) * (70L + me()));
    pass();
}

static void customer_digits(struct customer *, const int *digits, size_t count) {
    CHECK(count == 2 && digits[0] == 7 && digits[1] == me());
    pass();
}

SCENARIO(callbacks_are_plain_values) {
    tern_create_signal(customer_ask, tern_grid(CUSTOMERS));
    return 3 * CUSTOMERS;
}

/* A payload goes twice round the ranks, between two surveys. */
struct tourer {
    bool drafts, started;
    int hops;
    uint64_t copied_before;
};
#define TOURER_ENTRIES(X)                    \
    X(MESSAGE, tourer_init, bool)            \
    X(MESSAGE, tourer_survey, struct survey) \
    X(ARRAY, tourer_pass_on, uint8_t)
PLAIN_OBJECT(tourer, TOURER_ENTRIES);

static void tourer_init(struct tourer *self, const bool *drafts) {
    self->drafts = *drafts;
    if (me() == 0)
        take_survey(tern_callback_to(tourer_survey, tern_self()));
}

static void tourer_survey(struct tourer *self, const struct survey *survey) {
    if (self->started) {
        CHECK(survey->stats.copied_bytes - self->copied_before == (self->drafts ? 0 : MIB));
        pass();
        return;
    }
    self->started = true;
    self->copied_before = survey->stats.copied_bytes;
    uint8_t *own = patterned(MIB, 2), *draft = tern_draft(uint8_t, MIB);
    fill(draft, MIB, 2);
    tern_send_array(tourer_pass_on, tern_near(1), self->drafts ? draft : own, MIB);
    free(own);
}

static void tourer_pass_on(struct tourer *self, const uint8_t *bytes, size_t size) {
    CHECK(size == MIB && has_pattern(bytes, size, 2));
    if (me() == 0 && ++self->hops == 2)
        take_survey(tern_callback_to(tourer_survey, tern_self()));
    else
        tern_send_array(tourer_pass_on, tern_near(1), bytes, size);
}

SPECIAL(a_draft_is_never_copied) {
    tern_create(tourer_init, tern_each_rank(), &(bool){true});
    return 1;
}

SPECIAL(other_memory_is_copied_once) {
    tern_create(tourer_init, tern_each_rank(), &(bool){false});
    return 1;
}
