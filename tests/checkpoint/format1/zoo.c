/* A program that passes, in each round, through every kind of state that a checkpoint can hold.
 * Slow handlers and timers make each kind last. Its answer depends only on the number of rounds.
 *
 * FROZEN: the parts beside this file are its checkpoint in format 1, which must restore for ever.
 * Change neither its declarations nor what it computes. */
#include <tern.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CELLS = 6, LARGE = 300, CHORES = 8, DEPTH = 3 };

static const double DELAY = 0.015;

struct plan {
    int64_t rounds;
    tern_ref keeper;
    tern_collection cells, tills;
};
TERN_CONFIG(plan, struct plan);
TERN_CONFIG(salts, uint64_t);

struct keeper {
    int64_t round;
    uint64_t sum;
    int32_t last_chore, out_of_turn;
    tern_collection shadows, motes;
    tern_callback when_settled;
};

struct cell {
    int64_t round;
    uint64_t state;
    size_t count;
    double *values;
};

struct shadow {
    uint64_t value;
};

struct mote {
    uint64_t value;
};

struct till {
    uint64_t sum;
};

struct span {
    uint64_t least, most;
};

struct twig {
    uint64_t seed, depth;
};

#define KEEPER_ENTRIES(X)                \
    X(SIGNAL, keeper_begin)              \
    X(MESSAGE, keeper_add, uint64_t)     \
    X(MESSAGE, keeper_subset, uint64_t)  \
    X(MESSAGE, keeper_span, struct span) \
    X(MESSAGE, keeper_chore, int32_t)    \
    X(SIGNAL, keeper_crowd)              \
    X(SIGNAL, keeper_settled)            \
    X(SIGNAL, keeper_end)
TERN_OBJECT(keeper, KEEPER_ENTRIES);

#define CELL_ENTRIES(X)                 \
    X(SIGNAL, cell_create)              \
    X(MESSAGE, cell_begin, int64_t)     \
    X(SIGNAL, cell_speak)               \
    X(GATHER_ARRAYS, cell_hear, double) \
    X(MESSAGE, cell_summed, double)     \
    X(SIGNAL, cell_report)              \
    X(VERSION, 3)
TERN_OBJECT(cell, CELL_ENTRIES);

#define SHADOW_ENTRIES(X) X(MESSAGE, shadow_create, int64_t) X(SIGNAL, shadow_report)
TERN_OBJECT(shadow, SHADOW_ENTRIES);

#define MOTE_ENTRIES(X)               \
    X(MESSAGE, mote_create, uint64_t) \
    X(SIGNAL, mote_name_heir)         \
    X(SIGNAL, mote_leave)             \
    X(SIGNAL, mote_poke)              \
    X(SIGNAL, mote_report)
TERN_OBJECT(mote, MOTE_ENTRIES);

#define TILL_ENTRIES(X) X(SIGNAL, till_create) X(MESSAGE, till_add, uint64_t) X(SIGNAL, till_report)
TERN_OBJECT(till, TILL_ENTRIES);

TERN_REDUCER(widen, struct span);
TERN_TASK(branch, struct twig);

static uint64_t mix(uint64_t a, uint64_t b) {
    const uint64_t product =
        (a + salts[b % tern_config_count(salts)]) * (2 * b + 0x9e3779b97f4a7c15);
    return product ^ product >> 29;
}

static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void dawdle(void) {
    usleep(700);
}

static void widen(struct span *into, const struct span *from) {
    into->least = from->least < into->least ? from->least : into->least;
    into->most = from->most > into->most ? from->most : into->most;
}

/* Tasks, and an each-rank collection. */

static void branch(const struct twig *twig) {
    dawdle();
    tern_send(till_add, tern_here(plan->tills), &twig->seed);
    for (uint64_t i = 0; twig->depth < DEPTH && i < 2; i++)
        tern_spawn(branch, &(struct twig){mix(twig->seed, i), twig->depth + 1});
}

static void till_serialise(struct till *till, tern_archive *archive) {
    tern_value(archive, &till->sum);
}

