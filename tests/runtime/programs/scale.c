/* Very large things, and very many. */
#include "scenario.h"

#include <stdlib.h>

static constexpr size_t huge = 2048 * MIB + 4099;

struct giant {
    size_t size;
    uint8_t *bytes;
};
#define GIANT_ENTRIES(X) X(SIGNAL, giant_send) X(ARRAY, giant_take, uint8_t) X(SIGNAL, giant_check)
TERN_OBJECT(giant, GIANT_ENTRIES);

static void giant_serialise(struct giant *self, tern_archive *archive) {
    tern_value(archive, &self->size);
    tern_array(archive, &self->bytes, self->size);
}

static void giant_send(struct giant *self) {
    tern_pin(true);
    if (me() != 0)
        return;
    *self = (struct giant){huge, patterned(huge, 5)};
    tern_send_array(giant_take, member(1), self->bytes, self->size);
}

static void giant_take(struct giant *, const uint8_t *bytes, size_t size) {
    CHECK(tern_rank() == 1 && size == huge && has_pattern(bytes, size, 5));
    tern_signal(giant_check, member(0));
}

static void giant_check(struct giant *self) {
    if (tern_rank() == 0) {
        tern_signal(giant_check, tern_self());
        tern_migrate(1);
        return;
    }
    CHECK(self->size == huge && has_pattern(self->bytes, self->size, 5));
    pass();
}

SPECIAL(a_payload_and_an_object_above_2_gib) {
    tern_create_signal(giant_send, tern_grid(tern_ranks()));
    return 1;
}

/* Each rank sends its neighbour about 100 MiB of each kind from one handler. */
static const struct {
    size_t size, count;
} torrents[] = {{200, 400000}, {30 * KIB, 3000}, {MIB, 100}};

struct hose {
    size_t taken;
};
#define HOSE_ENTRIES(X) X(SIGNAL, hose_open) X(ARRAY, hose_take, uint8_t)
PLAIN_OBJECT(hose, HOSE_ENTRIES);

static void hose_open(struct hose *) {
    for (size_t t = 0; t < LENGTH(torrents); t++) {
        uint8_t *bytes = patterned(torrents[t].size, torrents[t].size);
        for (size_t i = 0; i < torrents[t].count; i++)
            tern_send_array(hose_take, tern_near(1), bytes, torrents[t].size);
        free(bytes);
    }
}

static void hose_take(struct hose *self, const uint8_t *bytes, size_t size) {
    CHECK(has_pattern(bytes, size, size));
    if (++self->taken >= torrents[0].count + torrents[1].count + torrents[2].count)
        pass();
}

SPECIAL(ranks_flood_each_other) {
    tern_create_signal(hose_open, tern_each_rank());
    return tern_ranks();
}

static void check_growth(uint64_t before, uint64_t after, size_t allowed) {
    if (after > before + allowed)
        tern_fail("memory grew by %zu KiB", (size_t)(after - before) / KIB);
}

/* Rounds of broadcasts, each ended by a reduction. Memory is compared between a fifth of the way,
 * when pools and buffers are warm, and the end. */
enum { RUNNERS = 8 };
struct marathon {
    int rounds, broadcasts_a_round;
    uint64_t least_balancing_steps;
};
struct pacer {
    struct marathon marathon;
    tern_collection runners;
    int round;
    uint64_t warm_memory;
};
#define PACER_ENTRIES(X)                    \
    X(MESSAGE, pacer_init, struct marathon) \
    X(MESSAGE, pacer_lap, long)             \
    X(MESSAGE, pacer_weigh, struct survey)
PLAIN_OBJECT(pacer, PACER_ENTRIES);

struct runner {
    tern_ref pacer;
    long heard;
};
#define RUNNER_ENTRIES(X) \
    X(MESSAGE, runner_init, tern_ref) X(MESSAGE, runner_hear, int) X(SIGNAL, runner_report)
PLAIN_OBJECT(runner, RUNNER_ENTRIES);

