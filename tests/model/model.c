#include "model.h"

#include <stdlib.h>

bool knows(const struct model *model, const struct clock *clock, int op) {
    return op == NONE || clock->seen[model->program->ops[op].actor] > op;
}

void join(struct clock *into, const struct clock *from) {
    for (int actor = 0; actor < MAX_ACTORS; actor++)
        if (into->seen[actor] < from->seen[actor])
            into->seen[actor] = from->seen[actor];
}

bool is_member(const struct model *model, int actor, int collection) {
    const enum life life = model->members[actor].life;
    return model->program->scripts[actor].home.collection == collection &&
           (life == ALIVE || life == DYING);
}

static bool is_ordered_broadcast(const struct op *op) {
    return op->kind == OP_BROADCAST && op->form != TIMER && op->form != RELAY;
}

static bool happened_before(const struct model *model, int op, const struct clock *clock) {
    return op != NONE && knows(model, clock, op);
}

static bool is_broadcast_by_doer(const struct model *model, const struct letter *letter, int op) {
    const struct op *ops = model->program->ops;
    return is_ordered_broadcast(&ops[letter->op]) && ops[letter->op].actor == ops[op].actor;
}

static enum fate fate_at_root(const struct model *model, const struct letter *letter,
                              const struct member *root) {
    if (root->committed == NONE)
        return SURELY;
    const struct round *round =
        letter->round == NONE ? nullptr : &model->program->rounds[letter->round];
    if (round && round->collection == letter->to.collection)
        return root->missed[round->series] >> round->number & 1 ? NEVER : SURELY;
    if (is_broadcast_by_doer(model, letter, root->committed))
        return letter->op > root->committed ? SURELY : NEVER;
    if (happened_before(model, root->born, &letter->clock))
        return SURELY;
    return happened_before(model, letter->settled, &root->at_birth) ? NEVER : MAYBE;
}

/* Destruction is ordered like a broadcast, and is over at the next quiescence. */
static bool is_dropped(const struct model *model, const struct letter *letter) {
    const int destroyed = model->groups[letter->to.collection].destroyed;
    if (!happened_before(model, destroyed, &letter->clock))
        return false;
    for (int op = destroyed; op < letter->op; op++)
        if (model->program->ops[op].kind == OP_QUIET && knows(model, &letter->clock, op))
            return true;
    return is_broadcast_by_doer(model, letter, destroyed);
}

enum fate fate_of(const struct model *model, const struct letter *letter, int actor) {
    const struct address home = model->program->scripts[actor].home;
    const struct member *member = &model->members[actor];
    if (home.collection != letter->to.collection ||
        (letter->to.slot != EVERY && letter->to.slot != home.slot) || is_dropped(model, letter))
        return NEVER;
    enum fate fate = SURELY;
    if (letter->to.slot == EVERY)
        fate = fate_at_root(model, letter, &model->members[member->root]);
    else if (model->program->ops[letter->op].kind == OP_EXPECT)
        fate = model->program->ops[letter->op].actor == actor ? SURELY : NEVER;
    else if (happened_before(model, member->deleted, &letter->clock))
        fate = NEVER;
    else if (member->previous != NONE &&
             !happened_before(model, model->members[member->previous].deleted, &letter->clock))
        fate = MAYBE;
    return fate == SURELY && letter->optional ? MAYBE : fate;
}

static struct member *doer(struct model *model, int op) {
    return &model->members[model->program->ops[op].actor];
}

struct letter *post(struct model *model, int op, struct address to, uint64_t digest) {
    if (model->letter_count == MAX_LETTERS)
        abort();
    struct letter *letter = &model->letters[model->letter_count++];
    *letter = (struct letter){
        .digest = digest, .to = to, .op = op, .round = NONE, .after = NONE, .settled = NONE};
    letter->clock = doer(model, op)->clock;
    return letter;
}

static uint64_t payload_digest(const struct program *program, int op, uint64_t before) {
    static uint64_t words[MAX_WORDS];
    fill_words(program, op, words);
    return digest_of(words, (size_t)program->ops[op].words * sizeof *words, before);
}

static struct letter *post_payload(struct model *model, int op, struct address to) {
    struct letter *letter = post(model, op, to, payload_digest(model->program, op, 0));
    if (model->program->ops[op].form == CARD)
        letter->handles = doer(model, op)->handles;
    return letter;
}

