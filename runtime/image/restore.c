/* Rebuilding the job from an image: first what all ranks know, then the objects and messages. */
#include "runtime/control/controllers.h"
#include "runtime/image/image.h"
#include "runtime/image/messages.h"
#include "runtime/model/archive.h"
#include "runtime/model/broadcast.h"
#include "runtime/model/config.h"
#include "runtime/model/gather.h"
#include "runtime/model/handler.h"
#include "runtime/model/ledger.h"
#include "runtime/model/location.h"
#include "runtime/model/output.h"
#include "runtime/registry.h"
#include "runtime/scheduler.h"

static constexpr int LONGEST_JOB_DAYS = 10000;

enum section { COMMON, ROOTS, RANKS };

/* Where the objects of the part that is being read go. */
static struct {
    const struct image_share *share, *last;
    double load;
    bool guest;
} placing;

/* What this rank has, as it reads. */
static enum { NOTHING, CLOCK_AND_CONFIGS, COLLECTIONS_TOO } has;

static void restore_job(struct reader *r) {
    const double seconds = get_amount(r);
    if (has == NOTHING)
        telemetry.began =
            clock_ticks() - clock_ticks_in(MIN_OF(seconds, LONGEST_JOB_DAYS * 86400.0));
    handler_stand_in()->serial = get_word(r);
}

static void restore_config(struct reader *r) {
    const char *name = get_name(r);
    const uint64_t item_size = get_word(r);
    const struct payload items = get_bytes(r);
    tern_config_ *config =
        (tern_config_ *)registry_find(registry.configs, 0, registry.config_count, name);
    if (!config || config->item_size != item_size || items.size % item_size)
        fail("the checkpoint has the configuration %.100s, which this program %s", name,
             config ? "declares with another size" : "lacks");
    config_set(config, items);
}

static void restore_destroyed(struct reader *r) {
    const uint64_t id = get_word(r);
    const uint64_t space = get_word(r);
    require_sound(space && id_serial(id) && !collection_search(id),
                  "a destroyed collection is impossible");
    table_set(&directory.destroyed, (struct key){{id}}, (union value){space});
}

static void restore_collection(struct reader *r) {
    const uint64_t id = get_word(r);
    const tern_type_ *type = get_type(r);
    const uint64_t trimmed = get_word(r);
    tern_collection shape = {.id_ = get_word(r)};
    const tern_type_ *placer = get_type(r);
    for (size_t axis = 0; axis < 3; axis++)
        shape.extent_[axis] = (uint32_t)get_word(r);
    require_sound(address_is_sound(&shape) && id_serial(id) && !(id & ADDRESS_ALL) &&
                      !((id ^ shape.id_) % (1U << ID_SHAPE_BITS)) && trimmed <= INT64_MAX &&
                      !collection_search(id) && !collection_is_destroyed(id),
                  "a collection is impossible");
    struct collection *collection = collection_open(id, type, space_open(shape, placer));
    collection->trimmed = trimmed;
}

static void restore_ledger(struct reader *r) {
    const struct collection *collection = get_collection(r);
    struct sequence *sequence = collection->sequence;
    collection->ledger->total = get_word(r);
    sequence->broadcasts = get_word(r);
    sequence->bytes = get_word(r);
    sequence->roll_call = get_word(r);
    sequence->committing = get_word(r);
    sequence->commit = get_moment(r);
    require_sound(!sequence->committing || !collection->slots, "a grid has a commit");
}

static void restore_line(struct reader *r) {
    const struct collection *collection = get_collection(r);
    struct line *line = ledger_line(collection->ledger, get_entry(r));
    line->total = get_word(r);
    line->finished = get_word(r);
    line->begun = get_word(r);
    while (has_more(r)) {
        const uint64_t from = get_word(r);
        vector_add(&line->adjustments, (struct adjustment){from, get_word(r)});
    }
}

static void restore_output(struct reader *r) {
    const char *path = get_name(r);
    const uint64_t length = get_word(r);
    (has == NOTHING ? output_restore : output_adopt)(path, length, get_bytes(r));
}