static void runner_init(struct runner *self, const tern_ref *pacer) {
    self->pacer = *pacer;
}

static void runner_hear(struct runner *self, const int *left_in_round) {
    self->heard++;
    if (*left_in_round == 0)
        tern_step(runner_report);
}

static void runner_report(struct runner *self) {
    tern_reduce(pacer_lap, self->pacer, TERN_SUM, &self->heard);
    move_by(me() == 0);
}

static void begin_round(struct pacer *self) {
    self->round++;
    for (int left = self->marathon.broadcasts_a_round; left-- > 0;)
        tern_send(runner_hear, tern_all(self->runners), &left);
}

static void pacer_init(struct pacer *self, const struct marathon *marathon) {
    const tern_ref address = tern_self();
    self->marathon = *marathon;
    self->runners = tern_create(runner_init, tern_grid(RUNNERS), &address);
    begin_round(self);
}

static void pacer_lap(struct pacer *self, const long *heard) {
    CHECK(*heard == (long)RUNNERS * self->round * self->marathon.broadcasts_a_round);
    if (self->round == self->marathon.rounds / 5 || self->round == self->marathon.rounds)
        take_survey(tern_callback_to(pacer_weigh, tern_self()));
    else
        begin_round(self);
}

static void pacer_weigh(struct pacer *self, const struct survey *survey) {
    if (self->round < self->marathon.rounds) {
        self->warm_memory = survey->memory;
        begin_round(self);
        return;
    }
    check_growth(self->warm_memory, survey->memory, MIB * (size_t)tern_ranks());
    CHECK(tern_get_stats().balancing_steps >= self->marathon.least_balancing_steps);
    pass();
}

SPECIAL(a_million_broadcasts) {
    tern_create(pacer_init, tern_grid(1), &(struct marathon){1000, 1000, 0});
    return 1;
}

/* For a balancing period of 10 steps. */
SPECIAL(ten_thousand_balanced_steps) {
    tern_create(pacer_init, tern_grid(1), &(struct marathon){10000, 1, 500});
    return 1;
}

/* In each round member 0 contributes and then inserts member 2, which therefore is on the rank
 * without belonging to the reduction. Member 1 contributes last. */
enum { SUMS = 100, SUM_LENGTH = 20000 };
struct summer {
    int sums;
    uint64_t warm_memory;
};
#define SUMMER_ENTRIES(X)  \
    X(SIGNAL, summer_init) \
    X(SIGNAL, summer_give) X(ARRAY, summer_result, double) X(MESSAGE, summer_weigh, struct survey)
PLAIN_OBJECT(summer, SUMMER_ENTRIES);

static void summer_give(struct summer *) {
    static const double terms[SUM_LENGTH];
    tern_allreduce_array(summer_result, TERN_SUM, terms, SUM_LENGTH);
    if (me() == 0)
        tern_insert_signal(summer_init, member(2), TERN_ANY_RANK);
}

static void summer_init(struct summer *self) {
    if (me() == 0)
        summer_give(self);
    if (me() == 2)
        tern_signal(summer_give, member(1));
}

static void summer_result(struct summer *, const double *, size_t count) {
    CHECK(count == SUM_LENGTH);
    if (me() != 2)
        return;
    take_survey(tern_callback_to(summer_weigh, member(0)));
    tern_delete();
}

static void summer_weigh(struct summer *self, const struct survey *survey) {
    if (++self->sums == SUMS / 5)
        self->warm_memory = survey->memory;
    if (self->sums < SUMS) {
        summer_give(self);
        return;
    }
    check_growth(self->warm_memory, survey->memory, 8 * MIB);
    pass();
}

SPECIAL(long_sums_amid_insertions) {
    const tern_collection summers = tern_create_empty(summer, tern_sparse(1));
    for (int i = 0; i < 2; i++)
        tern_insert_signal(summer_init, tern_at(summers, i), TERN_ANY_RANK);
    tern_commit(summers);
    return 1;
}
