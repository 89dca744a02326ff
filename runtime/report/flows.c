#include "runtime/report/flows.h"

#include "runtime/model/address.h"

/* What a number in the table is. A line is a list of causes that look alike. */
enum meaning {
    FIRST_OF_LINE,
    LAST_OF_LINE,
    TAKEN_FROM_LINE, /* the last that someone has taken */
    LIVES,           /* of an index */
    ROUNDS_CLOSED,   /* reductions for an entry whose results have begun to arrive */
    ROUND_GIVEN,     /* the last that an object has contributed to */
    ROUND_AWAITED,
    RESULT_OF_ROUND
};

enum line_kind { LINE_SEND, LINE_BROADCAST, LINE_OFFER, LINE_ROUND, LINE_MOVE };

enum { ANYONE = 0 };

static uint64_t get(const struct flows *flows, enum meaning meaning, uint64_t of, uint64_t who) {
    return table_get(&flows->numbers, (struct key){{meaning, of, who}}).number;
}

static void set(struct flows *flows, enum meaning meaning, uint64_t of, uint64_t who,
                uint64_t number) {
    table_set(&flows->numbers, (struct key){{meaning, of, who}}, (union value){number});
}

uint64_t flows_object_id(const tern_ref *object) {
    return scramble(key_hash(address_key(*object)) ^ object->collection_);
}

static uint64_t line_of(enum line_kind kind, uint16_t entry, uint64_t mark, uint64_t target) {
    return key_hash((struct key){{(uint64_t)kind << 16 | entry, mark, target}});
}

static uint64_t send_line(const struct trace_record *record) {
    return line_of(LINE_SEND, record->entry, record->mark, flows_object_id(&record->object));
}

static uint64_t broadcast_line(const struct trace_record *record) {
    return line_of(LINE_BROADCAST, record->entry, record->mark,
                   record->object.collection_ & ~ADDRESS_ALL);
}

static uint64_t offer_line(const struct trace_record *record) {
    return line_of(LINE_OFFER, record->entry, record->mark, 0);
}

static uint64_t move_line(const struct trace_record *record) {
    return line_of(LINE_MOVE, 0, record->mark, key_hash(address_key(record->object)));
}

static size_t add_cause(struct flows *flows, struct point point) {
    vector_add(&flows->causes, (struct cause){point, 0});
    return flows->causes.count;
}

static void join_line(struct flows *flows, uint64_t line, struct point point) {
    const size_t added = add_cause(flows, point);
    const uint64_t last = get(flows, LAST_OF_LINE, line, ANYONE);
    if (last)
        flows->causes.at[last - 1].next = added;
    else
        set(flows, FIRST_OF_LINE, line, ANYONE, added);
    set(flows, LAST_OF_LINE, line, ANYONE, added);
}

/* The next cause that `who` hasn't had, plus one; 0 if it comes too late to be this one's. */
static size_t take(struct flows *flows, uint64_t line, uint64_t who, const struct happening *for_) {
    const uint64_t taken = get(flows, TAKEN_FROM_LINE, line, who);
    const size_t next =
        taken ? flows->causes.at[taken - 1].next : get(flows, FIRST_OF_LINE, line, ANYONE);
    if (!next)
        return 0;
    const struct point *point = &flows->causes.at[next - 1].point;
    const bool same_clock = point->track == track_of(for_->process, true);
    if (point->time > for_->record->time + (same_clock ? 0 : flows->skew))
        return 0;
    set(flows, TAKEN_FROM_LINE, line, who, next);
    return next;
}

static struct point point_of_sender(const struct happening *happening) {
    return (struct point){happening->record->time,
                          happening->within ? track_of(happening->process, true) : NO_TRACK};
}

void flows_note(struct flows *flows, const struct happening *happening) {
    const struct trace_record *record = happening->record;
    if (record->kind == TRACE_SEND)
        join_line(flows, send_line(record), point_of_sender(happening));
    else if (record->kind == TRACE_BROADCAST)
        join_line(flows, broadcast_line(record), point_of_sender(happening));
    else if (record->kind == TRACE_OFFER)
        join_line(flows, offer_line(record), point_of_sender(happening));
    else if (record->kind == TRACE_LEAVE)
        join_line(flows, move_line(record),
                  (struct point){record->time, track_of(happening->process, false)});
}

