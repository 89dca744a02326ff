#include "writer.h"

#include <stdlib.h>

int below(struct writer *w, int bound) {
    return (int)(mix(w->program->seed, NONE, w->draws++) % (uint64_t)bound);
}

bool one_in(struct writer *w, int odds) {
    return below(w, odds) == 0;
}

void emit(struct writer *w, int actor, struct op op) {
    struct program *program = w->program;
    if (program->op_count == MAX_OPS)
        abort();
    const int index = program->op_count++;
    op.actor = actor;
    op.next = NONE;
    program->ops[index] = op;
    if (op.kind == OP_BORN)
        program->scripts[actor].first_op = index;
    else
        program->ops[w->last_op[actor]].next = index;
    w->last_op[actor] = index;
    model_apply(w->model, index);
}

void emit_plain(struct writer *w, int actor, enum op_kind kind, int number) {
    emit(w, actor, (struct op){.kind = kind, .to = {NONE, NONE}, .number = number});
}

int new_actor(struct writer *w, struct address home) {
    if (w->program->actor_count == MAX_ACTORS)
        abort();
    w->program->scripts[w->program->actor_count] = (struct script){home, NONE};
    return w->program->actor_count++;
}

/* Leaves enough to fill every index at the end. */
bool has_room_for_actors(const struct writer *w) {
    return w->program->actor_count < MAX_ACTORS - MAX_COLLECTIONS * MAX_SLOTS;
}

struct address home_of(const struct writer *w, int actor) {
    return w->program->scripts[actor].home;
}

bool can_wait(const struct writer *w, int actor) {
    return home_of(w, actor).collection != NONE && w->model->members[actor].life == ALIVE;
}

bool has_handle(const struct writer *w, int actor, int collection) {
    return (w->model->members[actor].handles | w->model->published) >> collection & 1;
}

int random_object(struct writer *w, int collection) {
    int found[MAX_ACTORS];
    int count = 0;
    for (int actor = 0; actor < w->program->actor_count; actor++)
        if (can_wait(w, actor) &&
            (collection == NONE || home_of(w, actor).collection == collection))
            found[count++] = actor;
    return count ? found[below(w, count)] : NONE;
}

int random_collection(struct writer *w, int actor) {
    for (int attempt = 0; attempt < 8; attempt++) {
        const int collection = below(w, w->program->collection_count);
        if (has_handle(w, actor, collection))
            return collection;
    }
    return 0;
}

bool can_await(const struct writer *w, int actor, int letter) {
    const struct letter *l = &w->model->letters[letter];
    return can_wait(w, actor) && !l->awaited_by[actor] && fate_of(w->model, l, actor) == SURELY;
}

void emit_await(struct writer *w, int actor, int letter) {
    const struct letter *l = &w->model->letters[letter];
    emit(w, actor,
         (struct op){.kind = OP_AWAIT, .to = l->to, .subject = letter, .digest = l->digest});
}

void emit_note(struct writer *w, int actor, int to, enum form form) {
    emit(w, actor, (struct op){.kind = OP_SEND, .to = home_of(w, to), .form = form, .words = 1});
}

static bool knows_now(const struct writer *w, int actor, int op) {
    return knows(w->model, &w->model->members[actor].clock, op);
}

static bool learn_from_letters(struct writer *w, int actor, int op) {
    for (int i = w->model->letter_count - 1; i >= 0 && !knows_now(w, actor, op); i--)
        if (knows(w->model, &w->model->letters[i].clock, op) && can_await(w, actor, i))
            emit_await(w, actor, i);
    return knows_now(w, actor, op);
}

static int predecessors_deletion(const struct writer *w, int actor) {
    const int previous = w->model->members[actor].previous;
    return previous == NONE ? NONE : w->model->members[previous].deleted;
}

bool learn(struct writer *w, int actor, int op) {
    if (learn_from_letters(w, actor, op))
        return true;
    if (!can_wait(w, actor))
        return false;
    for (int i = 0; i < w->program->actor_count; i++) {
        const int witness = (w->program->ops[op].actor + i) % w->program->actor_count;
        if (can_wait(w, witness) && has_handle(w, witness, home_of(w, actor).collection) &&
            knows_now(w, witness, predecessors_deletion(w, actor)) &&
            learn_from_letters(w, witness, op)) {
            emit_note(w, witness, actor, NOTE);
            emit_await(w, actor, w->model->letter_count - 1);
            return true;
        }
    }
    return false;
}

bool learn_all(struct writer *w, int actor, struct clock clock) {
    for (int other = 0; other < w->program->actor_count; other++)
        if (!learn(w, actor, clock.seen[other] - 1))
            return false;
    return true;
}

bool learn_way_to(struct writer *w, int actor, int target) {
    return has_handle(w, actor, home_of(w, target).collection) &&
           learn(w, actor, predecessors_deletion(w, target));
}
