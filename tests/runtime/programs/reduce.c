/* Which contributions make up a reduction, and where its result goes. */
#include "scenario.h"

enum { MEMBERS = 6, ROUNDS = 40, ALL_BITS = (1 << MEMBERS) - 1 };

/* Summed, it shows who contributed, and to which round each meant to. */
enum { WHO, ROUND, FIELDS };
#define TOKEN(round) ((const long[FIELDS]){1L << me(), 1L << (round)})

static int round_of(const long *sum, size_t count, long members) {
    CHECK(count == FIELDS && sum[WHO] == members);
    const long bit = sum[ROUND] / __builtin_popcountl((unsigned long)members);
    CHECK(bit > 0);
    const int round = __builtin_ctzl((unsigned long)bit);
    CHECK(sum[ROUND] == (long)__builtin_popcountl((unsigned long)members) << round);
    return round;
}

enum matching { IN_TURN, BY_TAG, BY_NEXT_TAG };
struct giver {
    enum matching matching;
    int given;
    uint64_t results;
};
#define GIVER_ENTRIES(X) \
    X(MESSAGE, giver_init, enum matching) X(SIGNAL, giver_give) X(ARRAY, giver_result, long)
PLAIN_OBJECT(giver, GIVER_ENTRIES);

static void giver_init(struct giver *self, const enum matching *matching) {
    self->matching = *matching;
    giver_give(self);
}

/* Runs ahead without waiting for results. */
static void giver_give(struct giver *self) {
    const tern_callback result = tern_callback_to(giver_result, everyone());
    const int round = self->given++;
    if (self->matching == IN_TURN) {
        tern_reduce_array(giver_result, everyone(), TERN_SUM, TOKEN(round), FIELDS);
    } else if (self->matching == BY_TAG) {
        const int shuffled = (round * 7 + me() * 11) % ROUNDS;
        tern_contribute(result, (int64_t)shuffled << 33, TERN_SUM, TOKEN(shuffled), FIELDS);
    } else {
        const int64_t tag = round == 0 || me() % 2 ? 100 + round : TERN_NEXT_TAG;
        tern_contribute(result, tag, TERN_SUM, TOKEN(round), FIELDS);
    }
    if (self->given < ROUNDS)
        tern_step(giver_give);
    if (round % 5 == 0)
        move_by(me());
}

static void giver_result(struct giver *self, const long *sum, size_t count) {
    const uint64_t bit = 1ULL << round_of(sum, count, ALL_BITS);
    CHECK(!(self->results & bit));
    self->results |= bit;
    if (self->results == (1ULL << ROUNDS) - 1)
        pass();
}

static int give(enum matching matching) {
    tern_create(giver_init, tern_grid(MEMBERS), &matching);
    return MEMBERS;
}

SCENARIO(untagged_ones_match_in_turn) {
    return give(IN_TURN);
}

SCENARIO(tags_match_in_any_order) {
    return give(BY_TAG);
}

SCENARIO(the_next_tag_follows_the_highest) {
    return give(BY_NEXT_TAG);
}

struct nomad {
    int round;
};
#define NOMAD_ENTRIES(X) X(SIGNAL, nomad_give) X(ARRAY, nomad_result, long)
PLAIN_OBJECT(nomad, NOMAD_ENTRIES);

/* All go to one rank, or scatter, or trade places, so that ranks are left empty or with only those
 * that have contributed. */
static void nomad_give(struct nomad *self) {
    tern_allreduce_array(nomad_result, TERN_SUM, TOKEN(self->round), FIELDS);
    const int choices[] = {self->round / 4, me(), tern_rank() + 1, me() == 0};
    tern_migrate(choices[self->round % 4] % tern_ranks());
}

static void nomad_result(struct nomad *self, const long *sum, size_t count) {
    CHECK(round_of(sum, count, (1L << tern_extent(tern_own_collection(), 0)) - 1) == self->round);
    if (++self->round >= ROUNDS)
        pass();
    else if (me() % 2)
        nomad_give(self);
    else
        tern_step(nomad_give);
}

SCENARIO(members_contribute_and_leave_in_one_handler) {
    tern_create_signal(nomad_give, tern_grid(MEMBERS));
    tern_create_signal(nomad_give, tern_grid(2));
    tern_create_signal(nomad_give, tern_grid(1));
    return MEMBERS + 2 + 1;
}