/* An index that is used again is another object. */
static uint64_t life_of(const struct flows *flows, const tern_ref *object) {
    const uint64_t id = flows_object_id(object);
    return id + get(flows, LIVES, id, ANYONE);
}

/* An object's contributions for an entry go to one round after another, from the first still open.
 */
static void contribute(struct flows *flows, const struct happening *happening) {
    const uint16_t entry = happening->record->entry;
    const uint64_t who = life_of(flows, &happening->within->object);
    const uint64_t given = get(flows, ROUND_GIVEN, entry, who);
    const uint64_t closed = get(flows, ROUNDS_CLOSED, entry, ANYONE);
    const uint64_t round = MAX_OF(given, closed) + 1;
    set(flows, ROUND_GIVEN, entry, who, round);
    if (!get(flows, ROUND_AWAITED, entry, who))
        set(flows, ROUND_AWAITED, entry, who, round);
    join_line(flows, line_of(LINE_ROUND, entry, round, 0), point_of_sender(happening));
}

static size_t take_result(struct flows *flows, const struct happening *happening,
                          struct origins *origins) {
    const uint16_t entry = happening->record->entry;
    const uint64_t who = life_of(flows, &happening->record->object);
    const uint64_t closed = get(flows, ROUNDS_CLOSED, entry, ANYONE);
    const uint64_t awaited = get(flows, ROUND_AWAITED, entry, who);
    const uint64_t round = awaited ? awaited : MAX_OF(closed, 1);
    size_t result = get(flows, RESULT_OF_ROUND, entry, round);
    if (!result) {
        const uint64_t line = line_of(LINE_ROUND, entry, round, 0);
        for (size_t cause; (cause = take(flows, line, ANYONE, happening));)
            vector_add(&origins->contributions, flows->causes.at[cause - 1].point);
        if (!origins->contributions.count)
            return 0;
        result = add_cause(
            flows, (struct point){happening->record->time, track_of(happening->process, false)});
        set(flows, RESULT_OF_ROUND, entry, round, result);
        set(flows, ROUNDS_CLOSED, entry, ANYONE, MAX_OF(round, closed));
    }
    set(flows, ROUND_AWAITED, entry, who, round + 1);
    return result;
}

static size_t cause_of_run(struct flows *flows, const struct happening *happening,
                           struct origins *origins) {
    const struct trace_record *record = happening->record;
    size_t cause = take(flows, send_line(record), ANYONE, happening);
    if (!cause)
        cause = take(flows, broadcast_line(record), life_of(flows, &record->object), happening);
    return cause ? cause : take_result(flows, happening, origins);
}

/* All members of a grid come from one offer. */
static size_t cause_of_birth(struct flows *flows, const struct happening *happening) {
    const uint64_t id = flows_object_id(&happening->record->object);
    set(flows, LIVES, id, ANYONE, get(flows, LIVES, id, ANYONE) + 1);
    const size_t cause = take(flows, offer_line(happening->record), ANYONE, happening);
    return cause ? cause : get(flows, TAKEN_FROM_LINE, offer_line(happening->record), ANYONE);
}

static void add_origin(const struct flows *flows, size_t cause, struct origins *origins) {
    if (cause && flows->causes.at[cause - 1].point.track != NO_TRACK)
        vector_add(&origins->direct, flows->causes.at[cause - 1].point);
}

void flows_explain(struct flows *flows, const struct happening *happening,
                   struct origins *origins) {
    const struct trace_record *record = happening->record;
    origins->direct.count = origins->contributions.count = 0;
    switch (record->kind) {
    case TRACE_RUN:
        add_origin(flows, cause_of_run(flows, happening, origins), origins);
        break;
    case TRACE_FIRST_RUN:
        add_origin(flows, cause_of_birth(flows, happening), origins);
        break;
    case TRACE_GATHER:
        for (uint32_t i = 0; i < record->size; i++)
            add_origin(flows, take(flows, send_line(record), ANYONE, happening), origins);
        break;
    case TRACE_TASK:
        add_origin(flows, take(flows, offer_line(record), ANYONE, happening), origins);
        break;
    case TRACE_ARRIVE:
        add_origin(flows, take(flows, move_line(record), ANYONE, happening), origins);
        break;
    case TRACE_OFFER:
        if (happening->within && happening->within->kind != TRACE_TASK)
            contribute(flows, happening);
        break;
    default:
        break;
    }
}

void flows_free(struct flows *flows) {
    vector_free(&flows->causes);
    table_free(&flows->numbers);
}
