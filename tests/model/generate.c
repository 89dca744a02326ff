/* The mix of moves in a program, its beginning and its end. */
#include "writer.h"

#include <stdlib.h>

static void move_pin(struct writer *w, int actor) {
    emit_plain(w, actor, OP_PIN, one_in(w, 2));
}

static void move_grow(struct writer *w, int actor) {
    const int words = below(w, one_in(w, 10) ? MAX_WORDS : 600);
    emit(w, actor, (struct op){.kind = OP_GROW, .to = {NONE, NONE}, .words = words});
}

static void move_step(struct writer *w, int actor) {
    emit_plain(w, actor, one_in(w, 4) ? OP_MARK : OP_STEP, 1 + below(w, 50));
}

static void move_step_all(struct writer *w, int) {
    for (int other = 0; other < w->program->actor_count; other++)
        if (can_wait(w, other))
            move_step(w, other);
}

static void move_spawn(struct writer *w, int actor) {
    if (!has_room_for_actors(w) || w->depth > 3)
        return;
    const int task = new_actor(w, (struct address){NONE, NONE});
    emit(w, actor, (struct op){.kind = OP_SPAWN, .to = {NONE, NONE}, .subject = task});
    emit_plain(w, task, OP_BORN, 0);
    write_last_moves(w, task, 3);
}

/* One quiescence would answer two requests at once, so each follows the one before. */
void move_quiet(struct writer *w, int actor) {
    if (!learn(w, actor, w->model->last_quiet) || !learn_way_to(w, actor, actor))
        return;
    emit_plain(w, actor, OP_QUIET, 0);
    emit_note(w, actor, DIRECTOR, NOTE);
}

static void move_exit(struct writer *w, int actor) {
    emit_plain(w, actor, OP_EXIT, 0);
}

static const struct {
    move *write;
    int weight;
    bool may_wait;
} moves[] = {
    {move_await, 60, true},       {move_send, 30, false},       {move_broadcast, 12, false},
    {move_multicast, 5, false},   {move_burst, 2, true},        {move_feed, 10, true},
    {move_expect, 5, true},       {move_contribute, 24, false}, {move_reduce_all, 4, true},
    {move_reduce_among, 3, true}, {move_create, 3, false},      {move_insert, 24, false},
    {move_commit, 8, false},      {move_populate, 8, false},    {move_delete, 24, true},
    {move_destroy, 2, true},      {move_probe, 8, true},        {move_migrate, 16, true},
    {move_pin, 3, true},          {move_grow, 4, true},         {move_step, 10, true},
    {move_step_all, 3, true},     {move_spawn, 5, false},       {move_quiet, 2, true},
    {move_exit, 1, false},
};
enum { MOVES = sizeof moves / sizeof *moves };
static_assert((int)MOVES <= (int)MAX_MOVES, "the writer has a weight for each move");

static int random_move(struct writer *w) {
    int total = 0;
    for (int i = 0; i < MOVES; i++)
        total += w->weights[i];
    int chosen = 0;
    for (int left = below(w, total); left >= w->weights[chosen]; chosen++)
        left -= w->weights[chosen];
    return chosen;
}

void write_last_moves(struct writer *w, int actor, int count) {
    w->depth++;
    for (int left = 2 * below(w, count + 1); left > 0; left--) {
        const int chosen = random_move(w);
        if (!moves[chosen].may_wait)
            moves[chosen].write(w, actor);
    }
    /* Others can rely on a deletion only if they can hear of it. */
    if (w->model->members[actor].life == DYING && !one_in(w, 4))
        emit_note(w, actor, DIRECTOR, NOTE);
    emit_plain(w, actor, OP_END, 0);
    w->depth--;
}

/* Each program lacks some moves and is rich in others, which reaches more corners than one mix. */
static void choose_weights(struct writer *w) {
    static const int factors[] = {0, 1, 1, 1, 4};
    for (int i = 0; i < MOVES; i++)
        w->weights[i] = moves[i].weight * factors[below(w, sizeof factors / sizeof *factors)];
    w->weights[0]++;
}

static void write_start(struct writer *w) {
    new_actor(w, (struct address){NONE, NONE});
    emit_plain(w, START_ACTOR, OP_BORN, 0);
    for (int left = 1 + below(w, 3); left >= 0; left--)
        move_create(w, START_ACTOR);
    for (int left = below(w, 8); left > 0; left--)
        move_populate(w, START_ACTOR);
    write_last_moves(w, START_ACTOR, 6);
}

static bool is_owed_letters(const struct writer *w, struct address at) {
    const int holder = w->model->groups[at.collection].holder[at.slot];
    if (holder != NONE && w->model->members[holder].deleted == NONE)
        return false;
    for (int i = 0; i < w->model->letter_count; i++)
        if (same_address(w->model->letters[i].to, at) && !w->model->letters[i].awaited)
            return true;
    return false;
}

/* Leaves no insertion uncommitted, and no message waiting for an index. */
static bool try_to_fill(struct writer *w, int collection) {
    if (!has_handle(w, DIRECTOR, collection))
        return false;
    for (int slot = 0; slot < w->program->collections[collection].slots; slot++) {
        const struct address at = {collection, slot};
        if (is_owed_letters(w, at) && !try_insert(w, DIRECTOR, at))
            return false;
    }
    return try_commit(w, DIRECTOR, collection);
}

static void tell_director_everything(struct writer *w) {
    for (int i = 0; i < w->model->letter_count; i++)
        if (w->model->letters[i].handles && can_await(w, DIRECTOR, i))
            emit_await(w, DIRECTOR, i);
    move_quiet(w, DIRECTOR);
}

static void write_end(struct writer *w) {
    for (int actor = 0; actor < w->program->actor_count; actor++)
        close_gathers_to(w, actor);
    finish_reductions(w);
    for (int i = 0; i < w->program->collection_count; i++) {
        if (!is_sparse(&w->program->collections[i]) || w->model->groups[i].destroyed != NONE ||
            try_to_fill(w, i))
            continue;
        tell_director_everything(w);
        if (!try_to_fill(w, i))
            abort();
    }
}

/* Most of what can go wrong takes a member of a sparse collection. */
static int random_mover(struct writer *w) {
    int actor = random_object(w, NONE);
    for (int left = 4;
         left > 0 && !is_sparse(&w->program->collections[home_of(w, actor).collection]); left--)
        actor = random_object(w, NONE);
    return actor;
}

void generate(struct program *program, struct model *model, uint64_t seed, int ranks) {
    program->seed = seed;
    program->ranks = ranks;
    program->collection_count = program->actor_count = 0;
    program->round_count = program->op_count = 0;
    model_begin(model, program);
    struct writer w = {.program = program, .model = model};
    for (int i = 0; i < MAX_GATHERS; i++)
        w.gathers[i].target = NONE;
    choose_weights(&w);
    write_start(&w);
    const int length = program->op_count + (20 << below(&w, 6));
    for (int attempt = 0; attempt < 2 * length && program->op_count < length; attempt++) {
        const int chosen = random_move(&w);
        moves[chosen].write(&w, random_mover(&w));
    }
    write_end(&w);
}
