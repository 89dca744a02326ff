/* Moves that contribute to reductions. */
#include "writer.h"

static struct round random_round(struct writer *w, enum series series, int to) {
    const bool real = series == REAL || series == REALS;
    const bool array = series == INTEGERS || series == REALS;
    struct round round = {.collection = NONE, .series = series, .items = 1, .to = {to, EVERY}};
    round.combine = one_in(w, 2) ? SUM : (enum combine)below(w, real ? MAX + 1 : COMBINES);
    if (array)
        round.items += below(w, one_in(w, 5) ? MAX_ITEMS : 5);
    if (one_in(w, 2))
        round.to.slot = below(w, w->program->collections[to].slots);
    return round;
}

static int add_round(struct writer *w, struct round round) {
    w->program->rounds[w->program->round_count] = round;
    return w->program->round_count++;
}

/* A collection whose handle every member of `own` has. */
static int common_collection(struct writer *w, int own) {
    const int other = below(w, w->program->collection_count);
    if (own != NONE && one_in(w, 2))
        return own;
    return w->model->published >> other & 1 ? other : 0;
}

static int find_or_add_round(struct writer *w, int collection, enum series series, int number) {
    for (int i = 0; i < w->program->round_count; i++) {
        const struct round *round = &w->program->rounds[i];
        if (round->collection == collection && round->series == series && round->number == number)
            return i;
    }
    if (w->program->round_count == MAX_ROUNDS)
        return NONE;
    const struct collection *c = &w->program->collections[collection];
    struct round round = random_round(w, series, common_collection(w, collection));
    round.collection = collection;
    round.number = number;
    round.tagging = c->tagging[series];
    round.tag = number * c->tag_stride;
    return add_round(w, round);
}

/* Newcomers belong to a reduction only if their commit reaches each old member before it begins. */
static bool pass_fences(struct writer *w, int actor, enum series series, int number) {
    const int own_commit = w->model->members[w->model->members[actor].root].committed;
    for (int i = 0; i < w->fence_count; i++) {
        const struct fence *fence = &w->fences[i];
        const struct letter *letter = &w->model->letters[fence->letter];
        if (letter->to.collection != home_of(w, actor).collection || fence->commit <= own_commit ||
            number < fence->begun[series] || letter->awaited_by[actor])
            continue;
        if (!can_wait(w, actor))
            return false;
        emit_await(w, actor, fence->letter);
    }
    return true;
}

static void emit_contribution(struct writer *w, int actor, int round) {
    emit(w, actor,
         (struct op){.kind = OP_CONTRIBUTE, .to = w->program->rounds[round].to, .subject = round});
    if (one_in(w, 4))
        move_migrate(w, actor);
}

static void contribute(struct writer *w, int actor, enum series series, int number) {
    if (!pass_fences(w, actor, series, number))
        return;
    const int round = find_or_add_round(w, home_of(w, actor).collection, series, number);
    if (round != NONE)
        emit_contribution(w, actor, round);
}

static int first_owed(const struct writer *w, int actor, enum series series) {
    return __builtin_ctzll(~w->model->members[actor].contributed[series]);
}

void move_contribute(struct writer *w, int actor) {
    const int collection = home_of(w, actor).collection;
    if (collection == NONE)
        return;
    const struct collection *c = &w->program->collections[collection];
    const enum series series = (enum series)below(w, SERIES);
    const int any = below(w, w->model->groups[collection].begun[series] + 1);
    const bool out_of_order = c->tagging[series] == TAGGED && !is_sparse(c) &&
                              !(w->model->members[actor].contributed[series] >> any & 1);
    contribute(w, actor, series, out_of_order ? any : first_owed(w, actor, series));
}

static void catch_up(struct writer *w, int collection, enum series series) {
    for (int actor = 0; actor < w->program->actor_count; actor++)
        while (is_member(w->model, actor, collection) &&
               first_owed(w, actor, series) < w->model->groups[collection].begun[series])
            contribute(w, actor, series, first_owed(w, actor, series));
}

void move_reduce_all(struct writer *w, int actor) {
    const enum series series = (enum series)below(w, SERIES);
    contribute(w, actor, series, first_owed(w, actor, series));
    catch_up(w, home_of(w, actor).collection, series);
}

void move_reduce_among(struct writer *w, int actor) {
    if (w->program->round_count == MAX_ROUNDS)
        return;
    const enum series series = (enum series)below(w, SERIES);
    struct round round = random_round(w, series, common_collection(w, NONE));
    round.tagging = TAGGED;
    round.tag = w->program->round_count;
    bool chosen[MAX_ACTORS] = {false};
    for (int left = below(w, 6); left >= 0; left--) {
        round.members += !chosen[actor];
        chosen[actor] = true;
        actor = random_object(w, NONE);
    }
    const int index = add_round(w, round);
    for (int member = 0; member < MAX_ACTORS; member++)
        if (chosen[member])
            emit_contribution(w, member, index);
}

void finish_reductions(struct writer *w) {
    for (int collection = 0; collection < w->program->collection_count; collection++)
        for (int series = 0; series < SERIES; series++)
            catch_up(w, collection, (enum series)series);
}
