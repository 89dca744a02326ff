#include "runtime/report/trace.h"

#include "runtime/model/handler.h"
#include "runtime/registry.h"
#include "runtime/report/age.h"
#include "runtime/report/sample.h"

#include <sys/mman.h>
#include <xxhash.h>

enum { MARKED_BYTES = 64 };

static_assert(sizeof(struct trace_record) == SAMPLE_NAME, "a record holds a region's name");

/* A moment by both clocks. */
struct anchor {
    uint64_t ticks;
    double age;
};

static struct {
    struct trace_record *records, *next, *limit;
    struct trace_record *offer;    /* the latest */
    struct trace_record *long_run; /* that may have been kept waiting... */
    uint64_t ticks_before;         /* ...and its entry's total before it */
    size_t room;
    tern_invoke_ **invokes; /* the entries' own */
    struct anchor since;
    bool full;
} trace;

static struct anchor anchor_now(void) {
    struct anchor best = {};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        const uint64_t before = clock_ticks();
        const double age = age_now();
        const uint64_t gap = clock_ticks() - before;
        if (gap < tightest) {
            tightest = gap;
            best = (struct anchor){before + gap / 2, age};
        }
    }
    return best;
}

static void invoke_traced(void *self, const void *items, size_t count, const size_t *counts);

static void set_recording(bool on) {
    for (size_t id = 1; id < registry.entry_count; id++)
        ((tern_entry_ *)registry.entries[id])->invoke = on ? invoke_traced : trace.invokes[id];
    telemetry_set_tracing(on);
}

/* The last record is never given out, so a region always has room for its name. */
HOT struct trace_record *add(enum trace_kind kind, uint16_t entry) {
    if (unlikely(trace.next + 1 >= trace.limit)) {
        trace.full = true;
        set_recording(false);
        return nullptr;
    }
    struct trace_record *record = trace.next++;
    record->kind = (uint8_t)kind;
    record->entry = entry;
    return record;
}

HOT uint64_t mark_of(const void *bytes, size_t size) {
    uint64_t word;
    if (size != sizeof word)
        return size ? XXH3_64bits(bytes, MIN_OF(size, MARKED_BYTES)) + size : 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

HOT bool is_gather(const tern_entry_ *entry) {
    return entry->kind == TERN_GATHER_ || entry->kind == TERN_GATHER_ARRAYS_;
}

HOT enum trace_kind kind_of_run(const tern_entry_ *entry) {
    if (entry->kind == TERN_TASK_)
        return TRACE_TASK;
    if (is_gather(entry))
        return TRACE_GATHER;
    return rt.after & AFTER_UNMEASURED ? TRACE_FIRST_RUN : TRACE_RUN;
}

/* Telemetry has found out by now how much of a long handler's time was its own. */
static COLD void settle_long_run(void) {
    struct trace_record *run = trace.long_run;
    const uint64_t whole = run->end - run->time;
    const uint64_t own = telemetry.entries[run->entry].ticks - trace.ticks_before;
    run->waited = (uint8_t)(UINT8_MAX * (double)(whole - MIN_OF(own, whole)) / (double)whole);
    trace.long_run = nullptr;
}

static void invoke_traced(void *self, const void *items, size_t count, const size_t *counts) {
    if (unlikely(trace.long_run))
        settle_long_run();
    const tern_entry_ *entry = rt.entry;
    const enum trace_kind kind = kind_of_run(entry);
    struct trace_record *record = add(kind, entry->id);
    if (record) {
        record->mark = kind == TRACE_GATHER ? (uint64_t)trace_running_tag()
                                            : mark_of(items, count * entry->item_size);
        record->size = (uint32_t)count;
        record->waited = 0;
        record->object = kind == TRACE_TASK ? (tern_ref){} : object_address(rt.object);
        record->time = clock_ticks();
    }
    trace.invokes[entry->id](self, items, count, counts);
    if (!record)
        return;
    record->end = clock_ticks();
    if (unlikely(record->end - record->time > telemetry.long_ticks && telemetry.tracing)) {
        trace.long_run = record;
        trace.ticks_before = telemetry.entries[entry->id].ticks;
    }
}

struct payload trace_payload(const tern_entry_ *entry, const void *items, size_t count) {
    const struct payload payload = handler_large_payload(entry, items, count);
    if (telemetry.tracing && (trace.offer = add(TRACE_OFFER, entry->id))) {
        trace.offer->mark = is_gather(entry) ? 0 : mark_of(items, payload.size);
        trace.offer->in_handler = context != IN_START;
        trace.offer->time = clock_ticks();
    }
    return payload;
}

void trace_address(tern_ref to, int64_t tag) {
    struct trace_record *record = trace.offer;
    /* A multicast has one payload for many addresses. */
    if (record->kind != TRACE_OFFER && (record = add(TRACE_SEND, 0)))
        *record = *trace.offer;
    if (!record)
        return;
    record->kind = to.collection_ & ADDRESS_ALL ? TRACE_BROADCAST : TRACE_SEND;
    record->mark += (uint64_t)tag;
    record->object = to;
}

struct trace_record *trace_region(const char *name, uint64_t began) {
    struct trace_record *record = add(TRACE_REGION, 0);
    if (record) {
        record->time = began;
        memcpy(trace.next++, name, SAMPLE_NAME);
    }
    return record;
}

struct trace_record *trace_begin_move(enum trace_kind kind, const struct object *object) {
    struct trace_record *record = add(kind, object->collection->type->id);
    if (record) {
        record->object = object_address(object);
        record->mark = object->collection->space->shape.id_ + object->epoch + (kind == TRACE_LEAVE);
        record->time = clock_ticks();
    }
    return record;
}

void trace_limit(size_t most) {
    trace.next = trace.records;
    trace.limit = trace.records + MIN_OF(most, trace.room);
    trace.since = anchor_now();
    trace.full = false;
    set_recording(most > 0);
}

void trace_start(size_t most) {
    trace.room = most + 1;
    trace.records = memory_pages(trace.room * sizeof *trace.records);
    memory_fault_in(trace.records, trace.room * sizeof *trace.records);
    trace.invokes = memory_zeroed(registry.entry_count, sizeof *trace.invokes);
    for (size_t id = 1; id < registry.entry_count; id++)
        trace.invokes[id] = registry.entries[id]->invoke;
}

void trace_stop(void) {
    set_recording(false);
    (void)munmap(trace.records, trace.room * sizeof *trace.records);
    free((void *)trace.invokes);
    memset(&trace, 0, sizeof trace);
}

/* The rate of the ticks is known too roughly to order events on two ranks, so it is found anew. */
const struct trace_record *trace_take(size_t *count, bool *full) {
    const struct anchor now = anchor_now();
    const double rate = 1e9 * (now.age - trace.since.age) / (double)(now.ticks - trace.since.ticks);
    const int64_t base = (int64_t)(1e9 * trace.since.age);
    set_recording(false);
    if (trace.long_run)
        settle_long_run();
    for (struct trace_record *record = trace.records; record < trace.next; record++) {
        const int64_t time = (int64_t)(rate * (double)(int64_t)(record->time - trace.since.ticks));
        const int64_t end = (int64_t)(rate * (double)(int64_t)(record->end - trace.since.ticks));
        record->time = (uint64_t)(base + MAX_OF(time, 0));
        record->end = trace_takes_time(record) ? (uint64_t)(base + MAX_OF(end, time + 1)) : 0;
        record += record->kind == TRACE_REGION;
    }
    *count = (size_t)(trace.next - trace.records);
    *full = trace.full;
    return trace.records;
}
