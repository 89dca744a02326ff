/* A random Tern program, as plain data.
 *
 * The program is one list of operations, each belonging to an actor: the start callback, a task or
 * one life of an object. The list's order is one valid serial run. On Tern each actor goes through
 * its own operations as fast as it can, and stops only to await a payload, a step or quiescence. */
#ifndef MODEL_PROGRAM_H
#define MODEL_PROGRAM_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    MAX_RANKS = 8,
    MAX_COLLECTIONS = 6,
    MAX_SLOTS = 12, /* indices that a collection uses, numbered in increasing order */
    MAX_ACTORS = 160,
    MAX_OPS = 3000,
    MAX_ROUNDS = 60,
    MAX_ITEMS = 400, /* of an array reduction */
    MAX_WORDS = 40000,
    BURST = 5
};
enum { NONE = -1, EVERY = -2 };
/* The director is the first object. It lasts, and hears of every collection and quiescence. */
enum { START_ACTOR, DIRECTOR };

/* A series is the reductions of one collection for one entry. */
enum series { INTEGER, INTEGERS, REAL, REALS, SERIES };
enum tagging { UNTAGGED, NEXT_TAG, TAGGED };
enum combine { SUM, MIN, MAX, AND, OR, XOR, PRODUCT, COMBINES };
enum layout { GRID, EACH_RANK, SPARSE, KEYED };

struct collection {
    enum layout layout;
    int axes, extent[3], slots;
    int beside;      /* a collection, or NONE */
    bool sociable;   /* others may be beside it, and move its objects */
    int first_actor; /* of a grid */
    enum tagging tagging[SERIES];
    int64_t tag_stride;
};

struct address {
    int collection; /* NONE for the start callback and tasks */
    int slot;       /* or EVERY */
};

/* One reduction. */
struct round {
    int collection; /* NONE for one among `members` objects */
    int members;
    enum series series;
    int number; /* in its series */
    enum tagging tagging;
    int64_t tag;
    enum combine combine;
    int items;
    struct address to;
};

#define OP_KINDS(X)                                                           \
    X(BORN)  /* every actor's first */                                        \
    X(END)   /* the last of a task, the start callback or a deleted object */ \
    X(AWAIT) /* until the payload with `digest` has come */                   \
    X(SEND)  /* with priority `number` */                                     \
    X(BROADCAST)                                                              \
    X(MULTICAST)  /* to the slots in the mask `number` */                     \
    X(BURST)      /* to itself, with several priorities */                    \
    X(FEED)       /* a gather's message, with tag `number` */                 \
    X(EXPECT)     /* `subject` messages with tag `number` */                  \
    X(CONTRIBUTE) /* to round `subject` */                                    \
    X(CREATE)                                                                 \
    X(INSERT) /* actor `subject`, on rank `number` */                         \
    X(COMMIT)                                                                 \
    X(DELETE)                                                                 \
    X(DESTROY)                                                                \
    X(MIGRATE) /* to rank `number` */                                         \
    X(PIN)     /* or unpin, if `number` is 0 */                               \
    X(PROBE)   /* looks for actor `subject` beside it */                      \
    X(GROW)    /* to `words` of state */                                      \
    X(STEP)    /* with a load of `number` milliseconds */                     \
    X(MARK)    /* the same, going on by a message to itself */                \
    X(SPAWN)   /* actor `subject` */                                          \
    X(QUIET)                                                                  \
    X(EXIT) /* the driver then runs Tern again */

#define OP_ENUM(name) OP_##name,
enum op_kind { OP_KINDS(OP_ENUM) OP_KIND_COUNT };

/* How a payload is sent. A card also tells the receiver of the sender's collections. A relay goes
 * by way of the director, which passes it on as it came. */
enum form { NOTE, CARD, WORDS, DRAFT, CALLBACK, TIMER, RELAY, FORMS };

struct op {
    enum op_kind kind;
    int actor;
    int next; /* the actor's next, or NONE */
    struct address to;
    enum form form;
    int words, number, subject;
    uint64_t digest;
};

struct script {
    struct address home;
    int first_op;
};

struct program {
    uint64_t seed;
    int ranks;
    int collection_count, actor_count, round_count, op_count;
    struct collection collections[MAX_COLLECTIONS];
    struct script scripts[MAX_ACTORS];
    struct round rounds[MAX_ROUNDS];
    struct op ops[MAX_OPS];
};

static constexpr double TIMER_SECONDS = 300e-6;

uint64_t mix(uint64_t seed, int a, int b);
uint64_t digest_of(const void *bytes, size_t size, uint64_t before);

bool may_end_handler(const struct op *op);
bool is_sparse(const struct collection *collection);
bool same_address(struct address a, struct address b);

/* The payload of an operation: its `words` words, different from those of any other. */
void fill_words(const struct program *program, int op, uint64_t *words);
/* Its first word, or that of a later message of a burst. */
uint64_t word_of(const struct program *program, int op, int position);
int burst_priority(int op, int position);

/* An item of a contribution. Real ones are these integers scaled by as_real, so that their sum is
 * known exactly, although adding them as doubles rounds differently in each order. */
int64_t term_of(const struct program *program, int round, int actor, int item);
double as_real(const struct program *program, int round, int64_t term);

const char *op_name(enum op_kind kind);
void print_op(FILE *out, const struct program *program, int op);
void print_program(FILE *out, const struct program *program);

#endif
