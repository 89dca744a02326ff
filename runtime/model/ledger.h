/* Deciding that a reduction is complete, while members come, go and move.
 *
 * Each member has a 64-bit weight, and a collection's weights add up to a total that the root
 * knows. A contribution carries its member's weight. A reduction is complete when its weights reach
 * the total; as weights are random, fewer reach it with a chance of 1 in 2^64. No count a rank is
 * needed, so moves and empty ranks don't matter.
 *
 * A member that inserts another gives it part of its own weight, which leaves the total alone: the
 * newcomer is missed by just those reductions that its parent has yet to contribute to. A death or
 * a commit changes the total from some tag on, which differs from entry to entry. */
#ifndef RUNTIME_MODEL_LEDGER_H
#define RUNTIME_MODEL_LEDGER_H

#include "runtime/model/object.h"

struct report;

struct adjustment {
    uint64_t from; /* the first tag that it applies to */
    uint64_t weight;
};

/* The reductions of one collection for one entry. */
struct line {
    uint16_t entry;
    uint64_t total;
    VECTOR(struct adjustment) adjustments;
    uint64_t finished, begun; /* each one past the highest such tag */
    struct heap open;         /* in a sparse collection, where they finish in order */
};

struct ledger {
    uint64_t total; /* for an entry that has no line yet */
    VECTOR(struct line *) lines;
};

/* Every reduction that is open on this rank, subsets' too, as struct tally. */
extern HIDDEN struct table ledger_tallies;

/* Added if there is none. */
struct line *ledger_line(struct ledger *ledger, uint64_t entry);

struct ledger *ledger_new(const struct collection *collection);
void ledger_free(struct collection *collection);
void ledgers_close(void);

void ledger_receive_total(const struct msg *m);

void ledger_announce_death(const struct object *object);
void ledger_receive_death(const struct msg *m);

/* Adds a share for each rank, from the first tag of each entry that nobody has begun. Gives the
 * newcomers' places, and returns their count. */
size_t ledger_admit(struct collection *collection, struct place places[MOST_PLACES]);

/* What the shares of the commit being carried out are drawn from. */
static inline uint64_t ledger_commit_salt(const struct collection *collection) {
    return scramble(collection->id + collection_last_broadcast(collection));
}

/* A reduction that is open, as the other ranks need it to find who is missing. */
struct open_reduction {
    uint64_t collection, entry, tag;
};

/* Reports the reductions that are open here, and lists up to `most` of those over a collection. */
size_t ledgers_report(struct report *report, struct open_reduction *list, size_t most);

#endif
