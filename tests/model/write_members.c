/* Moves that make and remove collections and objects. */
#include "writer.h"

static struct collection random_shape(struct writer *w) {
    static const enum layout layouts[] = {GRID, GRID, EACH_RANK, SPARSE, SPARSE, SPARSE, KEYED};
    struct collection c = {.beside = NONE, .sociable = one_in(w, 3), .axes = 1, .slots = 1};
    if (w->program->collection_count > 0)
        c.layout = layouts[below(w, sizeof layouts / sizeof *layouts)];
    if (c.layout == GRID) {
        static const int longest[] = {12, 3, 2};
        c.axes = 1 + below(w, 3);
        for (int axis = 0; axis < c.axes; axis++)
            c.slots *= c.extent[axis] = 1 + below(w, longest[c.axes - 1]);
    } else if (c.layout == EACH_RANK) {
        c.slots = c.extent[0] = w->program->ranks;
    } else {
        c.axes = 1 + below(w, 6);
        c.slots = 2 + below(w, 7);
    }
    return c;
}

static struct collection random_collection_for(struct writer *w, int actor) {
    static const int64_t strides[] = {1, 3, INT64_C(1) << 33};
    struct collection c = random_shape(w);
    if (w->program->collection_count > 0) {
        const int other = random_collection(w, actor);
        if (w->program->collections[other].sociable && w->model->groups[other].destroyed == NONE) {
            c = w->program->collections[other];
            c.beside = other;
        }
    }
    c.first_actor = w->program->actor_count;
    c.tag_stride = strides[below(w, 3)];
    for (int series = 0; series < SERIES; series++)
        c.tagging[series] = (enum tagging)below(w, TAGGED + 1);
    return c;
}

void move_create(struct writer *w, int actor) {
    if (w->program->collection_count == MAX_COLLECTIONS || !has_room_for_actors(w))
        return;
    const struct collection c = random_collection_for(w, actor);
    const int collection = w->program->collection_count++;
    const int members = is_sparse(&c) ? 0 : c.slots;
    w->program->collections[collection] = c;
    for (int slot = 0; slot < members; slot++)
        new_actor(w, (struct address){collection, slot});
    emit(w, actor, (struct op){.kind = OP_CREATE, .to = {collection, EVERY}});
    for (int slot = 0; slot < members; slot++)
        emit_plain(w, c.first_actor + slot, OP_BORN, 0);
    if (actor != START_ACTOR)
        emit_note(w, actor, DIRECTOR, CARD);
}

static bool takes_insertions(const struct writer *w, int collection) {
    return is_sparse(&w->program->collections[collection]) &&
           w->model->groups[collection].destroyed == NONE;
}

/* A commit that is under way may admit another actor's insertion, so quiescence comes between. */
static bool escape_commits(struct writer *w, int actor, int collection) {
    int commit = NONE;
    for (int i = 0; i < w->fence_count; i++) {
        const struct op *op = &w->program->ops[w->fences[i].commit];
        if (op->to.collection == collection && op->actor != actor)
            commit = w->fences[i].commit;
    }
    if (w->model->last_quiet < commit && can_wait(w, actor) && one_in(w, 4))
        move_quiet(w, actor);
    return commit == NONE ||
           (w->model->last_quiet > commit && learn(w, actor, w->model->last_quiet));
}

/* Commits wait for an insertion that waits for its index, so its holder may not depend on one. */
static bool may_wait_for_index(const struct writer *w, int actor, int collection) {
    const struct model *model = w->model;
    for (int other = 0; other < w->program->actor_count; other++)
        if (model->members[other].committed == model->groups[collection].committed &&
            knows(model, &model->members[actor].clock, model->members[other].born))
            return true;
    return false;
}

/* The index may still be taken when the insertion arrives, but no two insertions may race for it.
 */
bool try_insert(struct writer *w, int actor, struct address at) {
    const struct group *group = &w->model->groups[at.collection];
    const int holder = group->holder[at.slot];
    const bool inside = is_member(w->model, actor, at.collection);
    if (holder != NONE) {
        const struct member *old = &w->model->members[holder];
        const bool may_wait = !inside || may_wait_for_index(w, actor, at.collection);
        if (old->deleted == NONE || !learn(w, actor, may_wait ? old->born : old->deleted))
            return false;
    }
    if (!inside && !escape_commits(w, actor, at.collection))
        return false;
    const int rank = one_in(w, 3) ? NONE : below(w, w->program->ranks);
    const int child = new_actor(w, at);
    emit(w, actor, (struct op){.kind = OP_INSERT, .to = at, .number = rank, .subject = child});
    if (inside)
        emit_plain(w, child, OP_BORN, 0);
    return true;
}

static void insert_somewhere(struct writer *w, int actor, int collection) {
    if (!takes_insertions(w, collection) || !has_room_for_actors(w))
        return;
    for (int attempt = 0; attempt < 3; attempt++) {
        const int slot = below(w, w->program->collections[collection].slots);
        if (try_insert(w, actor, (struct address){collection, slot}))
            return;
    }
}

void move_insert(struct writer *w, int actor) {
    const int own = home_of(w, actor).collection;
    insert_somewhere(w, actor, own == NONE || one_in(w, 4) ? random_collection(w, actor) : own);
}

static bool is_newcomer(const struct writer *w, int actor, int collection) {
    return home_of(w, actor).collection == collection && w->model->members[actor].life == UNBORN;
}

