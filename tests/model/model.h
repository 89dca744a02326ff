/* The serial model: Tern's promises, applied to a program one operation at a time. It includes
 * nothing of Tern. Vector clocks tell it what must have happened before what in any real run. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "program.h"

enum { MAX_LETTERS = 2000 };

/* For each actor, one more than its last operation that is known to have run. */
struct clock {
    int16_t seen[MAX_ACTORS];
};

/* Anything that arrives at a handler: a message, broadcast, gather or result. */
struct letter {
    uint64_t digest;
    struct address to;
    int op; /* that posted it */
    struct clock clock;
    unsigned handles; /* collections that it tells of */
    unsigned origins; /* collections that contributed to it */
    int round;        /* that it is the result of, or NONE */
    int after;        /* a letter that must arrive before it, or NONE */
    int settled;      /* the first operation that proves its arrival, or NONE */
    bool optional;    /* its reduction may have been destroyed unfinished */
    bool awaited;
    bool awaited_by[MAX_ACTORS];
};

enum life { UNBORN, ALIVE, DYING, GONE };

struct member {
    enum life life;
    struct clock clock, at_birth;
    unsigned handles;
    int parent;                                   /* the member whose place it inherits, or NONE */
    int root;                                     /* its first ancestor */
    int previous;                                 /* the actor that had its index before, or NONE */
    int inserted, committed, born, deleted, last; /* operations, or NONE */
    uint64_t contributed[SERIES];                 /* masks of round numbers */
    uint64_t missed[SERIES];                      /* those begun before its commit */
    bool pinned;
    int heading, rank; /* where it will be after its handler, and is; NONE if Tern decides */
};

struct group {
    int holder[MAX_SLOTS]; /* the latest actor with each index, or NONE */
    int begun[SERIES];
    int committed, destroyed; /* the latest such operations, or NONE */
    struct clock relied_on;   /* operations that need its objects to stay */
};

struct tally {
    int opened; /* its first contribution */
    int count;
    bool finished;
    unsigned origins;
    struct clock clock;
    int64_t items[MAX_ITEMS];
};

struct model {
    const struct program *program;
    unsigned published; /* collections in the configuration */
    int last_quiet;
    int letter_count;
    struct group groups[MAX_COLLECTIONS];
    struct member members[MAX_ACTORS];
    struct tally tallies[MAX_ROUNDS];
    int rank_of[MAX_OPS]; /* where each operation must run, or NONE */
    struct letter letters[MAX_LETTERS];
};

void model_begin(struct model *model, const struct program *program);
void model_apply(struct model *model, int op);

bool knows(const struct model *model, const struct clock *clock, int op);
void join(struct clock *into, const struct clock *from);
bool is_member(const struct model *model, int actor, int collection);

/* Whether a letter reaches an actor. Of a letter to every member, it says whether the actor gets it
 * or inherits it, if the actor lasts. */
enum fate { NEVER, MAYBE, SURELY };
enum fate fate_of(const struct model *model, const struct letter *letter, int actor);

/* For model.c and tally.c. */
struct letter *post(struct model *model, int op, struct address to, uint64_t digest);
void tally_contribute(struct model *model, int op);
void tally_finish_complete(struct model *model, int op);

#endif