static void broadcast(struct model *model, int op) {
    const struct op *ops = model->program->ops;
    int after = NONE;
    for (int i = 0; i < model->letter_count; i++) {
        const struct op *earlier = &ops[model->letters[i].op];
        if (is_ordered_broadcast(&ops[op]) && is_ordered_broadcast(earlier) &&
            earlier->actor == ops[op].actor && same_address(earlier->to, ops[op].to))
            after = i;
    }
    post_payload(model, op, ops[op].to)->after = after;
}

static void multicast(struct model *model, int op) {
    const struct op *o = &model->program->ops[op];
    for (int slot = 0; slot < MAX_SLOTS; slot++)
        if (o->number >> slot & 1)
            post_payload(model, op, (struct address){o->to.collection, slot});
}

static void burst(struct model *model, int op) {
    int after = NONE;
    for (int priority = BURST; priority >= -BURST; priority--)
        for (int position = 0; position < BURST; position++)
            if (burst_priority(op, position) == priority) {
                const uint64_t word = word_of(model->program, op, position);
                post(model, op, model->program->ops[op].to, digest_of(&word, sizeof word, 0))
                    ->after = after;
                after = model->letter_count - 1;
            }
}

/* By the sender's index, then as sent. */
static void gather(struct model *model, int op) {
    const struct program *program = model->program;
    const struct op *expect = &program->ops[op];
    struct letter *letter = post(model, op, expect->to, 0);
    for (int slot = 0; slot < MAX_SLOTS; slot++)
        for (int i = 0; i < op; i++) {
            const struct op *feed = &program->ops[i];
            if (feed->kind == OP_FEED && feed->number == expect->number &&
                same_address(feed->to, expect->to) &&
                program->scripts[feed->actor].home.slot == slot) {
                letter->digest = payload_digest(program, i, letter->digest);
                if (letter->clock.seen[feed->actor] <= i)
                    letter->clock.seen[feed->actor] = (int16_t)(i + 1);
            }
        }
}

static void await(struct model *model, int op) {
    const struct op *o = &model->program->ops[op];
    struct letter *letter = &model->letters[o->subject];
    join(&doer(model, op)->clock, &letter->clock);
    doer(model, op)->handles |= letter->handles;
    letter->awaited = letter->awaited_by[o->actor] = true;
    if (letter->settled == NONE)
        letter->settled = op;
}

static struct member *conceive(struct model *model, int actor, int op) {
    struct member *member = &model->members[actor];
    *member = (struct member){.parent = NONE,
                              .root = actor,
                              .previous = NONE,
                              .inserted = op,
                              .committed = NONE,
                              .born = NONE,
                              .deleted = NONE,
                              .last = NONE,
                              .heading = NONE,
                              .rank = NONE};
    if (op != NONE) {
        member->clock = doer(model, op)->clock;
        member->handles = doer(model, op)->handles;
    }
    return member;
}

static void create(struct model *model, int op) {
    const struct op *o = &model->program->ops[op];
    const struct collection *collection = &model->program->collections[o->to.collection];
    struct group *group = &model->groups[o->to.collection];
    *group = (struct group){.committed = NONE, .destroyed = NONE};
    doer(model, op)->handles |= 1U << o->to.collection;
    if (o->actor == START_ACTOR)
        model->published |= 1U << o->to.collection;
    if (collection->beside != NONE)
        model->groups[collection->beside].relied_on.seen[o->actor] = (int16_t)(op + 1);
    for (int slot = 0; slot < collection->slots; slot++) {
        group->holder[slot] = is_sparse(collection) ? NONE : collection->first_actor + slot;
        if (is_sparse(collection))
            continue;
        struct member *member = conceive(model, group->holder[slot], op);
        member->pinned = collection->layout == EACH_RANK;
        if (member->pinned)
            member->heading = member->rank = slot;
    }
}

static void insert(struct model *model, int op) {
    const struct op *o = &model->program->ops[op];
    int *holder = &model->groups[o->to.collection].holder[o->to.slot];
    struct member *member = conceive(model, o->subject, op);
    member->previous = *holder;
    *holder = o->subject;
    if (is_member(model, o->actor, o->to.collection)) {
        member->parent = o->actor;
        member->root = doer(model, op)->root;
        for (int series = 0; series < SERIES; series++)
            member->contributed[series] = doer(model, op)->contributed[series];
    }
}

static void commit(struct model *model, int op) {
    const int collection = model->program->ops[op].to.collection;
    struct group *group = &model->groups[collection];
    group->committed = op;
    for (int slot = 0; slot < model->program->collections[collection].slots; slot++) {
        if (group->holder[slot] == NONE || model->members[group->holder[slot]].life != UNBORN)
            continue;
        struct member *member = &model->members[group->holder[slot]];
        member->committed = op;
        join(&member->clock, &doer(model, op)->clock);
        for (int series = 0; series < SERIES; series++)
            member->contributed[series] = member->missed[series] =
                (UINT64_C(1) << group->begun[series]) - 1;
    }
}

