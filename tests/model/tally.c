/* The model's reductions. */
#include "model.h"

static int64_t combined(enum combine combine, int64_t a, int64_t b) {
    switch (combine) {
    case SUM:
        return a + b;
    case MIN:
        return a < b ? a : b;
    case MAX:
        return a > b ? a : b;
    case AND:
        return a & b;
    case OR:
        return a | b;
    case XOR:
        return a ^ b;
    default:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    }
}

static uint64_t result_digest(const struct model *model, int round) {
    const struct round *r = &model->program->rounds[round];
    const int64_t *items = model->tallies[round].items;
    if (r->series == INTEGER || r->series == INTEGERS)
        return digest_of(items, (size_t)r->items * sizeof *items, 0);
    double reals[MAX_ITEMS];
    for (int i = 0; i < r->items; i++)
        reals[i] = as_real(model->program, round, items[i]);
    return digest_of(reals, (size_t)r->items * sizeof *reals, 0);
}

static bool is_complete(const struct model *model, int round) {
    const struct round *r = &model->program->rounds[round];
    if (r->collection == NONE)
        return model->tallies[round].count == r->members;
    for (int actor = 0; actor < model->program->actor_count; actor++)
        if (is_member(model, actor, r->collection) &&
            !(model->members[actor].contributed[r->series] >> r->number & 1))
            return false;
    return model->groups[r->collection].destroyed == NONE;
}

void tally_finish_complete(struct model *model, int op) {
    for (int round = 0; round < model->program->round_count; round++) {
        struct tally *tally = &model->tallies[round];
        if (tally->count == 0 || tally->finished || !is_complete(model, round))
            continue;
        tally->finished = true;
        struct letter *letter =
            post(model, op, model->program->rounds[round].to, result_digest(model, round));
        letter->round = round;
        letter->clock = tally->clock;
        letter->origins = tally->origins;
    }
}

void tally_contribute(struct model *model, int op) {
    const struct program *program = model->program;
    const struct op *o = &program->ops[op];
    const struct round *round = &program->rounds[o->subject];
    struct member *member = &model->members[o->actor];
    struct tally *tally = &model->tallies[o->subject];
    if (tally->count == 0) {
        *tally = (struct tally){.opened = op};
        if (round->collection != NONE)
            model->groups[round->collection].begun[round->series]++;
    }
    for (int i = 0; i < round->items; i++) {
        const int64_t term = term_of(program, o->subject, o->actor, i);
        tally->items[i] = tally->count ? combined(round->combine, tally->items[i], term) : term;
    }
    tally->count++;
    tally->origins |= 1U << program->scripts[o->actor].home.collection;
    join(&tally->clock, &member->clock);
    if (round->collection != NONE)
        member->contributed[round->series] |= UINT64_C(1) << round->number;
    tally_finish_complete(model, op);
}