/* A commit follows its insertions, other actors' commits, and the freeing of indices that earlier
 * insertions wait for. */
static bool follow_insertion(struct writer *w, int actor, int inserted) {
    const struct member *member = &w->model->members[inserted];
    if (member->life == UNBORN)
        return learn(w, actor, member->inserted);
    if (member->committed != NONE && w->program->ops[member->committed].actor != actor &&
        !learn(w, actor, member->born))
        return false;
    return learn_way_to(w, actor, inserted);
}

/* It also follows the start of the reductions that the newcomers miss. */
static bool prepare_commit(struct writer *w, int actor, int collection) {
    for (int other = 0; other < w->program->actor_count; other++)
        if (home_of(w, other).collection == collection && !follow_insertion(w, actor, other))
            return false;
    for (int i = 0; i < w->program->round_count; i++)
        if (w->program->rounds[i].collection == collection &&
            !learn(w, actor, w->model->tallies[i].opened))
            return false;
    return true;
}

bool try_commit(struct writer *w, int actor, int collection) {
    int newcomers = 0;
    for (int other = 0; other < w->program->actor_count; other++)
        newcomers += is_newcomer(w, other, collection);
    if (newcomers == 0)
        return true;
    if (!prepare_commit(w, actor, collection))
        return false;
    const struct address all = {collection, EVERY};
    struct fence *fence = &w->fences[w->fence_count++];
    *fence = (struct fence){.commit = w->program->op_count, .letter = w->model->letter_count};
    for (int series = 0; series < SERIES; series++)
        fence->begun[series] = w->model->groups[collection].begun[series];
    emit(w, actor, (struct op){.kind = OP_COMMIT, .to = all});
    emit(w, actor, (struct op){.kind = OP_BROADCAST, .to = all, .form = NOTE, .words = 1});
    for (int other = 0; other < w->program->actor_count; other++)
        if (is_newcomer(w, other, collection))
            emit_plain(w, other, OP_BORN, 0);
    return true;
}

void move_commit(struct writer *w, int actor) {
    const int collection = random_collection(w, actor);
    if (takes_insertions(w, collection))
        try_commit(w, actor, collection);
}

void move_populate(struct writer *w, int actor) {
    const int collection = random_collection(w, actor);
    if (!takes_insertions(w, collection))
        return;
    for (int left = below(w, 4); left >= 0; left--)
        insert_somewhere(w, actor, collection);
    try_commit(w, actor, collection);
}

/* Unawaited messages are left for the next life of the index, but gathers are seen through. */
void move_delete(struct writer *w, int actor) {
    const struct address home = home_of(w, actor);
    if (!takes_insertions(w, home.collection) ||
        !learn_all(w, actor, w->model->groups[home.collection].relied_on))
        return;
    close_gathers_to(w, actor);
    for (int i = 0; i < w->model->letter_count; i++)
        if (w->program->ops[w->model->letters[i].op].kind == OP_EXPECT && can_await(w, actor, i))
            emit_await(w, actor, i);
    emit_plain(w, actor, OP_DELETE, 0);
    if (one_in(w, 3) && has_room_for_actors(w))
        try_insert(w, actor, home);
    write_last_moves(w, actor, 2);
}

/* Members must have finished their own operations, and awaited results must have come. Messages,
 * broadcasts, gathers and other reductions are cut off wherever they are. */
static bool prepare_destroy(struct writer *w, int actor, int collection) {
    for (int other = 0; other < w->program->actor_count; other++)
        if (is_newcomer(w, other, collection) || (home_of(w, other).collection == collection &&
                                                  !learn(w, actor, w->model->members[other].last)))
            return false;
    for (int i = 0; i < w->model->letter_count; i++)
        if (w->model->letters[i].origins >> collection & 1 &&
            !learn(w, actor, w->model->letters[i].settled))
            return false;
    return learn_all(w, actor, w->model->groups[collection].relied_on);
}

void move_destroy(struct writer *w, int actor) {
    const int collection = random_collection(w, actor);
    if (collection == home_of(w, DIRECTOR).collection ||
        w->model->groups[collection].destroyed != NONE)
        return;
    /* Preparing adds operations; it is complete when it has nothing to add. */
    for (int before = NONE; before != w->program->op_count;) {
        before = w->program->op_count;
        if (!prepare_destroy(w, actor, collection))
            return;
    }
    emit(w, actor, (struct op){.kind = OP_DESTROY, .to = {collection, EVERY}});
}

void move_migrate(struct writer *w, int actor) {
    if (w->program->collections[home_of(w, actor).collection].layout != EACH_RANK)
        emit_plain(w, actor, OP_MIGRATE, below(w, w->program->ranks));
}

void move_probe(struct writer *w, int actor) {
    const struct address home = home_of(w, actor);
    const struct collection *collections = w->program->collections;
    for (int other = 0; other < w->program->collection_count; other++) {
        if (collections[other].beside != home.collection &&
            collections[home.collection].beside != other)
            continue;
        const int partner = w->model->groups[other].holder[home.slot];
        if (partner != NONE && can_wait(w, partner) && has_handle(w, actor, other) &&
            learn(w, actor, w->model->members[partner].born))
            emit(w, actor,
                 (struct op){.kind = OP_PROBE, .to = home_of(w, partner), .subject = partner});
    }
}
