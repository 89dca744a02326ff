#include "runtime/model/partial.h"

enum { MOST_IDLE_PARTIALS = 1024 };

struct partial {
    struct tally tally;
    struct collection *collection; /* nullptr for a subset */
    uint64_t passed;               /* contributions that it has had, sent on or not */
    size_t position;               /* among the unsent */
    bool grew;                     /* since the last tick */
};

size_t partials_unsent;

static struct {
    struct table open;
    VECTOR(struct partial *) unsent;
} partials;

static bool has_relay_above(void) {
    return world.rank != ROOT && tree_parent() != ROOT;
}

static uint64_t members_below(const struct collection *collection) {
    uint64_t members = collection->members.count;
    for (size_t i = 0; i < FANOUT; i++)
        members += collection->census[i];
    return members;
}

HOT bool is_recent(const struct collection *collection, const struct terms *terms) {
    const struct partial *recent = collection ? collection->recent_partial : nullptr;
    return recent && recent->tally.terms.tag == terms->tag &&
           recent->tally.terms.entry == terms->entry;
}

/* A collection's latest is kept by the collection, so most reductions never touch the table. */
static struct partial *find_or_open(struct collection *collection, const struct terms *terms) {
    if (is_recent(collection, terms))
        return collection->recent_partial;
    struct partial *partial =
        partials.open.count ? table_get(&partials.open, tally_key(terms)).pointer : nullptr;
    if (!partial) {
        partial = pool_get(sizeof *partial);
        tally_open(&partial->tally, terms);
        partial->collection = collection;
        partial->passed = 0;
        if (!collection)
            table_point(&partials.open, tally_key(terms), partial);
    } else if (collection) {
        table_remove(&partials.open, tally_key(terms));
    }
    struct partial *displaced = collection ? collection->recent_partial : nullptr;
    if (displaced)
        table_point(&partials.open, tally_key(&displaced->tally.terms), displaced);
    if (collection)
        collection->recent_partial = partial;
    return partial;
}

static void mark_unsent(struct partial *partial) {
    partial->position = partials.unsent.count;
    vector_add(&partials.unsent, partial);
    partials_unsent++;
}

static void mark_sent(const struct partial *partial) {
    partials.unsent.at[partial->position] = partials.unsent.at[--partials.unsent.count];
    partials.unsent.at[partial->position]->position = partial->position;
    partials_unsent--;
}

static void discard(struct partial *partial) {
    if (partial->tally.contributions)
        mark_sent(partial);
    if (partial->collection && partial->collection->recent_partial == partial)
        partial->collection->recent_partial = nullptr;
    else
        table_remove(&partials.open, tally_key(&partial->tally.terms));
    tally_close(&partial->tally);
    pool_put(partial, sizeof *partial);
}

static bool is_full(const struct partial *partial) {
    return partial->passed >= (partial->collection ? members_below(partial->collection)
                                                   : partial->tally.terms.members);
}

static void send_on(struct partial *partial) {
    mark_sent(partial);
    if (partial->collection && has_relay_above())
        tally_send(&partial->tally, MSG_PARTIAL, tree_parent());
    else
        tally_send(&partial->tally, MSG_TOTAL, tally_collector(&partial->tally.terms));
    if (!partial->collection || is_full(partial))
        discard(partial);
}

void partial_contribute(const struct object *object, const struct terms *terms, uint64_t follows,
                        const void *items) {
    struct collection *collection = terms->collection ? object->collection : nullptr;
    struct partial *partial = likely(is_recent(collection, terms))
                                  ? collection->recent_partial
                                  : find_or_open(collection, terms);
    struct tally *tally = &partial->tally;
    tally_require_terms(tally, terms);
    const bool first = !tally->contributions++;
    if (unlikely(first)) {
        mark_unsent(partial);
        tally_make_room(tally);
    }

    const enum context caller = context;
    context = IN_RUNTIME;
    operation_add(&tally->operation, tally->data, items, terms->count, first);
    context = caller;
    tally->weight += object->weight;
    tally->follows = MAX_OF(tally->follows, follows);
    partial->passed++;
    partial->grew = true;
    if (unlikely(is_full(partial)))
        send_on(partial);
}

void partial_send_nothing(const struct terms *terms) {
    struct tally tally;
    tally_open(&tally, terms);
    tally_send(&tally, MSG_TOTAL, ROOT);
}

void partial_receive(const struct msg *m) {
    const struct terms terms = tally_terms_of(m);
    struct collection *collection = collection_find(terms.collection);
    if (!collection)
        return;
    struct partial *partial = find_or_open(collection, &terms);
    const uint64_t before = partial->tally.contributions;
    if (!before)
        mark_unsent(partial);
    tally_merge(&partial->tally, m);
    partial->passed += partial->tally.contributions - before;
    partial->grew = true;
    if (is_full(partial))
        send_on(partial);
}

void partials_flush(bool all) {
    const bool patient = !all && world.rank != ROOT && tree_children();
    for (size_t i = partials.unsent.count; i--;)
        if (!patient || !partials.unsent.at[i]->collection)
            send_on(partials.unsent.at[i]);
}

/* Discards the partial results of a collection, or with nullptr those that hold nothing. */
static void discard_some(const struct collection *collection) {
    VECTOR(struct partial *) chosen = {};
    TABLE_EACH (row, &partials.open) {
        struct partial *partial = row->value.pointer;
        if (collection ? partial->collection == collection : !partial->tally.contributions)
            vector_add(&chosen, partial);
    }
    for (size_t i = 0; i < chosen.count; i++)
        discard(chosen.at[i]);
    vector_free(&chosen);
}

static void tell_census(void) {
    TABLE_EACH (row, &directory.live) {
        struct collection *collection = row->value.pointer;
        const uint64_t members = members_below(collection);
        if (members != collection->census_told)
            post_to(tree_parent(), (struct msg){.kind = MSG_CENSUS, .collection = collection->id},
                    NO_META, PAYLOAD_OF(&members));
        collection->census_told = members;
    }
}

void partial_receive_census(const struct msg *m) {
    struct collection *collection = collection_find(m->collection);
    if (collection)
        collection->census[m->origin - tree_first_child()] = *(const uint64_t *)msg_inline(m);
}

void partials_tick(void) {
    for (size_t i = partials.unsent.count; i--;) {
        struct partial *partial = partials.unsent.at[i];
        if (partial->grew)
            partial->grew = false;
        else
            send_on(partial);
    }
    /* Those that wait for members that have since moved away would never fill. */
    if (partials.open.count > 2 * partials.unsent.count + MOST_IDLE_PARTIALS)
        discard_some(nullptr);
    if (has_relay_above())
        tell_census();
}

void partials_drop(struct collection *collection) {
    if (collection->recent_partial)
        discard(collection->recent_partial);
    if (partials.open.count)
        discard_some(collection);
}

void partials_close(void) {
    while (partials.unsent.count)
        discard(partials.unsent.at[0]);
    table_free(&partials.open);
    vector_free(&partials.unsent);
}
