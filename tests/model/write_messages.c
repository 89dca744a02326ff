/* Moves that send and await messages, broadcasts and gathers. */
#include "writer.h"

static int random_words(struct writer *w) {
    if (one_in(w, 2))
        return 1 + below(w, 12);
    if (one_in(w, 2))
        return 240 + below(w, 32); /* on both sides of 2 KiB */
    return 1 + below(w, one_in(w, 12) ? MAX_WORDS : 2000);
}

static struct op random_payload(struct writer *w, enum op_kind kind, enum form form,
                                struct address to) {
    if (form == RELAY && !(w->model->published >> to.collection & 1))
        form = WORDS;
    const bool array = form != NOTE && form != CARD && form != TIMER;
    return (struct op){.kind = kind, .to = to, .form = form, .words = array ? random_words(w) : 1};
}

void move_await(struct writer *w, int actor) {
    const int count = w->model->letter_count;
    const int newest = one_in(w, 2) || count == 0 ? count - 1 : below(w, count);
    for (int letter = newest; letter >= 0; letter--)
        if (can_await(w, actor, letter)) {
            emit_await(w, actor, letter);
            return;
        }
}

/* The index may be free, be about to change hands, or belong to a destroyed collection. */
void move_send(struct writer *w, int actor) {
    const int collection = random_collection(w, actor);
    const struct address to = {collection, below(w, w->program->collections[collection].slots)};
    struct op op = random_payload(w, OP_SEND, (enum form)below(w, FORMS), to);
    op.number = one_in(w, 3) ? below(w, 7) - 3 : 0;
    emit(w, actor, op);
}

/* Often several, with a migration between them. */
void move_broadcast(struct writer *w, int actor) {
    const struct address to = {random_collection(w, actor), EVERY};
    for (int left = below(w, 3); left >= 0; left--) {
        emit(w, actor, random_payload(w, OP_BROADCAST, (enum form)below(w, FORMS), to));
        if (left > 0 && can_wait(w, actor) && one_in(w, 2)) {
            move_migrate(w, actor);
            emit_plain(w, actor, OP_STEP, 1);
        }
    }
}

void move_multicast(struct writer *w, int actor) {
    const struct address to = {random_collection(w, actor), EVERY};
    struct op op = random_payload(w, OP_MULTICAST, (enum form)below(w, DRAFT + 1), to);
    op.number = below(w, 1 << w->program->collections[to.collection].slots);
    emit(w, actor, op);
}

/* Priorities order only the messages that wait on one rank, so the object stays until all have run.
 */
void move_burst(struct writer *w, int actor) {
    if (w->model->members[actor].rank == NONE) {
        emit_plain(w, actor, OP_PIN, true);
        move_migrate(w, actor);
        emit_plain(w, actor, OP_STEP, 1);
    }
    if (w->model->members[actor].rank == NONE || !learn_way_to(w, actor, actor))
        return;
    emit(w, actor, (struct op){.kind = OP_BURST, .to = home_of(w, actor)});
    for (int i = 1; i <= BURST; i++)
        emit_await(w, actor, w->model->letter_count - i);
}

static bool is_open(const struct writer *w, const struct open_gather *gather) {
    return gather->target != NONE && can_wait(w, gather->target);
}

static void open_gather(struct writer *w, struct open_gather *gather, int sender) {
    const int target = random_object(w, NONE);
    const struct address to = home_of(w, target);
    *gather = (struct open_gather){.target = target,
                                   .senders = home_of(w, sender).collection,
                                   .tag = w->next_tag[to.collection][to.slot]++,
                                   .form = one_in(w, 2) ? NOTE : WORDS};
    for (int slot = 0; slot < MAX_SLOTS; slot++)
        gather->fed_by[slot] = NONE;
}

/* The order is promised only among different indices of one collection, and for one sender. */
static void feed(struct writer *w, struct open_gather *gather, int sender) {
    int *fed_by = &gather->fed_by[home_of(w, sender).slot];
    if ((*fed_by != NONE && *fed_by != sender) || !learn_way_to(w, sender, gather->target))
        return;
    *fed_by = sender;
    gather->count++;
    struct op op = random_payload(w, OP_FEED, gather->form, home_of(w, gather->target));
    op.number = gather->tag;
    emit(w, sender, op);
}

void move_feed(struct writer *w, int actor) {
    struct open_gather *gather = &w->gathers[below(w, MAX_GATHERS)];
    if (!is_open(w, gather))
        open_gather(w, gather, actor);
    for (int left = below(w, 4); left >= 0; left--) {
        const int sender = random_object(w, gather->senders);
        if (sender != NONE)
            feed(w, gather, sender);
    }
}

static void close_gather(struct writer *w, struct open_gather *gather) {
    if (is_open(w, gather) && gather->count > 0)
        emit(w, gather->target,
             (struct op){.kind = OP_EXPECT,
                         .to = home_of(w, gather->target),
                         .form = gather->form,
                         .number = gather->tag,
                         .subject = gather->count});
    gather->target = NONE;
}

void move_expect(struct writer *w, int) {
    close_gather(w, &w->gathers[below(w, MAX_GATHERS)]);
}

void close_gathers_to(struct writer *w, int actor) {
    for (int i = 0; i < MAX_GATHERS; i++)
        if (w->gathers[i].target == actor)
            close_gather(w, &w->gathers[i]);
}
