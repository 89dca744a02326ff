#include "runtime/scheduler.h"

#include "runtime/chaos.h"
#include "runtime/control/controllers.h"
#include "runtime/control/desk.h"
#include "runtime/control/pause.h"
#include "runtime/control/quiet.h"
#include "runtime/control/regroup.h"
#include "runtime/model/config.h"
#include "runtime/model/gather.h"
#include "runtime/model/insertion.h"
#include "runtime/model/ledger.h"
#include "runtime/model/migration.h"
#include "runtime/model/multicast.h"
#include "runtime/model/output.h"
#include "runtime/model/partial.h"
#include "runtime/model/send.h"
#include "runtime/model/sequencer.h"
#include "runtime/model/task.h"
#include "runtime/model/timer.h"
#include "runtime/telemetry/edges.h"
#include "runtime/telemetry/summary.h"

/* In microseconds. */
enum {
    TURN = 4,           /* of queued work, between polls of the rings */
    LONGEST_TURN = 300, /* after a long poll, so that arrivals can't crowd out the queue */
    DIRECT = 30,        /* of work run straight from the transport, before the rest has to queue */
    MPI_POLL = 15,      /* between polls of MPI, while there is work */
    TICK = 1000,        /* between rounds of housekeeping */
    RELAY_WAIT = 100,   /* for the children's contributions, on an idle rank */
};

static struct {
    uint64_t turn; /* in ticks, as the last poll has earned it */
    uint64_t direct_until, next_mpi_poll, next_tick;
    bool housekeeping; /* a control message came */
} scheduler;

static void (*const system_handlers[MSG_KINDS])(const struct msg *m) = {
    [MSG_MULTICAST] = multicast_receive,
    [MSG_OBJECT] = migration_receive,
    [MSG_LOCATED] = location_receive,
    [MSG_VACATED] = location_receive,
    [MSG_REQUEST] = sequencer_receive_request,
    [MSG_ORDER] = sequencer_receive_order,
    [MSG_PARTIAL] = partial_receive,
    [MSG_TOTAL] = ledger_receive_total,
    [MSG_DEATH] = ledger_receive_death,
    [MSG_TASKS] = tasks_receive,
    [MSG_HUNGRY] = tasks_receive_hunger,
    [MSG_WHEN_QUIET] = quiet_receive,
    [MSG_CONFIG] = config_receive,
    [MSG_LETTER] = collective_receive,
    [MSG_RESTORE] = image_receive,
    [MSG_CONTROLLER] = controllers_receive,
    [MSG_PAUSE_WANTED] = pause_receive,
    [MSG_EXIT] = pause_receive,
    [MSG_CENSUS] = partial_receive_census,
    [MSG_WAVE] = quiet_receive,
    [MSG_WAVE_BACK] = quiet_receive,
    [MSG_PROBE] = summaries_receive_probe,
    [MSG_SUMMARY] = summaries_receive,
    [MSG_PAUSE_SOON] = pause_receive,
    [MSG_PAUSE_READY] = pause_receive,
    [MSG_PAUSE_NOW] = pause_receive,
    [MSG_UP] = collective_receive,
    [MSG_DOWN] = collective_receive,
    [MSG_INVITATION] = regroup_receive_invitation,
    [MSG_DESK] = desk_receive,
    [MSG_FAILED] = failure_receive,
    [MSG_DIE] = failure_receive,
};

/* The clock is read at the end, so that no object is charged for the runtime's work. */
static void handle_own_system_messages(void) {
    while (queue_count(&rt.system)) {
        struct msg *m = queue_pop(&rt.system);
        system_handlers[m->kind](m);
        msg_free(m);
    }
    const uint64_t ticks = telemetry_lap();
    telemetry.managed += rt.mode == MODE_RUNNING ? ticks : 0;
}

HOT void settle(void) {
    if (unlikely(queue_count(&rt.system)))
        handle_own_system_messages();
}

HOT bool has_work(void) {
    return queue_count(&rt.work) | rt.ranked.items.count | queue_count(&tasks.queue);
}

