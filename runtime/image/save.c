/* Writing a rank's part of an image. The same code measures it, with nowhere to write. */
#include "runtime/control/controllers.h"
#include "runtime/control/quiet.h"
#include "runtime/image/format.h"
#include "runtime/image/image.h"
#include "runtime/model/archive.h"
#include "runtime/model/config.h"
#include "runtime/model/gather.h"
#include "runtime/model/handler.h"
#include "runtime/model/insertion.h"
#include "runtime/model/ledger.h"
#include "runtime/model/location.h"
#include "runtime/model/output.h"
#include "runtime/model/partial.h"
#include "runtime/model/task.h"
#include "runtime/model/timer.h"
#include "runtime/registry.h"

/* Spreads objects evenly where nothing has been measured. */
static constexpr double LEAST_LOAD = 1e-8;

struct writer {
    char *bytes; /* nullptr while measuring */
    size_t at, size;
    double load;
    bool no_objects, no_outputs;
};

/* The highest of any rank, so that a restored job can count on from there. */
static struct counters {
    uint64_t serial, unsent;
} counters;

/* Room for `size` bytes, padded with zeros to a whole word; nullptr while measuring. */
static char *claim(struct writer *w, size_t size) {
    const size_t padded = round_up(size, 8);
    const size_t at = w->at;
    w->at += padded;
    if (!w->bytes)
        return nullptr;
    if (w->at > w->size)
        fail("a serialise function gave a larger size the second time, though no handler had run");
    if (padded != size)
        memset(w->bytes + w->at - 8, 0, 8);
    return w->bytes + at;
}

static void put_words(struct writer *w, const uint64_t *words, size_t count) {
    char *room = claim(w, count * sizeof *words);
    if (room)
        memcpy(room, words, count * sizeof *words);
}

