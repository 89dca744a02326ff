/* Holds a run's records against the model. */
#include "trace.h"

#include <inttypes.h>
#include <stdlib.h>

struct checker {
    const struct model *model;
    const struct program *program;

    const struct record *ran[MAX_OPS];
    const struct record *(*got)[MAX_ACTORS]; /* by letter */
};

static bool broken(const struct checker *c, const char *what, int actor, int op) {
    fprintf(stderr, "actor %d %s\n    ", actor, what);
    print_op(stderr, c->program, op);
    return false;
}

static bool broken_letter(const struct checker *c, const char *what, int actor, int letter) {
    return broken(c, what, actor, c->model->letters[letter].op);
}

static int by_history(const void *left, const void *right) {
    const struct record *a = left;
    const struct record *b = right;
    return a->actor != b->actor ? a->actor - b->actor : a->position - b->position;
}

static bool file_receipt(struct checker *c, const struct record *receipt) {
    const struct address home = c->program->scripts[receipt->actor].home;
    for (int i = 0; i < c->model->letter_count; i++) {
        const struct letter *letter = &c->model->letters[i];
        if (letter->digest != receipt->digest || letter->to.collection != home.collection ||
            (letter->to.slot != EVERY && letter->to.slot != home.slot))
            continue;
        if (c->got[i][receipt->actor])
            return broken_letter(c, "got twice what came of", receipt->actor, i);
        c->got[i][receipt->actor] = receipt;
        return true;
    }
    fprintf(stderr, "actor %d got a payload, gather or result that the model doesn't have for it\n",
            receipt->actor);
    return false;
}

/* Each actor has one history, without gaps, forks or anything after its end. */
static bool file_records(struct checker *c, const struct trace *trace) {
    for (size_t i = 0; i < trace->count; i++) {
        const struct record *record = &trace->records[i];
        if (record->op == FAULT)
            return false;
        const struct record *before =
            i > 0 && record[-1].actor == record->actor ? record - 1 : nullptr;
        const int first_op = c->program->scripts[record->actor].first_op;
        if (record->position != (before ? before->position + 1 : 0))
            return broken(c, "ran as two copies, or lost state. It began with", record->actor,
                          first_op);
        if (before && before->op >= 0 && c->program->ops[before->op].kind == OP_END)
            return broken(c, "ran after", record->actor, before->op);
        if (record->op != RECEIPT)
            c->ran[record->op] = record;
        else if (!file_receipt(c, record))
            return false;
    }
    return true;
}

/* The first operation that didn't run is the cause: none depends on a later one. */
static bool check_ops(const struct checker *c) {
    double latest = 0;
    for (int op = 0; op < c->program->op_count; op++) {
        const struct op *o = &c->program->ops[op];
        const struct record *ran = c->ran[op];
        if (!ran && o->kind == OP_AWAIT)
            return broken_letter(c, "still waits for what came of", o->actor, o->subject);
        if (!ran)
            return broken(c, "never got through", o->actor, op);
        if (c->model->rank_of[op] != NONE && c->model->rank_of[op] != ran->rank)
            return broken(c, "was on the wrong rank for", o->actor, op);
        if (o->kind == OP_QUIET && ran->time < latest)
            return broken(c, "was told of quiescence while others still ran", o->actor, op);
        if (latest < ran->time)
            latest = ran->time;
    }
    return true;
}

static bool got_before(const struct checker *c, int letter, int actor, int position) {
    const struct member *member = &c->model->members[actor];
    const struct record *got = c->got[letter][actor];
    if (got && got->position < position)
        return true;
    return c->model->letters[letter].to.slot == EVERY && member->parent != NONE &&
           got_before(c, letter, member->parent, c->ran[member->inserted]->position);
}

static bool got_or_inherited(const struct checker *c, int letter, int actor) {
    return got_before(c, letter, actor, INT32_MAX);
}

static bool check_order(const struct checker *c, int letter, int actor) {
    const struct letter *l = &c->model->letters[letter];
    if (l->after == NONE || got_before(c, l->after, actor, c->got[letter][actor]->position))
        return true;
    if (fate_of(c->model, &c->model->letters[l->after], actor) == SURELY || c->got[l->after][actor])
        return broken_letter(c, "got out of order what came of", actor, letter);
    return true;
}

static bool check_time(const struct checker *c, int letter, int actor) {
    const int posted = c->model->letters[letter].op;
    const int born = c->model->members[actor].born;
    const double time = c->got[letter][actor]->time;
    if (c->program->ops[posted].form == TIMER && time < c->ran[posted]->time + TIMER_SECONDS)
        return broken_letter(c, "got too early what came of", actor, letter);
    for (int op = c->model->last_quiet; op > posted && op > born; op--)
        if (c->program->ops[op].kind == OP_QUIET && c->ran[op]->time < time)
            return broken_letter(c, "got only after quiescence what came of", actor, letter);
    return true;
}

static bool check_receipt(const struct checker *c, int letter, int actor) {
    if (fate_of(c->model, &c->model->letters[letter], actor) == NEVER)
        return broken_letter(c, "should never have got what came of", actor, letter);
    if (got_before(c, letter, actor, 0))
        return broken_letter(c, "got, as its inserter had already, what came of", actor, letter);
    return check_order(c, letter, actor) && check_time(c, letter, actor);
}

/* Where a broadcast races with a commit, the run decides; but it decides alike for a newcomer and
 * its descendants, and once one sender's broadcasts have begun to arrive, the rest follow. */
static bool is_due(const struct checker *c, int letter, int actor) {
    const struct letter *l = &c->model->letters[letter];
    if (fate_of(c->model, l, actor) == SURELY ||
        (l->after != NONE && got_or_inherited(c, l->after, actor)))
        return true;
    for (int other = 0; other < c->program->actor_count; other++)
        if (c->got[letter][other] && c->model->members[other].root == c->model->members[actor].root)
            return true;
    return false;
}

static bool check_letter(const struct checker *c, int letter) {
    const struct letter *l = &c->model->letters[letter];
    int receipts = 0;
    for (int actor = 0; actor < c->program->actor_count; actor++) {
        if (c->got[letter][actor]) {
            if (!check_receipt(c, letter, actor))
                return false;
            if (++receipts > 1 && l->to.slot != EVERY)
                return broken_letter(c, "is the second life to get what came of", actor, letter);
        } else if (l->to.slot == EVERY && is_member(c->model, actor, l->to.collection) &&
                   !got_or_inherited(c, letter, actor) && is_due(c, letter, actor)) {
            return broken_letter(c, "missed what came of", actor, letter);
        }
    }
    const struct group *group = &c->model->groups[l->to.collection];
    if (receipts == 0 && l->to.slot != EVERY && !l->optional && group->destroyed == NONE)
        return broken_letter(c, "missed what came of", group->holder[l->to.slot], letter);
    return true;
}

bool check_trace(const struct model *model, struct trace *trace) {
    struct checker c = {.model = model, .program = model->program};
    c.got = (const struct record *(*)[MAX_ACTORS])calloc((size_t)model->letter_count + 1,
                                                         sizeof *c.got);
    if (!c.got)
        abort();
    qsort(trace->records, trace->count, sizeof *trace->records, by_history);
    bool kept = file_records(&c, trace) && check_ops(&c);
    for (int letter = 0; kept && letter < model->letter_count; letter++)
        kept = check_letter(&c, letter);
    free((void *)c.got);
    return kept;
}