struct guest {
    bool arrived;
};
#define GUEST_ENTRIES(X) X(SIGNAL, guest_init) X(SIGNAL, guest_arrive) X(SIGNAL, guest_dine)
PLAIN_OBJECT(guest, GUEST_ENTRIES);

/* One guest comes only when everything else has come to rest. */
static void guest_init(struct guest *self) {
    if (me() == MEMBERS / 2)
        tern_when_quiet(tern_callback_to(guest_arrive, tern_self()));
    else
        guest_arrive(self);
}

static void guest_arrive(struct guest *self) {
    self->arrived = true;
    tern_barrier(guest_dine);
}

static void guest_dine(struct guest *self) {
    CHECK(self->arrived);
    pass();
}

SCENARIO(a_barrier_waits_for_the_last) {
    tern_create_signal(guest_init, tern_grid(MEMBERS));
    return MEMBERS;
}

/* The even players of two collections are one team, under tag 0, and the odd ones another. */
enum { TEAM = MEMBERS, EVEN_BITS = 0x555, MATCHES = 5 };
struct coach {
    tern_collection sides[2];
    int played[2];
};
#define COACH_ENTRIES(X) X(SIGNAL, coach_init) X(ARRAY, coach_score, long) X(SIGNAL, coach_nod)
PLAIN_OBJECT(coach, COACH_ENTRIES);

struct contract {
    tern_ref coach;
    int side;
};
struct player {
    struct contract contract;
    int played;
};
#define PLAYER_ENTRIES(X) X(MESSAGE, player_sign, struct contract) X(MESSAGE, player_play, int)
PLAIN_OBJECT(player, PLAYER_ENTRIES);

static void player_sign(struct player *self, const struct contract *contract) {
    self->contract = *contract;
    const tern_callback nod = tern_callback_to(coach_nod, contract->coach);
    tern_reduce_signal(coach_nod, contract->coach);
    tern_contribute_signal(nod, 50);
    if (me() == 0)
        tern_contribute_signal_among(2, nod, 99);
}

static void player_play(struct player *self, const int *team) {
    if (me() % 2 != *team)
        return;
    const long token[FIELDS] = {1L << (me() + MEMBERS * self->contract.side), 1L << self->played++};
    tern_contribute_among(TEAM, tern_callback_to(coach_score, self->contract.coach), *team,
                          TERN_SUM, token, FIELDS);
    move_by(1);
}

static void call_team(const struct coach *self, int team) {
    for (int side = 0; side < 2; side++)
        tern_send(player_play, tern_all(self->sides[side]), &team);
}

static void coach_init(struct coach *self) {
    for (int side = 0; side < 2; side++)
        self->sides[side] =
            tern_create(player_sign, tern_grid(MEMBERS), &(struct contract){tern_self(), side});
    call_team(self, 0);
    call_team(self, 1);
}

static void coach_score(struct coach *self, const long *sum, size_t count) {
    const int team = sum[WHO] != EVEN_BITS;
    CHECK(round_of(sum, count, (long)EVEN_BITS << team) == self->played[team]);
    if (++self->played[team] < MATCHES)
        call_team(self, team);
    else
        pass();
}

static void coach_nod(struct coach *) {
    pass();
}

SCENARIO(subsets_span_collections_and_reuse_tags) {
    tern_create_signal(coach_init, tern_grid(1));
    const int teams = 2, nods = 2 + 2 + 1;
    return teams + nods;
}

struct quitter {
    char unused;
};
#define QUITTER_ENTRIES(X) X(SIGNAL, quitter_init) X(SIGNAL, quitter_quit) X(SIGNAL, quitter_result)
PLAIN_OBJECT(quitter, QUITTER_ENTRIES);

static void quitter_init(struct quitter *) {
    if (me() > 0)
        tern_contribute_signal_among(MEMBERS, tern_callback_to(quitter_result, member(0)), 0);
    else
        tern_when_quiet(tern_callback_to(quitter_quit, tern_self()));
}

static void quitter_quit(struct quitter *) {
    tern_destroy(tern_own_collection());
    pass();
}

static void quitter_result(struct quitter *) {
    tern_fail("an unfinished reduction gave a result");
}

/* Were it kept, the job would end as stuck. */
SCENARIO(an_unfinished_subset_goes_with_its_target) {
    tern_create_signal(quitter_init, tern_grid(MEMBERS));
    return 1;
}