static void be_born(struct model *model, int op) {
    struct member *member = doer(model, op);
    member->life = ALIVE;
    member->born = op;
    member->at_birth = member->clock;
    if (member->inserted == NONE)
        return;
    const struct op *insertion = &model->program->ops[member->inserted];
    if (insertion->kind == OP_INSERT &&
        !model->program->collections[insertion->to.collection].sociable)
        model->rank_of[op] = insertion->number;
}

static void destroy(struct model *model, int op) {
    const int collection = model->program->ops[op].to.collection;
    model->groups[collection].destroyed = op;
    for (int actor = 0; actor < model->program->actor_count; actor++)
        if (is_member(model, actor, collection))
            model->members[actor].life = GONE;
    for (int i = 0; i < model->letter_count; i++)
        if (model->letters[i].origins >> collection & 1 && model->letters[i].settled == NONE)
            model->letters[i].optional = true;
}

/* No operation depends on a later one, so at quiescence all the earlier ones have run. */
static void quiet(struct model *model, int op) {
    for (int i = 0; i < op; i++)
        if (model->program->ops[i].actor != model->program->ops[op].actor)
            doer(model, op)->clock.seen[model->program->ops[i].actor] = (int16_t)(i + 1);
    for (int i = 0; i < model->letter_count; i++)
        if (model->letters[i].settled == NONE)
            model->letters[i].settled = op;
    model->last_quiet = op;
}

static void migrate(struct model *model, int op) {
    const struct op *o = &model->program->ops[op];
    struct member *member = doer(model, op);
    const int collection = model->program->scripts[o->actor].home.collection;
    const bool stays = member->pinned && !model->program->collections[collection].sociable;
    member->rank = NONE;
    member->heading = stays ? o->number : NONE;
}

static void pin(struct model *model, int op) {
    const struct op *o = &model->program->ops[op];
    struct member *member = doer(model, op);
    const int collection = model->program->scripts[o->actor].home.collection;
    member->pinned = o->number || model->program->collections[collection].layout == EACH_RANK;
    if (!member->pinned)
        member->heading = member->rank = NONE;
}

void model_begin(struct model *model, const struct program *program) {
    model->program = program;
    model->published = 0;
    model->last_quiet = NONE;
    model->letter_count = 0;
    for (int round = 0; round < MAX_ROUNDS; round++)
        model->tallies[round].count = 0;
    conceive(model, START_ACTOR, NONE);
    model->members[START_ACTOR].rank = 0;
}

void model_apply(struct model *model, int op) {
    const struct op *o = &model->program->ops[op];
    struct member *member = doer(model, op);
    member->clock.seen[o->actor] = (int16_t)(op + 1);
    model->rank_of[op] = member->rank;
    if (o->kind != OP_END)
        member->last = op;
    /* clang-format off */
    switch (o->kind) {
    case OP_BORN: be_born(model, op); break;
    case OP_AWAIT: await(model, op); break;
    case OP_SEND: post_payload(model, op, o->to); break;
    case OP_BROADCAST: broadcast(model, op); break;
    case OP_MULTICAST: multicast(model, op); break;
    case OP_BURST: burst(model, op); break;
    case OP_EXPECT: gather(model, op); break;
    case OP_CONTRIBUTE: tally_contribute(model, op); break;
    case OP_CREATE: create(model, op); break;
    case OP_INSERT: insert(model, op); break;
    case OP_COMMIT: commit(model, op); break;
    case OP_DESTROY: destroy(model, op); break;
    case OP_MIGRATE: migrate(model, op); break;
    case OP_PIN: pin(model, op); break;
    case OP_SPAWN: conceive(model, o->subject, op); break;
    case OP_QUIET: quiet(model, op); break;
    /* clang-format on */
    case OP_STEP:
    case OP_MARK:
        model->rank_of[op] = member->rank = member->heading;
        break;
    case OP_PROBE:
        model->groups[o->to.collection].relied_on.seen[o->actor] = (int16_t)(op + 1);
        break;
    case OP_DELETE:
        member->life = DYING;
        member->deleted = op;
        break;
    case OP_END:
        member->life = GONE;
        tally_finish_complete(model, op);
        break;
    default:
        break;
    }
}
