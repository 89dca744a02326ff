/* Writing a random program. The writer appends only operations whose outcome the model can predict.
 * Where that takes one event to precede another, it adds the one message that orders the two, so
 * all else stays concurrent. */
#ifndef MODEL_WRITER_H
#define MODEL_WRITER_H

#include "model.h"

enum { MAX_GATHERS = 4, MAX_MOVES = 32 };

/* A gather that has yet to be expected. */
struct open_gather {
    int target; /* NONE if there is none */
    int senders, tag, count;
    enum form form;
    int fed_by[MAX_SLOTS];
};

/* The broadcast that tells old members of a commit, before they begin further reductions. */
struct fence {
    int commit, letter;
    int begun[SERIES];
};

struct writer {
    struct program *program;
    struct model *model;
    int draws, depth;
    int weights[MAX_MOVES];
    int last_op[MAX_ACTORS];
    int next_tag[MAX_COLLECTIONS][MAX_SLOTS];
    struct open_gather gathers[MAX_GATHERS];
    struct fence fences[MAX_ACTORS];
    int fence_count;
};

/* generate.c */
void generate(struct program *program, struct model *model, uint64_t seed, int ranks);
/* Up to `count` moves that never wait, for the start callback, a task or a deleted object. */
void write_last_moves(struct writer *w, int actor, int count);

/* writer.c */
int below(struct writer *w, int bound);
bool one_in(struct writer *w, int odds);
void emit(struct writer *w, int actor, struct op op);
void emit_plain(struct writer *w, int actor, enum op_kind kind, int number);
int new_actor(struct writer *w, struct address home);
bool has_room_for_actors(const struct writer *w);
struct address home_of(const struct writer *w, int actor);
bool can_wait(const struct writer *w, int actor);
bool has_handle(const struct writer *w, int actor, int collection);
/* These give NONE if they find none. `collection` may be NONE, for any. */
int random_object(struct writer *w, int collection);
int random_collection(struct writer *w, int actor);
bool can_await(const struct writer *w, int actor, int letter);
void emit_await(struct writer *w, int actor, int letter);
void emit_note(struct writer *w, int actor, int to, enum form form);
/* Tries to make an operation, or all those of a clock, precede the actor's next. */
bool learn(struct writer *w, int actor, int op);
bool learn_all(struct writer *w, int actor, struct clock clock);
/* The same for what makes the actor's messages reach this life of an index, and no earlier one. */
bool learn_way_to(struct writer *w, int actor, int target);

/* A move appends operations, or none if it can't be made now. */
typedef void move(struct writer *w, int actor);

/* generate.c */
move move_quiet;

/* write_messages.c */
move move_await, move_send, move_broadcast, move_multicast, move_burst, move_feed, move_expect;
void close_gathers_to(struct writer *w, int actor);

/* write_reductions.c */
move move_contribute, move_reduce_all, move_reduce_among;
void finish_reductions(struct writer *w);

/* write_members.c */
move move_create, move_insert, move_commit, move_populate, move_delete, move_destroy;
move move_migrate, move_probe;
bool try_insert(struct writer *w, int actor, struct address at);
bool try_commit(struct writer *w, int actor, int collection);

#endif
