/* The one type of Tern object, which plays any actor. */
#ifndef MODEL_ACTOR_H
#define MODEL_ACTOR_H

#include "program.h"

#include <tern.h>

enum { RUN_AGAIN = 7 };

struct card {
    uint64_t word;
    uint64_t known; /* a mask of the handles */
    tern_collection handles[MAX_COLLECTIONS];
};
enum { CARD_WORDS = sizeof(struct card) / sizeof(uint64_t) };

struct actor {
    struct state {
        bool born, asleep, woken;
        int id, next_op, position;
        int grown_by; /* the operation that filled the ballast */
        size_t inherited, received, room, ballast_words;
        struct card card;
    } is;
    uint64_t *inbox; /* digests: its inserter's, then its own */
    uint64_t *ballast;
};

#define ACTOR_ENTRIES(X)                     \
    X(ARRAY, actor_born, uint64_t)           \
    X(SIGNAL, actor_wake)                    \
    X(MESSAGE, actor_note, uint64_t)         \
    X(MESSAGE, actor_card, struct card)      \
    X(ARRAY, actor_words, uint64_t)          \
    X(ARRAY, actor_relay, uint64_t)          \
    X(GATHER, actor_notes, uint64_t)         \
    X(GATHER_ARRAYS, actor_arrays, uint64_t) \
    X(MESSAGE, actor_integer, int64_t)       \
    X(ARRAY, actor_integers, int64_t)        \
    X(MESSAGE, actor_real, double)           \
    X(ARRAY, actor_reals, double)            \
    X(RESTORED, actor_restored)              \
    X(DESTROY, actor_destroy)
TERN_DECLARE(actor, ACTOR_ENTRIES);

/* Every rank generates the same program for itself. */
extern const struct program *running;

/* calls.c */
tern_ref ref_of(const struct actor *a, struct address address);
void take_handle(struct actor *a, int collection, tern_collection handle);
struct card card_with(const struct actor *a, uint64_t word);
void call_tern(struct actor *a, int op);

#endif
