#include "runtime/model/migration.h"

#include "runtime/chaos.h"
#include "runtime/model/archive.h"
#include "runtime/model/broadcast.h"
#include "runtime/model/gather.h"
#include "runtime/model/location.h"
#include "runtime/report/trace.h"
#include "runtime/telemetry/hooks.h"

/* One object in a message. Its places, its expectations and its state follow, in that order. */
struct record {
    uint64_t collection;
    uint64_t epoch, request, weight, seen, serial, steps;
    float load, trend;
    double seconds; /* a tick's length differs from host to host */
    struct archive_form form;
    uint32_t expectations;
    uint16_t samples;
    uint8_t flags, places;
};

static VECTOR(struct record) leaving;

static size_t record_size(const struct record *record) {
    return sizeof *record + record->places * sizeof(struct place) +
           record->expectations * sizeof(struct expectation) + round_up(record->form.size, 8);
}

static void describe(struct record *record, struct object *object) {
    *record = (struct record){
        .collection = object->collection->id,
        .epoch = object->epoch + 1,
        .request = object->request,
        .weight = object->weight,
        .seen = object->seen,
        .serial = object->serial,
        .steps = object->steps,
        .load = object->load,
        .trend = object->trend,
        .seconds = clock_seconds(object->ticks),
        .expectations = (uint32_t)gathers_list(object, nullptr),
        .samples = object->samples,
        .flags = object->flags & (uint8_t)~OBJECT_INDEXED,
        .places = object->place_count,
    };
    if (!(object->flags & OBJECT_UNBORN))
        record->form = archive_measure(object);
}

static void pack(struct object *object, const struct record *record, char *bytes) {
    memcpy(bytes, record, sizeof *record);
    bytes += sizeof *record;
    msg_copy_bytes(bytes, (const char *)object->places, record->places * sizeof(struct place));
    bytes += record->places * sizeof(struct place);
    bytes += gathers_list(object, (struct expectation *)bytes) * sizeof(struct expectation);
    if (!(object->flags & OBJECT_UNBORN))
        archive_pack_away(object, bytes, record->form);
}

void migration_send(struct object *object, int rank) {
    struct space *space = object->collection->space;
    const struct key key = object->key;
    struct object *family = location_leads_family(object) ? object : location_family(object);
    struct trace_record *traced = trace_move(TRACE_LEAVE, object);
    size_t size = 0;
    leaving.count = 0;
    for (object = family; object; object = object->sibling) {
        vector_add(&leaving, (struct record){});
        describe(&leaving.at[leaving.count - 1], object);
        size += record_size(&leaving.at[leaving.count - 1]);
    }

    struct payload_spare spare;
    struct payload payload;
    char *bytes = payload_build(&payload, size, transport_shares_with(rank), &spare);
    const struct record *record = leaving.at;
    for (object = family; object; object = object->sibling, bytes += record_size(record++))
        pack(object, record, bytes);
    post_to(rank,
            (struct msg){.kind = MSG_OBJECT,
                         .priority = (int32_t)directory.changes,
                         .collection = space->shape.id_,
                         .key = key},
            NO_META, payload);
    payload_release(payload);
    trace_moved(traced, size);

    location_left(space, key, rank, leaving.at[0].epoch);
    while (family) {
        object = family;
        family = family->sibling;
        gathers_pass_on(object, rank);
        object_free(object);
    }
}

static struct object *unpack(struct collection *collection, struct key key,
                             const struct record *record) {
    struct object *object = object_new(collection, key);
    object->request = record->request;
    object->weight = record->weight;
    object->seen = record->seen;
    object->serial = record->serial;
    object->steps = record->steps;
    object->load = record->load;
    object->trend = record->trend;
    object->ticks = clock_ticks_in(record->seconds);
    object->samples = record->samples;
    object->flags = record->flags;

    const struct place *places = (const struct place *)(record + 1);
    const struct expectation *expectations = (const struct expectation *)(places + record->places);
    object_set_places(object, places, record->places);
    for (size_t i = 0; i < record->expectations; i++)
        gather_expect(object, &expectations[i]);
    if (!(object->flags & OBJECT_UNBORN))
        archive_unpack(object, (const char *)(expectations + record->expectations), record->form,
                       collection->type->version, false);
    return object;
}

#define EACH_RECORD(record, payload)                                              \
    for (const struct record *(record) = (payload).bytes;                         \
         (const char *)(record) < (const char *)(payload).bytes + (payload).size; \
         (record) = (const struct record *)((const char *)(record) + record_size(record)))

void migration_receive(const struct msg *m) {
    const struct payload payload = msg_payload(m);
    const uint64_t epoch = ((const struct record *)payload.bytes)->epoch;
    /* A rank that is behind would miss a collection, or bring a destroyed one's member back. */
    struct space *space =
        collections_caught_up((uint32_t)m->priority, m) ? collection_space_for(m) : nullptr;
    if (!space)
        return;
    EACH_RECORD (record, payload) {
        struct collection *collection = collection_find(record->collection);
        if (!collection)
            continue;
        struct object *object = unpack(collection, m->key, record);
        location_attach(object, epoch);
        telemetry_join(object);
        telemetry.arrivals++;
        if (m->origin == world.rank)
            chaos_inspect(object);
    }
    collection_populate(space, m->key, epoch);

    const union value slot = location_slot(space->collections.at[0], m->key);
    if (!slot.number || slot_is_hint(slot)) {
        location_emptied(space, m->key, epoch);
        return;
    }
    trace_moved(trace_move(TRACE_ARRIVE, slot.pointer), payload.size);
    location_arrived(space, m->key, m->origin, epoch);
    for (struct object *object = slot.pointer; object; object = object->sibling)
        broadcast_remind(object);
}

void migration_close(void) {
    vector_free(&leaving);
}
