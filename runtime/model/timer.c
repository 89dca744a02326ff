#include "runtime/model/timer.h"

#include "runtime/model/send.h"
#include "runtime/report/trace.h"

uint64_t timers_due = UINT64_MAX;

struct heap timers;

static void find_next(void) {
    timers_due = timers.items.count ? (uint64_t)timers.items.at[0].key : UINT64_MAX;
}

void timers_add(struct msg *m, double seconds) {
    heap_push(&timers, (int64_t)(clock_ticks() + clock_ticks_in(seconds) + 1), m);
    find_next();
}

void tern_send_after_(const tern_entry_ *entry, tern_ref to, double seconds, const void *items,
                      size_t count) {
    require_context("tern_send_after", IN_SENDER);
    send_require_address(entry, to.collection_);
    if (!(seconds >= 0 && seconds <= TIMER_LONGEST_DAYS * 86400.0))
        fail("tern_send_after: the delay is %g s, and must be from 0 to %d days", seconds,
             TIMER_LONGEST_DAYS);
    struct msg head = send_head(MSG_SEND, entry, &to);
    head.priority = rt.priority;
    timers_add(msg_new(head, NO_META, handler_payload(entry, items, count)), seconds);
    if (telemetry.tracing)
        trace_address(to, 0);
}

void timers_fire(void) {
    for (; timers_due <= rt.now; find_next()) {
        struct msg *m = heap_pop(&timers);
        if (!(m->collection & ADDRESS_ALL)) {
            post_work(m);
            continue;
        }
        send_on_behalf(registry.entries[m->entry], address_make(m->collection, m->key),
                       msg_payload(m));
        msg_free(m);
    }
}

void timers_close(void) {
    while (timers.items.count)
        msg_free(heap_pop(&timers));
    vector_free(&timers.items);
    find_next();
}