static void till_create(struct till *till) {
    till->sum = 0;
}

static void till_add(struct till *till, const uint64_t *amount) {
    till->sum += *amount;
}

static void till_report(struct till *till) {
    tern_reduce(keeper_add, plan->keeper, TERN_SUM, &till->sum);
}

/* Gathers of large payloads, and three reductions, all of which wait for a timer of cell 0. */

static void cell_serialise(struct cell *cell, tern_archive *archive) {
    tern_value(archive, &cell->round);
    tern_value(archive, &cell->state);
    tern_value(archive, &cell->count);
    tern_array(archive, &cell->values, cell->count);
}

static void cell_create(struct cell *cell) {
    cell->state = (uint64_t)tern_index(0);
    cell->count = cell->state == 1 ? LARGE : 1 + cell->state;
    cell->values = calloc(cell->count, sizeof *cell->values);
    if (!cell->values)
        tern_fail("out of memory");
}

static void cell_begin(struct cell *cell, const int64_t *round) {
    cell->round = *round;
    if (tern_index(0) == 0)
        tern_signal_after(cell_speak, tern_self(), DELAY);
    else
        cell_speak(cell);
}

static void cell_speak(struct cell *cell) {
    for (size_t i = 0; i < cell->count; i++)
        cell->values[i] += (double)(mix(cell->state, i) % 1000);
    for (int side = -1; side <= 1; side += 2)
        tern_send_tagged_array(cell_hear, tern_near(side), cell->round, cell->values, cell->count);
    tern_expect(cell_hear, cell->round, 2);
}

static void cell_hear(struct cell *cell, const double *const arrays[], const size_t counts[],
                      size_t n) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < counts[i]; j++)
            cell->state = mix(cell->state, bits_of(arrays[i][j]));
    /* Terms whose sum would depend on their order, if it were rounded on the way. */
    const double term = (double)(cell->state >> (9 * tern_index(0))) / (cell->state & 1 ? 7 : -7);
    tern_allreduce(cell_summed, TERN_SUM, &term);
    tern_reduce(keeper_span, plan->keeper, TERN_OP(widen),
                &(struct span){cell->state, cell->state});
    if (tern_index(0) % 2 == 0)
        tern_contribute_among(CELLS / 2, tern_callback_to(keeper_subset, plan->keeper), cell->round,
                              TERN_XOR, &cell->state, 1);
}

static void cell_summed(struct cell *cell, const double *sum) {
    cell->state = mix(cell->state, bits_of(*sum));
    tern_step(cell_report);
}

static void cell_report(struct cell *cell) {
    tern_send(keeper_add, plan->keeper, &cell->state);
}

/* A collection beside the cells, which is slow to be born and lasts one round. */

static void shadow_serialise(struct shadow *shadow, tern_archive *archive) {
    tern_value(archive, &shadow->value);
}

static void shadow_create(struct shadow *shadow, const int64_t *round) {
    dawdle();
    dawdle();
    shadow->value = mix((uint64_t)*round, (uint64_t)tern_index(0));
}

static void shadow_report(struct shadow *shadow) {
    const struct cell *cell = tern_local(cell, tern_at(plan->cells, tern_index(0)));
    if (!cell)
        tern_fail("a shadow is not beside its cell");
    tern_reduce(keeper_add, plan->keeper, TERN_SUM, &(uint64_t){mix(shadow->value, cell->state)});
}

/* A sparse collection. An heir waits for its index, two commits wait for the heir, and insertions,
 * broadcasts and a message wait for the commits. */

static void mote_serialise(struct mote *mote, tern_archive *archive) {
    tern_value(archive, &mote->value);
}

static void mote_create(struct mote *mote, const uint64_t *seed) {
    mote->value = mix(*seed, (uint64_t)tern_index(0));
}

static void mote_name_heir(struct mote *mote) {
    mote_report(mote);
    tern_insert(mote_create, tern_self(), TERN_ANY_RANK, &mote->value);
    tern_signal(keeper_crowd, plan->keeper);
}

static void mote_leave(struct mote *mote) {
    (void)mote;
    tern_delete();
}

