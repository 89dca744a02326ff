/* Running the program's code, and doing afterwards what it asked for. */
#ifndef RUNTIME_MODEL_HANDLER_H
#define RUNTIME_MODEL_HANDLER_H

#include "runtime/model/object.h"
#include "runtime/telemetry/hooks.h"

/* Returns whether the object is still here. */
bool handler_finish(struct object *object, uint64_t ticks);

/* Ends the priority and the loans of the code that has just returned. */
void handler_tidy(void);

/* Lets the code that runs next send a blob on without a copy. */
void handler_lend(struct blob *blob);

/* Runs the start callback or a task, which have no object. */
struct object *handler_stand_in(void);

/* Calls an entry, and returns the ticks since the clock was last read. */
HOT uint64_t handler_invoke(enum context as, void *state, const tern_entry_ *entry,
                            const void *items, size_t count, const size_t *counts) {
    rt.entry = entry;
    context = as;
    entry->invoke(state, items, count, counts);
    context = IN_RUNTIME;
    return telemetry_handler_ended(entry);
}

/* Returns whether the object is still here. */
HOT bool handler_run(struct object *object, const tern_entry_ *entry, const void *items,
                     size_t count, const size_t *counts) {
    rt.object = object;
    const uint64_t ticks =
        handler_invoke(IN_HANDLER, object_state(object), entry, items, count, counts);
    if (unlikely(rt.after | (object->flags & OBJECT_UNMEASURED)))
        return handler_finish(object, ticks);
    object->ticks += ticks;
    return true;
}

/* Setting an object up says nothing about the work to come, so it is not part of its load. */
static inline void handler_next_is_first(void) {
    rt.after |= AFTER_UNMEASURED;
}

HOT size_t handler_item_count(const tern_entry_ *entry, size_t size) {
    return entry->kind == TERN_ARRAY_ ? size / entry->item_size : 1;
}

/* The same, with a message's payload. */
HOT bool handler_run_message(struct object *object, const tern_entry_ *entry, const struct msg *m) {
    const struct payload payload = msg_payload(m);
    if (unlikely(payload.blob))
        handler_lend(blob_retain(payload.blob));
    return handler_run(object, entry, payload.bytes, handler_item_count(entry, payload.size),
                       nullptr);
}

struct payload handler_large_payload(const tern_entry_ *entry, const void *items, size_t count);

/* The same for any payload, with a note in the trace if there is one. */
struct payload trace_payload(const tern_entry_ *entry, const void *items, size_t count);

/* What the running code wants sent to an entry. */
HOT struct payload handler_payload(const tern_entry_ *entry, const void *items, size_t count) {
    const size_t size = count * entry->item_size;
    if (unlikely((size | count) >= telemetry.large_size || (size && !items)))
        return trace_payload(entry, items, count);
    if (size > MSG_INLINE)
        unreachable();
    return (struct payload){items, size, nullptr};
}

#endif