static void restore_controllers(struct reader *r) {
    json_t *values = json_loads(get_name(r), 0, nullptr);
    require_sound(json_is_object(values), "the controllers' state is not JSON");
    controllers_keep(values);
}

static void restore_expectations(struct reader *r, struct object *object) {
    for (uint64_t left = get_word(r); left; left--) {
        struct expectation expectation = {.entry = get_entry(r)};
        expectation.tag = (int64_t)get_word(r);
        expectation.count = get_word(r);
        const tern_entry_ *entry = registry.entries[expectation.entry];
        require_sound(entry &&
                          (entry->kind == TERN_GATHER_ || entry->kind == TERN_GATHER_ARRAYS_) &&
                          !(object->flags & OBJECT_UNBORN),
                      "a gather makes no sense");
        object_require_entry(entry, object->collection);
        gather_expect(object, &expectation);
    }
}

static struct object *restore_object(struct reader *r, uint64_t space, struct key key) {
    struct collection *collection = get_collection(r);
    require_address(collection->id, key);
    require_sound(collection->space->shape.id_ == space && !location_find(collection, key),
                  "an object is misplaced, or there twice");
    struct object *object = object_new(collection, key);
    object->flags = get_word(r) & SAVED_FLAGS;
    object->weight = get_word(r);
    object->seen = get_seen(r, collection);
    object->serial = get_word(r);
    object->steps = get_word(r);
    object->load = (float)get_amount(r);
    const double seconds = get_amount(r);
    object->ticks = clock_ticks_in(MIN_OF(seconds, LONGEST_JOB_DAYS * 86400.0));
    struct place places[MOST_PLACES];
    object_set_places(object, places, get_places(r, places));
    restore_expectations(r, object);

    const uint64_t fields = get_word(r);
    const struct payload state = get_bytes(r);
    if (object->flags & OBJECT_UNBORN)
        require_sound(
            object->seen < collection_last_broadcast(collection) && collection->slots &&
                (*queue_at(&collection->log, object->seen - collection->trimmed))->entry !=
                    NO_ENTRY,
            "an object has no first entry");
    else
        archive_unpack(object, state.bytes, (struct archive_form){state.size, fields},
                       saved_version(collection->type), true);
    location_attach(object, rt.first_count);
    telemetry_join(object);
    broadcast_remind(object);
    return object;
}

static void settle_family(struct reader *r) {
    const uint64_t space = get_word(r);
    const struct key key = get_key(r);
    const struct object *object;
    do
        object = restore_object(r, space, key);
    while (has_more(r));
    location_register(object);
}

void image_receive(const struct msg *m) {
    const struct payload family = msg_payload(m);
    settle_family(&(struct reader){family.bytes, (const char *)family.bytes + family.size});
}

static void restore_family(struct reader *r) {
    const double load = get_amount(r);
    struct reader ahead = *r;
    const uint64_t space = get_word(&ahead);
    while (placing.share < placing.last && placing.load + load / 2 > placing.share->until)
        placing.share++;
    const bool resident = id_layout(space) == LAYOUT_RANKS;
    const int rank =
        resident ? (int)(get_word(&ahead) % (uint64_t)world.ranks) : placing.share->rank;
    const bool for_guest = !resident && placing.share->guest;
    placing.load += load;
    if (placing.guest ? !for_guest || rank != world.rank : for_guest)
        return;
    if (rank == world.rank) {
        settle_family(r);
        return;
    }
    scheduler_await_room(rank);
    post_to(rank, (struct msg){.kind = MSG_RESTORE}, NO_META,
            (struct payload){r->at, (size_t)(r->end - r->at), nullptr});
}