static void receive_slowly(const struct msg *m) {
    if (rt.mode == MODE_DYING && m->kind != MSG_FAILED && m->kind != MSG_DIE)
        return;
    if (m->kind >= MSG_FIRST_CONTROL && m->kind < MSG_FIRST_UNRANKED &&
        m->priority != world.epoch) {
        regroup_receive_untimely(m);
    } else if (m->kind >= MSG_FIRST_SYSTEM) {
        scheduler.housekeeping |= m->kind >= MSG_FIRST_CONTROL && m->kind != MSG_CONTROLLER;
        system_handlers[m->kind](m);
        handle_own_system_messages();
    } else if (m->kind == MSG_TAGGED && rt.mode == MODE_RUNNING && !rt.after_always) {
        gather_receive(m);
    } else {
        if (m->kind == MSG_INSERT)
            insertion_expect(m);
        post_work(msg_clone(m));
    }
}

void scheduler_receive(const struct msg *m) {
    if (likely(m->kind == MSG_SEND && !m->priority && rt.mode == MODE_RUNNING &&
               rt.now < scheduler.direct_until &&
               !(queue_count(&rt.work) | rt.ranked.items.count))) {
        send_deliver(m);
        settle();
    } else {
        receive_slowly(m);
    }
}

static void run_rare(struct msg *m) {
    if (m->kind == MSG_TAGGED) {
        gather_take(m);
    } else if (m->kind == MSG_SWEEP) {
        broadcast_sweep(m);
    } else if (m->kind == MSG_CATCH_UP) {
        broadcast_catch_up(m);
    } else {
        insertion_deliver(m);
        msg_free(m);
    }
}

/* What waits in a batch shouldn't sit out a long handler. */
static void flush_before(uint16_t entry) {
    const struct entry_totals *totals = &telemetry.entries[entry];
    if (totals->ticks >= totals->calls * clock_us(MPI_POLL))
        batch_flush();
}

HOT void run(struct msg *m) {
    if (unlikely(batches.open))
        flush_before(m->entry);
    if (likely(m->kind == MSG_SEND)) {
        send_deliver(m);
        msg_free(m);
    } else if (m->kind == MSG_FIRE) {
        gather_fire(m);
        msg_free(m);
    } else {
        run_rare(m);
    }
}

/* Tasks rank with ordinary messages, and take turns with them. */
static void run_any(void) {
    const bool ordinary = queue_count(&rt.work) | queue_count(&tasks.queue);
    if (rt.ranked.items.count && (rt.ranked.items.at[0].key < 0 || !ordinary)) {
        run(heap_pop(&rt.ranked));
        return;
    }
    if (queue_count(&rt.work)) {
        if (rt.after_always)
            chaos_shuffle(&rt.work);
        run(queue_pop(&rt.work));
        settle();
    }
    if (queue_count(&tasks.queue) && rt.mode == MODE_RUNNING)
        tasks_run_one();
}

static void take_turn(void) {
    rt.turn_ends =
        rt.after_always
            ? 0
            : rt.now + MAX_OF(clock_us(TURN), MIN_OF(scheduler.turn, clock_us(LONGEST_TURN)));
    /* Messages that are only passed on read no clock, so their number has a limit too. A lower one
     * gets batches under way while their receiver still has work. */
    int left = transport.uses_mpi ? 256 : 2048;
    do {
        if (unlikely(queue_count(&rt.work) >= SEND_LONG_QUEUE))
            send_look_ahead(&rt.work);
        if (unlikely(rt.ranked.items.count | queue_count(&tasks.queue) | rt.after_always))
            run_any();
        else
            run(queue_pop(&rt.work));
        settle();
    } while (has_work() && rt.now < rt.turn_ends && rt.mode == MODE_RUNNING && --left);
    if (!left)
        (void)telemetry_lap();
}

/* Only while the queue is empty do arrivals run straight from a ring, without a copy. So a poll
 * that queued all it got earns a turn long enough to empty it. Batches and moving objects would
 * suffer more from the wait. */
HOT uint64_t time_to_catch_up(uint64_t arrivals, size_t queued_before) {
    constexpr uint64_t A_MICROSECOND = 4;
    return arrivals >= A_MICROSECOND && !transport.uses_mpi &&
                   queue_count(&rt.work) == queued_before + arrivals
               ? clock_us(arrivals / A_MICROSECOND)
               : 0;
}