#define PUT(w, ...) \
    put_words(w, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static uint64_t real(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void put_bytes(struct writer *w, const void *bytes, size_t size) {
    PUT(w, size);
    char *room = claim(w, size);
    if (room)
        msg_copy_bytes(room, bytes, size);
}

static void put_name(struct writer *w, const char *name) {
    put_bytes(w, name, strlen(name) + 1);
}

/* Starts something whose size goes first, and is known at its end. */
static size_t begin_sized(struct writer *w) {
    PUT(w, 0);
    return w->at;
}

static size_t begin_record(struct writer *w, enum record_kind kind) {
    PUT(w, kind);
    return begin_sized(w);
}

static void end(const struct writer *w, size_t start) {
    const uint64_t size = w->at - start;
    if (w->bytes)
        memcpy(w->bytes + start - sizeof size, &size, sizeof size);
}

static void put_places(struct writer *w, const struct place *places, size_t count) {
    PUT(w, count);
    for (size_t i = 0; i < count; i++)
        PUT(w, places[i].entry, places[i].first, places[i].next);
}

/* Messages. */

static void put_meta(struct writer *w, enum record_kind kind, const struct msg *m) {
    if (kind == RECORD_TAGGED) {
        const struct stamp *s = msg_meta(m);
        PUT(w, (uint64_t)s->tag, s->serial, s->collection, s->sender.word[0], s->sender.word[1],
            s->sender.word[2]);
    } else if (kind == RECORD_INSERTION) {
        const struct birthright *right = msg_meta(m);
        PUT(w, right->weight, right->seen, right->steps, right->serial);
        put_places(w, right->places, right->place_count);
    } else if (kind == RECORD_OUTSIDER) {
        const struct outsider *outsider = msg_meta(m);
        PUT(w, outsider->made.who, outsider->made.when);
    } else if (kind == RECORD_BROADCAST || kind == RECORD_REQUEST) {
        const struct order *order = msg_meta(m);
        const bool numbered = order->kind == ORDER_RESULT || order->kind == ORDER_ROLL_CALL;
        PUT(w, order->kind, numbered ? order->number : 0);
        if (order->kind == ORDER_COMMIT)
            PUT(w, order->commit.who, order->commit.when);
    }
}

static size_t begin_message(struct writer *w, enum record_kind kind, const struct msg *m) {
    const size_t start = begin_record(w, kind);
    const struct payload payload = msg_payload(m);
    PUT(w, m->entry, (uint64_t)(int64_t)m->priority, m->collection, m->key.word[0], m->key.word[1],
        m->key.word[2]);
    put_bytes(w, payload.bytes, payload.size);
    put_meta(w, kind, m);
    return start;
}

static void put_queue(struct writer *w, enum record_kind kind, const struct queue *queue) {
    for (size_t i = 0; i < queue_count(queue); i++)
        end(w, begin_message(w, kind, *queue_at(queue, i)));
}

/* The runtime's reminders to itself are left out: a restore makes them afresh. */
static void put_work(const struct msg *m, void *writer) {
    const enum record_kind kind = m->kind == MSG_SEND     ? RECORD_MESSAGE
                                  : m->kind == MSG_TAGGED ? RECORD_TAGGED
                                                          : RECORD_INSERTION;
    if ((m->kind == MSG_SEND || m->kind == MSG_TAGGED || m->kind == MSG_INSERT) &&
        !collection_is_destroyed(m->collection))
        end(writer, begin_message(writer, kind, m));
}

static void put_work_queue(struct writer *w, const struct queue *queue) {
    for (size_t i = 0; i < queue_count(queue); i++)
        put_work(*queue_at(queue, i), w);
}

static void put_waiting(struct writer *w, const struct table *queues) {
    TABLE_EACH (row, queues) {
        put_work_queue(w, row->value.pointer);
    }
}

static void put_messages(struct writer *w) {
    put_work_queue(w, &rt.work);
    for (size_t i = 0; i < rt.ranked.items.count; i++)
        put_work(rt.ranked.items.at[i].pointer, w);
    put_waiting(w, &directory.early);
    TABLE_EACH (row, &directory.spaces) {
        put_waiting(w, &((const struct space *)row->value.pointer)->waiting);
    }
    TABLE_EACH (row, &directory.uncommitted) {
        put_queue(w, RECORD_OUTSIDER, row->value.pointer);
    }
    put_queue(w, RECORD_TASK, &tasks.queue);
    for (size_t i = 0; i < timers.items.count; i++) {
        const size_t start = begin_message(w, RECORD_TIMER, timers.items.at[i].pointer);
        PUT(w, real(MAX_OF(0, clock_seconds((uint64_t)timers.items.at[i].key - rt.now))));
        end(w, start);
    }
}

static void put_tally(struct writer *w, const struct tally *tally) {
    const struct terms *t = &tally->terms;
    const size_t start = begin_record(w, RECORD_TALLY);
    PUT(w, t->entry, t->op, t->to.collection_, t->to.key_[0], t->to.key_[1], t->to.key_[2],
        t->collection, t->members, t->tag, t->count, tally->weight, tally->contributions,
        tally->follows);
    /* What a roll call has found is in the ledger already. */
    put_bytes(w, tally->data, t->entry == NO_ENTRY ? 0 : t->count * tally->operation.width);
    end(w, start);
}

/* Objects. */

static void put_object(struct writer *w, struct object *object) {
    PUT(w, object->collection->id, object->flags & SAVED_FLAGS, object->weight, object->seen,
        object->serial, object->steps, real(object->load), real(clock_seconds(object->ticks)));
    put_places(w, object->places, object->place_count);
    static_assert(sizeof(struct expectation) == 3 * sizeof(uint64_t), "entry, tag and count");
    const size_t expectations = gathers_list(object, nullptr);
    PUT(w, expectations);
    gathers_list(object, (struct expectation *)claim(w, expectations * sizeof(struct expectation)));

    const bool born = !(object->flags & OBJECT_UNBORN);
    const struct archive_form form = born ? archive_measure(object) : (struct archive_form){};
    PUT(w, form.fields, form.size);
    char *room = claim(w, form.size);
    if (room && born)
        archive_pack(object, room, form);
}

static void put_family(struct writer *w, struct object *family) {
    double load = LEAST_LOAD;
    for (const struct object *object = family; object; object = object->sibling)
        load += object->flags & (OBJECT_STEPPING | OBJECT_OWN_LOAD) ? object->load
                : telemetry.step                                    ? 0
                                                                    : clock_seconds(object->ticks);
    w->load += load;
    const size_t start = begin_record(w, RECORD_FAMILY);
    PUT(w, real(load), family->collection->space->shape.id_, family->key.word[0],
        family->key.word[1], family->key.word[2]);
    for (struct object *object = family; object; object = object->sibling)
        put_object(w, object);
    end(w, start);
    for (const struct object *object = family; object; object = object->sibling)
        gathers_visit(object, put_work, w);
}

static void put_rank(struct writer *w) {
    TABLE_EACH (row, &directory.live) {
        const struct collection *collection = row->value.pointer;
        for (size_t i = 0; !w->no_objects && i < collection->members.count; i++)
            if (location_leads_family(collection->members.at[i]))
                put_family(w, collection->members.at[i]);
    }
    put_messages(w);
    TABLE_EACH (row, &ledger_tallies) {
        put_tally(w, row->value.pointer);
    }
}

/* What every rank knows. */

static void put_declarations(struct writer *w) {
    for (size_t i = 0; i < registry.type_count; i++) {
        const size_t start = begin_record(w, RECORD_TYPE);
        put_name(w, registry.types[i]->name);
        PUT(w, registry.types[i]->size, registry.types[i]->version);
        end(w, start);
    }
    for (size_t i = 1; i < registry.entry_count; i++) {
        const tern_entry_ *entry = registry.entries[i];
        const size_t start = begin_record(w, RECORD_ENTRY);
        put_name(w, entry->name);
        PUT(w, entry->kind, entry->item_size, entry->number);
        end(w, start);
    }
    for (size_t i = 1; i < registry.op_count; i++) {
        const size_t start = begin_record(w, RECORD_OP);
        put_name(w, registry.ops[i]->name);
        end(w, start);
    }
    for (size_t i = 0; i < registry.config_count; i++) {
        const tern_config_ *config = registry.configs[i];
        if (!config_items(config) || w->no_objects)
            continue;
        const size_t start = begin_record(w, RECORD_CONFIG);
        put_name(w, config->name);
        PUT(w, config->item_size);
        put_bytes(w, config_items(config), config->count * config->item_size);
        end(w, start);
    }
}

static void put_common(struct writer *w) {
    size_t start = begin_record(w, RECORD_JOB);
    PUT(w, real(tern_time()), counters.serial);
    end(w, start);
    put_declarations(w);
    TABLE_EACH (row, &directory.destroyed) {
        start = begin_record(w, RECORD_DESTROYED);
        PUT(w, row->key.word[0], row->value.number);
        end(w, start);
    }
    TABLE_EACH (row, &directory.live) {
        const struct collection *collection = row->value.pointer;
        const tern_collection *shape = &collection->space->shape;
        start = begin_record(w, RECORD_COLLECTION);
        PUT(w, collection->id, collection->type->id, collection->trimmed, shape->id_,
            collection->space->placer->id, shape->extent_[0], shape->extent_[1], shape->extent_[2]);
        end(w, start);
        put_queue(w, RECORD_BROADCAST, &collection->log);
    }
}

/* What only the root knows. */

static void put_ledger(struct writer *w, const struct collection *collection) {
    const struct sequence *sequence = collection->sequence;
    size_t start = begin_record(w, RECORD_LEDGER);
    PUT(w, collection->id, collection->ledger->total, sequence->broadcasts, sequence->bytes,
        sequence->roll_call, sequence->committing, sequence->commit.who, sequence->commit.when);
    end(w, start);
    for (size_t i = 0; i < collection->ledger->lines.count; i++) {
        const struct line *line = collection->ledger->lines.at[i];
        start = begin_record(w, RECORD_LINE);
        PUT(w, collection->id, line->entry, line->total, line->finished, line->begun);
        for (size_t j = 0; j < line->adjustments.count; j++)
            PUT(w, line->adjustments.at[j].from, line->adjustments.at[j].weight);
        end(w, start);
    }
    put_queue(w, RECORD_REQUEST, &sequence->held);
}

static void put_root(struct writer *w) {
    TABLE_EACH (row, &directory.live) {
        put_ledger(w, row->value.pointer);
    }
    put_queue(w, RECORD_WHEN_QUIET, &quiet_callbacks);
    for (size_t i = 0; !w->no_outputs && i < outputs.files.count; i++) {
        struct output *output = &outputs.files.at[i];
        const size_t start = begin_record(w, RECORD_OUTPUT);
        put_name(w, output->path);
        PUT(w, output->length);
        put_bytes(w, output->pending, output->size);
        end(w, start);
        output->covered = output->size;
    }
    char *text = json_dumps(controllers_saved(), JSON_COMPACT);
    if (!text)
        fail("out of memory");
    const size_t start = begin_record(w, RECORD_CONTROLLERS);
    put_name(w, text);
    end(w, start);
    free(text);
}

static void put_part(struct writer *w) {
    size_t start = begin_sized(w);
    if (world.rank == ROOT)
        put_common(w);
    end(w, start);
    start = begin_sized(w);
    if (world.rank == ROOT)
        put_root(w);
    end(w, start);
    put_rank(w);
}

/* Partial results are sent on until all are in a ledger, which leaves one form to save. */
static size_t measure(struct writer measurer) {
    do {
        partials_flush(true);
        collective_drain();
        counters = (struct counters){handler_stand_in()->serial, partials_unsent};
        collective_combine(&counters, sizeof counters, collective_max);
    } while (counters.unsent);
    put_part(&measurer);
    return measurer.at;
}

size_t image_measure(void) {
    controllers_save();
    return measure((struct writer){});
}

struct image_part image_without_objects(bool root_moves) {
    struct writer writer = {.no_objects = true, .no_outputs = !root_moves};
    writer.size = measure(writer);
    writer.bytes = memory_get(writer.size);
    put_part(&writer);
    return (struct image_part){
        .bytes = writer.bytes, .size = writer.size, .index = (uint64_t)world.rank};
}

double image_write(char *bytes, size_t size) {
    struct writer writer = {.size = size};
    writer.bytes = bytes;
    put_part(&writer);
    if (writer.at != size)
        fail("a serialise function gave a smaller size the second time, though no handler had run");
    return writer.load;
}