static const struct {
    void (*restore)(struct reader *r);
    enum section section;
    bool of_collections;
} kinds[] = {
    [RECORD_JOB] = {restore_job, COMMON, false},
    [RECORD_TYPE] = {declare_type, COMMON, false},
    [RECORD_ENTRY] = {declare_entry, COMMON, false},
    [RECORD_OP] = {declare_op, COMMON, false},
    [RECORD_CONFIG] = {restore_config, COMMON, false},
    [RECORD_DESTROYED] = {restore_destroyed, COMMON, true},
    [RECORD_COLLECTION] = {restore_collection, COMMON, true},
    [RECORD_BROADCAST] = {restore_broadcast, COMMON, true},
    [RECORD_LEDGER] = {restore_ledger, ROOTS, false},
    [RECORD_LINE] = {restore_line, ROOTS, false},
    [RECORD_REQUEST] = {restore_request, ROOTS, false},
    [RECORD_WHEN_QUIET] = {restore_when_quiet, ROOTS, false},
    [RECORD_OUTPUT] = {restore_output, ROOTS, false},
    [RECORD_CONTROLLERS] = {restore_controllers, ROOTS, false},
    [RECORD_FAMILY] = {restore_family, RANKS, false},
    [RECORD_MESSAGE] = {restore_message, RANKS, false},
    [RECORD_TAGGED] = {restore_tagged, RANKS, false},
    [RECORD_INSERTION] = {restore_insertion, RANKS, false},
    [RECORD_OUTSIDER] = {restore_outsider, RANKS, false},
    [RECORD_TIMER] = {restore_timer, RANKS, false},
    [RECORD_TASK] = {restore_task, RANKS, false},
    [RECORD_TALLY] = {restore_tally, RANKS, false},
};

static void restore_section(struct reader r, enum section section) {
    while (has_more(&r)) {
        const uint64_t kind = get_word(&r);
        struct reader record = get_sized(&r);
        require_sound(kind < COUNT_OF(kinds) && kinds[kind].restore &&
                          kinds[kind].section == section,
                      "a record is of an unknown kind");
        if (section == RANKS ? !placing.guest || kind == RECORD_FAMILY
                             : has != COLLECTIONS_TOO || !kinds[kind].of_collections)
            kinds[kind].restore(&record);
    }
}

/* Returns the part's own records, and writes its other two sections to the root if it is the first.
 */
static struct reader split(const struct image_part *part, bool send) {
    struct reader r = {part->bytes, part->bytes + part->size};
    for (enum section section = COMMON; section < RANKS; section++) {
        const struct payload bytes = get_bytes(&r);
        if (send && part->index == 0)
            collective_write(ROOT, bytes.bytes, bytes.size);
    }
    return r;
}

/* Returns the common section, which the declarations' names point into. */
static char *restore_shared_sections(void) {
    size_t count;
    const struct letter *sections = collective_exchange(&count);
    size_t size = world.rank == ROOT ? sections[COMMON].size : 0;
    collective_share(&size, sizeof size);
    char *common = memory_get(size);
    if (world.rank == ROOT)
        memcpy(common, sections[COMMON].bytes, size);
    collective_share(common, size);
    restore_section((struct reader){common, common + size}, COMMON);
    if (world.rank == ROOT) {
        TABLE_EACH (row, &directory.live) {
            sequencer_adopt(row->value.pointer);
        }
        const char *bytes = sections[ROOTS].bytes;
        restore_section((struct reader){bytes, bytes + sections[ROOTS].size}, ROOTS);
    }
    collective_forget_letters();
    return common;
}

static void restore_parts(const struct image_part *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        (void)split(&parts[i], !parts[i].guest);
    char *common = restore_shared_sections();
    collective_meet();

    for (size_t i = 0; i < count; i++) {
        placing.share = parts[i].shares;
        placing.last = parts[i].shares ? parts[i].shares + parts[i].share_count - 1 : nullptr;
        placing.load = 0;
        placing.guest = parts[i].guest;
        restore_section(split(&parts[i], false), RANKS);
    }
    collective_drain();
    forget_declarations();
    free(common);
}

void image_restore(const struct image_part *parts, size_t count, uint64_t seed) {
    /* Weights that were drawn before the checkpoint must not be drawn again. */
    rt.random = scramble(rt.random + scramble(seed));
    has = NOTHING;
    restore_parts(parts, count);
}

void image_adopt(const struct image_part *parts, size_t count, bool newcomer) {
    has = newcomer ? CLOCK_AND_CONFIGS : COLLECTIONS_TOO;
    restore_parts(parts, count);
}