static bool poll_transport(bool mpi_too) {
    const uint64_t received = transport.received;
    const uint64_t began = rt.now;
    const size_t queued = queue_count(&rt.work);
    scheduler.housekeeping = false;
    scheduler.direct_until = rt.after_always ? 0 : rt.now + clock_us(DIRECT);
    bool moved = transport_poll_rings();
    if (transport.uses_mpi && mpi_too) {
        moved |= transport_poll_mpi();
        (void)telemetry_lap();
        scheduler.next_mpi_poll = rt.now + clock_us(MPI_POLL);
    }
    scheduler.turn = rt.now - began + time_to_catch_up(transport.received - received, queued);
    return moved && (received != transport.received || !scheduler.housekeeping);
}

bool scheduler_poll(void) {
    settle();
    return poll_transport(true);
}

void scheduler_wait(struct backoff *backoff) {
    const uint64_t handled = queue_count(&rt.system);
    if (scheduler_poll() || handled) {
        *backoff = (struct backoff){};
    } else if (!scheduler.housekeeping) {
        if (!backoff->since)
            backoff->since = clock_ticks();
        (void)telemetry_lap();
        backoff_rest(backoff, UINT64_MAX);
    }
}

void scheduler_await_room(int rank) {
    for (struct backoff backoff = {}; transport_congested(rank);)
        scheduler_wait(&backoff);
}

void scheduler_await_sent(void) {
    for (struct backoff backoff = {}; transport_busy();)
        scheduler_wait(&backoff);
}

HOT uint64_t next_duty(void) {
    return MIN_OF(MIN_OF(timers_due, summaries_due), controllers_due);
}

/* Does what waits for an idle moment. Returns when to look again at the latest. */
static uint64_t do_idle_chores(uint64_t since) {
    const uint64_t idle = rt.now - since;
    const uint64_t deadline = next_duty();
    if (unlikely(tasks.owed))
        tasks_starve();
    if (unlikely(partials_unsent))
        partials_flush(idle > clock_us(RELAY_WAIT));
    if (unlikely(pause_nearing))
        pause_prepare(idle + 1);
    if (queue_count(&rt.system) || rt.mode != MODE_RUNNING)
        return 0;
    if (partials_unsent || pause_nearing)
        return MIN_OF(deadline, rt.now + clock_us(pause_nearing ? TICK / 4 : RELAY_WAIT));
    if (timers_due != UINT64_MAX)
        return deadline;
    const uint64_t next_wave = quiet_idle(since);
    return MIN_OF(deadline, next_wave);
}

static void keep_house(void) {
    if (rt.now >= timers_due)
        timers_fire();
    if (rt.now >= scheduler.next_tick) {
        scheduler.next_tick = rt.now + clock_us(TICK);
        partials_tick();
        edges_tick();
        outputs_tick();
        if (pause_nearing)
            pause_prepare(0);
    }
    summaries_tick();
    if (rt.now >= controllers_due)
        controllers_tick();
    handle_own_system_messages();
}

void scheduler_run(void) {
    struct backoff backoff = {};
    handle_own_system_messages();
    while (rt.mode == MODE_RUNNING) {
        bool active = false;
        if (has_work()) {
            take_turn();
            active = true;
        }
        const bool busy = has_work();
        if (likely(!rt.after_always) || !busy || !chaos_stalls())
            active |= poll_transport(!busy || rt.now >= scheduler.next_mpi_poll);
        /* The poll is no part of the next object's load. An idle rank can't spare the time. */
        if (busy)
            (void)telemetry_lap();
        if (unlikely(rt.now >= MIN_OF(scheduler.next_tick, next_duty())) && rt.mode == MODE_RUNNING)
            keep_house();
        if (active) {
            backoff = (struct backoff){};
        } else if (!has_work() && rt.mode == MODE_RUNNING) {
            if (!backoff.since)
                backoff.since = rt.now;
            backoff_rest(&backoff, do_idle_chores(backoff.since));
            settle();
        }
    }
}

void scheduler_close(void) {
    queue_free(&rt.work);
    queue_free(&rt.system);
    while (rt.ranked.items.count)
        msg_free(heap_pop(&rt.ranked));
    vector_free(&rt.ranked.items);
    memset(&scheduler, 0, sizeof scheduler);
}
