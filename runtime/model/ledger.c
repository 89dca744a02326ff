#include "runtime/model/ledger.h"

#include "runtime/control/stuck.h"
#include "runtime/model/send.h"
#include "runtime/model/sequencer.h"
#include "runtime/model/tally.h"

#include <inttypes.h>

/* The meta of a death, whose payload is the member's places. */
struct death {
    uint64_t weight, seen;
};

struct table ledger_tallies;

struct line *ledger_line(struct ledger *ledger, uint64_t entry) {
    for (size_t i = 0; i < ledger->lines.count; i++)
        if (ledger->lines.at[i]->entry == entry)
            return ledger->lines.at[i];
    struct line *line = memory_zeroed(1, sizeof *line);
    line->entry = (uint16_t)entry;
    line->total = ledger->total;
    vector_add(&ledger->lines, line);
    return line;
}

struct ledger *ledger_new(const struct collection *collection) {
    struct ledger *ledger = memory_zeroed(1, sizeof *ledger);
    ledger->total = share_total(collection->id, collection->space->size);
    ledger_line(ledger, NO_ENTRY);
    return ledger;
}

static void free_tally(struct tally *tally) {
    tally_close(tally);
    pool_put(tally, sizeof *tally);
}

static void close_tally(struct tally *tally) {
    table_remove(&ledger_tallies, tally_key(&tally->terms));
    free_tally(tally);
}

/* The collection that a reduction goes with: for a subset, its target's. */
static uint64_t owner_of(const struct terms *terms) {
    return terms->collection ? terms->collection : terms->to.collection_ & ~ADDRESS_ALL;
}

void ledger_free(struct collection *collection) {
    struct ledger *ledger = collection->ledger;
    VECTOR(struct tally *) open = {};
    TABLE_EACH (row, &ledger_tallies) {
        if (owner_of(&((struct tally *)row->value.pointer)->terms) == collection->id)
            vector_add(&open, row->value.pointer);
    }
    for (size_t i = 0; i < open.count; i++)
        close_tally(open.at[i]);
    vector_free(&open);
    if (!ledger)
        return;
    for (size_t i = 0; i < ledger->lines.count; i++) {
        vector_free(&ledger->lines.at[i]->adjustments);
        vector_free(&ledger->lines.at[i]->open.items);
        free(ledger->lines.at[i]);
    }
    vector_free(&ledger->lines);
    free(ledger);
}

void ledgers_close(void) {
    TABLE_EACH (row, &ledger_tallies) {
        free_tally(row->value.pointer);
    }
    table_free(&ledger_tallies);
}

static void deliver_result(struct collection *over, const struct tally *tally) {
    const struct terms *terms = &tally->terms;
    const tern_entry_ *entry = registry.entries[terms->entry];
    if (!entry) {
        sequencer_roll_called(over, terms->tag);
        return;
    }
    struct payload_spare spare;
    struct payload payload;
    char *items = payload_build(&payload, terms->count * entry->item_size, true, &spare);
    operation_finish(&tally->operation, items, tally->data, terms->count);
    if (over && terms->to.collection_ == (over->id | ADDRESS_ALL)) {
        object_require_entry(entry, over);
        sequencer_result(over, entry->id, terms->tag, payload);
    } else {
        send_on_behalf(entry, terms->to, payload);
    }
    payload_release(payload);
}

/* An earlier reduction may not have shown up here yet, but its contributors say that it exists. */
static bool is_complete(const struct line *line, const struct tally *tally) {
    uint64_t total = line->total;
    uint64_t follows = tally->follows;
    for (size_t i = 0; i < line->adjustments.count; i++) {
        const struct adjustment *adjustment = &line->adjustments.at[i];
        if (adjustment->from > tally->terms.tag)
            continue;
        total += adjustment->weight;
        if (line->entry != NO_ENTRY)
            follows = MAX_OF(follows, adjustment->from);
    }
    return tally->weight == total && line->finished >= follows;
}

static void finish(struct collection *collection, struct line *line, struct tally *tally) {
    line->finished = MAX_OF(line->finished, tally->terms.tag + 1);
    for (size_t i = line->adjustments.count; i--;) {
        if (line->adjustments.at[i].from > line->finished)
            continue;
        line->total += line->adjustments.at[i].weight;
        line->adjustments.at[i] = line->adjustments.at[--line->adjustments.count];
    }
    deliver_result(collection, tally);
    close_tally(tally);
}

static void settle_sparse(struct collection *collection, struct line *line) {
    while (line->open.items.count && is_complete(line, line->open.items.at[0].pointer))
        finish(collection, line, heap_pop(&line->open));
}

static void settle_dense(struct collection *collection, struct line *line, struct tally *tally) {
    while (tally && is_complete(line, tally)) {
        struct terms next = tally->terms;
        next.tag++;
        finish(collection, line, tally);
        tally = table_get(&ledger_tallies, tally_key(&next)).pointer;
    }
}