static void mote_poke(struct mote *mote) {
    tern_send(keeper_add, plan->keeper, &mote->value);
}

static void mote_report(struct mote *mote) {
    tern_reduce(keeper_add, plan->keeper, TERN_SUM, &mote->value);
}

static void admit_mote(const struct keeper *keeper, int64_t index) {
    tern_insert(mote_create, tern_at(keeper->motes, index, -1), TERN_ANY_RANK,
                &(uint64_t){(uint64_t)keeper->round});
    tern_commit(keeper->motes);
}

static void keeper_crowd(struct keeper *keeper) {
    for (int64_t index = 1; index <= 2; index++) {
        admit_mote(keeper, index);
        tern_signal(mote_report, tern_all(keeper->motes));
        tern_signal(mote_poke, tern_at(keeper->motes, index, -1));
    }
    tern_signal_after(mote_leave, tern_at(keeper->motes, 0, -1), DELAY);
}

/* The rounds. */

static void keeper_serialise(struct keeper *keeper, tern_archive *archive) {
    tern_value(archive, keeper);
}

static void keeper_begin(struct keeper *keeper) {
    keeper->when_settled = tern_callback_to(keeper_end, tern_self());
    keeper->shadows = tern_create(shadow_create, tern_beside(plan->cells), &keeper->round);
    keeper->motes = tern_create_empty(mote, tern_sparse(2));
    admit_mote(keeper, 0);
    tern_signal(mote_name_heir, tern_all(keeper->motes));
    tern_send(cell_begin, tern_all(plan->cells), &keeper->round);
    tern_spawn(branch, &(struct twig){(uint64_t)keeper->round, 0});
    tern_when_quiet(tern_callback_to(keeper_settled, tern_self()));
    keeper->last_chore = CHORES;
    for (int32_t i = 0; i < CHORES; i++) {
        const int32_t priority = 3 * i % CHORES - CHORES;
        tern_priority(priority);
        tern_send(keeper_chore, tern_self(), &priority);
    }
}

static void keeper_add(struct keeper *keeper, const uint64_t *amount) {
    keeper->sum += mix(*amount, 1);
}

static void keeper_subset(struct keeper *keeper, const uint64_t *bits) {
    keeper->sum += mix(*bits, 2);
}

static void keeper_span(struct keeper *keeper, const struct span *span) {
    keeper->sum += mix(span->least, span->most);
}

static void keeper_chore(struct keeper *keeper, const int32_t *priority) {
    dawdle();
    keeper->sum += mix((uint64_t)*priority, 3);
    keeper->out_of_turn += *priority > keeper->last_chore;
    keeper->last_chore = *priority;
}

static void keeper_settled(struct keeper *keeper) {
    tern_signal(shadow_report, tern_all(keeper->shadows));
    tern_signal(till_report, tern_all(plan->tills));
    tern_destroy(keeper->motes);
    tern_when_quiet(keeper->when_settled);
}

static void keeper_end(struct keeper *keeper) {
    tern_destroy(keeper->shadows);
    tern_output("zoo.series", "%" PRId64 " %016" PRIx64 "\n", keeper->round, keeper->sum);
    if (++keeper->round < plan->rounds)
        keeper_begin(keeper);
    else
        printf("out of turn: %d\nchecksum: %016" PRIx64 "\n", keeper->out_of_turn, keeper->sum);
}

static void start(int argc, char **argv) {
    static const uint64_t primes[] = {1000003, 998244353, 2305843009213693951};
    puts("started");
    tern_configure_array(salts, &primes[0], sizeof primes / sizeof *primes);
    const tern_collection cells = tern_create_signal(cell_create, tern_grid(CELLS));
    const tern_collection tills = tern_create_signal(till_create, tern_each_rank());
    const tern_collection keepers = tern_create_signal(keeper_begin, tern_grid(1));
    tern_configure(plan, &(struct plan){argc > 1 ? strtol(argv[1], NULL, 10) : 4,
                                        tern_at(keepers, 0), cells, tills});
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
