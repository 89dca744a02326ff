/* Broadcasts and multicasts. */
#include "scenario.h"

#include <stdlib.h>
#include <unistd.h>

enum { SPEAKERS = 3, LISTENERS = 7, WORDS = 90, WORDS_AT_ONCE = 3 };

struct word {
    int speaker, number;
};
struct listener {
    bool roams;
    int heard[SPEAKERS];
};
#define LISTENER_ENTRIES(X) X(MESSAGE, listener_init, bool) X(MESSAGE, listener_hear, struct word)
PLAIN_OBJECT(listener, LISTENER_ENTRIES);

static void listener_init(struct listener *self, const bool *roams) {
    self->roams = *roams;
}

static void listener_hear(struct listener *self, const struct word *word) {
    CHECK(word->number == self->heard[word->speaker]++);
    if (word->number >= WORDS - 1)
        pass();
    if (!self->roams)
        return;
    /* The last rank lags, so that moves go both to ranks that are ahead and to one behind. */
    if (tern_rank() == tern_ranks() - 1 && word->number % 16 == 0)
        usleep(500);
    if ((word->number + me()) % 4 == 0)
        move_by(1 + me());
}

struct speaker {
    tern_ref audience;
    int said;
};
#define SPEAKER_ENTRIES(X) X(MESSAGE, speaker_init, tern_ref) X(SIGNAL, speaker_say)
PLAIN_OBJECT(speaker, SPEAKER_ENTRIES);

static void speaker_init(struct speaker *self, const tern_ref *audience) {
    self->audience = *audience;
    speaker_say(self);
}

static void speaker_say(struct speaker *self) {
    for (int i = 0; i < WORDS_AT_ONCE; i++, self->said++)
        tern_send(listener_hear, self->audience, &(struct word){me(), self->said});
    if (self->said < WORDS)
        tern_step(speaker_say);
    move_by(me());
}

static int speak_to(tern_collection listeners) {
    const tern_ref audience = tern_all(listeners);
    tern_create(speaker_init, tern_grid(SPEAKERS), &audience);
    return SPEAKERS * LISTENERS;
}

SCENARIO(in_order_from_senders_that_move) {
    return speak_to(tern_create(listener_init, tern_grid(LISTENERS), &(bool){false}));
}

SCENARIO(in_order_to_members_that_move) {
    return speak_to(tern_create(listener_init, tern_grid(LISTENERS), &(bool){true}));
}

SCENARIO(in_order_to_sparse_members_that_move) {
    const tern_collection listeners = tern_create_empty(listener, tern_sparse(1));
    for (int i = 0; i < LISTENERS; i++)
        tern_insert(listener_init, tern_at(listeners, i), TERN_ANY_RANK, &(bool){true});
    tern_commit(listeners);
    for (int i = 0; i < WORDS; i++)
        tern_send(listener_hear, tern_all(listeners), &(struct word){0, i});
    return LISTENERS;
}

/* A large broadcast must not be overtaken by the small one after it. */
static const size_t sizes[] = {MIB, 0, 3 * KIB, 1, 70 * KIB, 16};

struct reader {
    size_t next;
};
#define READER_ENTRIES(X) X(SIGNAL, reader_init) X(ARRAY, reader_read, uint8_t)
PLAIN_OBJECT(reader, READER_ENTRIES);

static void reader_init(struct reader *) {
    for (size_t i = 0; me() == LISTENERS - 1 && i < LENGTH(sizes); i++) {
        uint8_t *bytes = patterned(sizes[i], i);
        tern_send_array(reader_read, everyone(), bytes, sizes[i]);
        free(bytes);
    }
}

static void reader_read(struct reader *self, const uint8_t *bytes, size_t size) {
    CHECK(self->next < LENGTH(sizes));
    CHECK(size == sizes[self->next] && has_pattern(bytes, size, self->next));
    if (++self->next == LENGTH(sizes))
        pass();
    move_by(me());
}

SCENARIO(in_order_whatever_their_size) {
    tern_create_signal(reader_init, tern_grid(LISTENERS));
    return LISTENERS;
}

/* Multicasts go to every third subscriber. */
enum { SUBSCRIBERS = 300, TARGETS = SUBSCRIBERS / 3 };
static constexpr size_t issue_size = 80 * KIB;

struct subscriber {
    bool moves;
    unsigned got;
};
#define SUBSCRIBER_ENTRIES(X)         \
    X(MESSAGE, subscriber_init, bool) \
    X(SIGNAL, subscriber_ring)        \
    X(MESSAGE, subscriber_note, int)  \
    X(ARRAY, subscriber_read, uint8_t)
PLAIN_OBJECT(subscriber, SUBSCRIBER_ENTRIES);

static void subscriber_init(struct subscriber *self, const bool *moves) {
    self->moves = *moves;
    if (self->moves)
        move_by(me() / 3);
}

static void receive(struct subscriber *self, unsigned kind) {
    CHECK(me() % 3 == 0 && !(self->got & kind));
    self->got |= kind;
    if (self->got == (1 | 2 | 4))
        pass();
}

static void subscriber_ring(struct subscriber *self) {
    receive(self, 1);
}

static void subscriber_note(struct subscriber *self, const int *note) {
    CHECK(*note == 42);
    receive(self, 2);
}

static void subscriber_read(struct subscriber *self, const uint8_t *bytes, size_t size) {
    CHECK(size == issue_size && has_pattern(bytes, size, 3));
    receive(self, 4);
}

static void publish(bool moves) {
    const tern_collection all = tern_create(subscriber_init, tern_grid(SUBSCRIBERS), &moves);
    tern_ref targets[TARGETS];
    for (int i = 0; i < TARGETS; i++)
        targets[i] = tern_at(all, 3 * (i * 37 % TARGETS));
    uint8_t *bytes = patterned(issue_size, 3);
    tern_multicast_signal(subscriber_ring, targets, TARGETS);
    tern_multicast(subscriber_note, targets, TARGETS, &(int){42});
    tern_multicast(subscriber_note, targets, 0, &(int){0});
    tern_multicast_array(subscriber_read, targets, TARGETS, bytes, issue_size);
    free(bytes);
}

SCENARIO(a_multicast_reaches_just_its_targets) {
    publish(true);
    return TARGETS;
}

struct auditor {
    char unused;
};
#define AUDITOR_ENTRIES(X) \
    X(SIGNAL, auditor_init) X(SIGNAL, auditor_quiet) X(MESSAGE, auditor_check, struct survey)
PLAIN_OBJECT(auditor, AUDITOR_ENTRIES);

static void auditor_init(struct auditor *) {
    publish(false);
    tern_when_quiet(tern_callback_to(auditor_quiet, tern_self()));
}

static void auditor_quiet(struct auditor *) {
    take_survey(tern_callback_to(auditor_check, tern_self()));
}

static void auditor_check(struct auditor *, const struct survey *survey) {
    const size_t copies = survey->stats.copied_bytes / issue_size;
    if (copies == 0 || copies > 2 * (size_t)tern_ranks())
        tern_fail("the payload was copied %zu times", copies);
    pass();
}

SPECIAL(a_multicast_is_copied_by_rank_not_by_target) {
    tern_create_signal(auditor_init, tern_grid(1));
    return TARGETS + 1;
}