static void adjust_line(struct line *line, uint64_t from, uint64_t weight) {
    line->begun = MAX_OF(line->begun, from);
    for (size_t i = 0; i < line->adjustments.count; i++) {
        if (line->adjustments.at[i].from == from) {
            line->adjustments.at[i].weight += weight;
            return;
        }
    }
    vector_add(&line->adjustments, (struct adjustment){from, weight});
}

/* The answers to a commit's roll call say how far the members have got with each entry. */
static void note_begun(struct ledger *ledger, const struct tally *roll_call) {
    const uint64_t *begun = (const uint64_t *)roll_call->data;
    for (size_t entry = 1; roll_call->contributions && entry < roll_call->terms.count; entry++)
        if (begun[entry])
            adjust_line(ledger_line(ledger, entry), begun[entry], 0);
}

static void require_at_most(const struct tally *tally, uint64_t members) {
    if (tally->contributions <= members || tally->terms.entry == NO_ENTRY)
        return;
    struct text name = {};
    tally_describe(&name, &tally->terms);
    fail("%s has %" PRIu64 " members, but got %" PRIu64 " contributions", name.chars, members,
         tally->contributions);
}

void ledger_receive_total(const struct msg *m) {
    const struct terms terms = tally_terms_of(m);
    struct collection *collection = terms.collection ? collection_find(terms.collection) : nullptr;
    if (!collection && collection_is_destroyed(owner_of(&terms)))
        return;
    struct line *line = collection ? ledger_line(collection->ledger, terms.entry) : nullptr;
    struct tally *tally = table_get(&ledger_tallies, tally_key(&terms)).pointer;
    if (!tally) {
        tally = pool_get(sizeof *tally);
        tally_open(tally, &terms);
        table_point(&ledger_tallies, tally_key(&terms), tally);
        if (line && !collection->slots)
            heap_push(&line->open, (int64_t)terms.tag, tally);
    }
    tally_merge(tally, m);
    if (!line) {
        require_at_most(tally, terms.members);
        if (tally->contributions == terms.members) {
            deliver_result(nullptr, tally);
            close_tally(tally);
        }
    } else if (collection->slots) {
        require_at_most(tally, collection->space->size);
        settle_dense(collection, line, tally);
    } else {
        if (terms.entry == NO_ENTRY)
            note_begun(collection->ledger, tally);
        line->begun = MAX_OF(line->begun, terms.tag + 1);
        settle_sparse(collection, line);
    }
}

/* Adds weight to the reductions and roll calls that a member with these places has ahead of it. */
static void adjust(struct ledger *ledger, uint64_t weight, uint64_t seen,
                   const struct place *places, size_t count) {
    for (size_t i = 0; i < count; i++)
        ledger_line(ledger, places[i].entry);
    for (size_t i = 0; i < ledger->lines.count; i++) {
        struct line *line = ledger->lines.at[i];
        const struct place *place = place_find(places, count, line->entry);
        adjust_line(line, line->entry == NO_ENTRY ? seen + 1 : place ? place->next : 0, weight);
    }
    ledger->total += weight;
}

void ledger_announce_death(const struct object *object) {
    const struct death death = {object->weight, object->seen};
    post_to(ROOT, (struct msg){.kind = MSG_DEATH, .collection = object->collection->id},
            META_OF(&death),
            (struct payload){object->places, object->place_count * sizeof(struct place), nullptr});
}

void ledger_receive_death(const struct msg *m) {
    struct collection *collection = collection_find(m->collection);
    const struct death *death = msg_meta(m);
    if (!collection)
        return;
    struct ledger *ledger = collection->ledger;
    adjust(ledger, -death->weight, death->seen, msg_inline(m), m->size / sizeof(struct place));
    for (size_t i = 0; i < ledger->lines.count; i++)
        settle_sparse(collection, ledger->lines.at[i]);
}

size_t ledger_admit(struct collection *collection, struct place places[MOST_PLACES]) {
    struct ledger *ledger = collection->ledger;
    const size_t count = ledger->lines.count - 1;
    object_require_few_places(count);
    for (size_t i = 0; i < count; i++) {
        const struct line *line = ledger->lines.at[i + 1];
        places[i] = place_make(line->entry, line->begun, line->begun);
    }
    adjust(ledger, share_total(ledger_commit_salt(collection), (uint64_t)world.ranks),
           collection_last_broadcast(collection), places, count);
    return count;
}

size_t ledgers_report(struct report *report, struct open_reduction *list, size_t most) {
    size_t listed = 0;
    TABLE_EACH (row, &ledger_tallies) {
        const struct tally *tally = row->value.pointer;
        const struct terms *terms = &tally->terms;
        const struct collection *over = collection_find(terms->collection);
        if (terms->entry == NO_ENTRY)
            continue;
        struct text line = {};
        tally_describe(&line, terms);
        text_add(&line, " is incomplete: it has %" PRIu64, tally->contributions);
        if (!over || over->slots)
            text_add(&line, " of %" PRIu64, over ? over->space->size : terms->members);
        text_add(&line, " contributions from %s", over ? over->type->name : "its subset");
        report_add(report, &line);
        if (over && listed < most)
            list[listed++] = (struct open_reduction){over->id, terms->entry, terms->tag};
    }
    return listed;
}
