/* Measuring, as the runtime's hot paths do it. */
#ifndef RUNTIME_TELEMETRY_HOOKS_H
#define RUNTIME_TELEMETRY_HOOKS_H

#include "runtime/model/object.h"
#include "runtime/telemetry.h"

struct entry_totals {
    uint64_t ticks, calls;
};

struct telemetry {
    struct entry_totals *entries;
    uint64_t long_ticks;   /* an interval this long may hide a turn of another process */
    uint64_t until_edge;   /* sends until the next one is recorded */
    double work_of_a_tick; /* in seconds on a rank of capacity 1 */
    double step_work;      /* of the objects here */
    double marked_work, largest;
    uint64_t marks, steppers, step, unborn;
    uint64_t forwarded, arrivals;
    uint64_t began, slept, paused; /* in ticks */
    uint64_t managed;              /* ticks of system messages and housekeeping, outside pauses */
    uint64_t starved, rested;      /* likewise: of long waits for a processor, and of throttling */
    uint64_t balancing_steps;
    double imbalance;
    size_t large_size;      /* payloads from this size up take the slow way; all do in a trace */
    bool metering, tracing; /* for the report, and the trace */
};

extern HIDDEN struct telemetry telemetry;

void telemetry_open(void);
void telemetry_close(void);

/* What is left of a long interval without the time that this thread waited for a processor. */
COLD uint64_t telemetry_own_part(uint64_t ticks);

/* Reads the clock, and returns the thread's own ticks since the last reading. */
HOT uint64_t telemetry_lap(void) {
    const uint64_t now = clock_ticks();
    const uint64_t ticks = now - rt.now;
    rt.now = now;
    return unlikely(ticks > telemetry.long_ticks) ? telemetry_own_part(ticks) : ticks;
}

/* One reading of the clock ends this handler and starts the next. */
HOT uint64_t telemetry_handler_ended(const tern_entry_ *entry) {
    const uint64_t ticks = telemetry_lap();
    telemetry.entries[entry->id].ticks += ticks;
    telemetry.entries[entry->id].calls++;
    return ticks;
}

struct entry_totals telemetry_all_entries(void);

void telemetry_step_ended(struct object *object);
void telemetry_set_load(struct object *object, float load);

/* An object comes to this rank, or leaves it. */
void telemetry_join(const struct object *object);
void telemetry_leave(const struct object *object);

/* The key comes in words, which stay in registers. */
void edges_record(uint64_t collection, uint64_t first, uint64_t second, uint64_t third,
                  size_t bytes, int64_t tag);

/* Counts a send that sampling would misjudge: a large one, or a broadcast. */
COLD void telemetry_count_rare(tern_ref to, size_t bytes);

HOT void telemetry_sent_tagged(uint64_t collection, struct key key, size_t bytes, int64_t tag) {
    if (unlikely(!--telemetry.until_edge))
        edges_record(collection, key.word[0], key.word[1], key.word[2], bytes, tag);
    if (unlikely(bytes > MSG_INLINE && telemetry.metering))
        telemetry_count_rare(address_make(collection, key), bytes);
}

HOT void telemetry_sent(uint64_t collection, struct key key, size_t bytes) {
    telemetry_sent_tagged(collection, key, bytes, 0);
}

/* Has every send go to the trace, or no longer. */
void telemetry_set_tracing(bool on);

#endif
