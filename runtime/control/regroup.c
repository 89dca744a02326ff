#include "runtime/control/regroup.h"

#include "runtime/control/controllers.h"
#include "runtime/control/pause.h"
#include "runtime/control/quiet.h"
#include "runtime/image/image.h"
#include "runtime/model/handler.h"
#include "runtime/model/ledger.h"
#include "runtime/model/location.h"
#include "runtime/model/migration.h"
#include "runtime/model/output.h"
#include "runtime/model/partial.h"
#include "runtime/model/sequencer.h"
#include "runtime/model/task.h"
#include "runtime/model/timer.h"
#include "runtime/scheduler.h"

/* Shared memory wakes a sleeper, and MPI doesn't. */
enum { NAP_MICROSECONDS = 25000, MPI_NAP_MICROSECONDS = 10000 };

struct parts {
    VECTOR(struct image_part) list;
};

static struct {
    struct msg *invitation; /* see `invite`; its priority is the epoch */
    struct queue early;     /* from ranks that are in the next epoch already */
} waiting;

void regroup_receive_invitation(const struct msg *m) {
    waiting.invitation = msg_clone(m);
}

void regroup_receive_untimely(const struct msg *m) {
    if (m->priority > world.epoch)
        queue_push(&waiting.early, msg_clone(m));
}

/* The runtime's reminders to itself are about objects, and stay with them. */
static void drop_messages(bool leaving) {
    for (size_t left = queue_count(&rt.work); left; left--) {
        struct msg *m = queue_pop(&rt.work);
        if (leaving || m->kind == MSG_SEND || m->kind == MSG_TAGGED || m->kind == MSG_INSERT)
            msg_free(m);
        else
            queue_push(&rt.work, m);
    }
    while (rt.ranked.items.count)
        msg_free(heap_pop(&rt.ranked));
    queues_free(&directory.early);
    queues_free(&directory.uncommitted);
    timers_close();
    tasks_close();
    quiet_close();
}

static void drop_counts(struct collection *collection) {
    partials_drop(collection);
    memset(collection->census, 0, sizeof collection->census);
    collection->census_told = 0;
    sequence_free(collection->sequence);
    ledger_free(collection);
    collection->sequence = nullptr;
    collection->ledger = nullptr;
    for (size_t i = 0; i < collection->members.count; i++)
        collection->members.at[i]->request = 0;
}

/* Drops all that the image holds, and all that names a rank. */
static void strip(bool leaving) {
    drop_messages(leaving);
    TABLE_EACH (row, &directory.spaces) {
        queues_free(&((struct space *)row->value.pointer)->waiting);
        location_forget(row->value.pointer);
    }
    TABLE_EACH (row, &directory.live) {
        drop_counts(row->value.pointer);
    }
    ledgers_close();
    sequencer_close();
    handler_stand_in()->request = 0;
    directory.changes = 0;
    if (leaving) {
        collections_close();
        collections_open();
    }
}

/* Those that leave are dealt out among those that stay. No rank leaves while another joins. */
static int heir_of(const struct roster *roster) {
    if (roster_rank(roster, world.process) >= 0)
        return world.rank;
    return roster_rank(world.roster, roster_process(roster, world.rank % roster->ranks));
}

/* Gives this rank's part to one that stays, which may be itself. */
static struct parts pass_on(struct image_part own, const struct roster *roster) {
    collective_write(heir_of(roster), own.bytes, own.size);
    free((void *)own.bytes);
    struct parts parts = {};
    size_t count;
    const struct letter *letters = collective_exchange(&count);
    for (size_t i = 0; i < count; i++)
        vector_add(&parts.list,
                   (struct image_part){.bytes = memcpy(memory_get(letters[i].size),
                                                       letters[i].bytes, letters[i].size),
                                       .size = letters[i].size,
                                       .index = (uint64_t)letters[i].from});
    return parts;
}

/* What a process needs in order to join, and to bring in those below it. */
struct invitation {
    const struct roster *before, *after;
    struct payload briefing;
    int32_t epoch;
};

/* To the process that is to be this rank, if it is masked now. The three parts go end to end. */
static void invite(int rank, const struct invitation *invitation) {
    const int process = roster_process(invitation->after, rank);
    if (roster_rank(invitation->before, process) >= 0)
        return;
    const size_t before = roster_size(invitation->before), after = roster_size(invitation->after);
    const size_t size = before + after + invitation->briefing.size;
    char *bytes = memcpy(memory_get(size), invitation->before, before);
    memcpy(bytes + before, invitation->after, after);
    memcpy(bytes + before + after, invitation->briefing.bytes, invitation->briefing.size);
    post_to_process(process, (struct msg){.kind = MSG_INVITATION, .priority = invitation->epoch},
                    NO_META, (struct payload){bytes, size, nullptr});
    free(bytes);
}

static struct invitation read_invitation(const struct msg *m) {
    const struct payload payload = msg_payload(m);
    const char *bytes = payload.bytes;
    const struct roster *before = payload.bytes;
    const struct roster *after = (const struct roster *)(bytes + roster_size(before));
    const size_t both = roster_size(before) + roster_size(after);
    return (struct invitation){
        before, after, {bytes + both, payload.size - both, nullptr}, m->priority};
}

static void renumber(const struct roster *roster, int32_t epoch) {
    collective_close();
    world_regroup(roster, epoch);
    transport_regroup();
    pause_regroup();
    /* A rank that is slow to leave may have mail already for its return. */
    struct queue early = waiting.early;
    waiting.early = (struct queue){};
    while (queue_count(&early)) {
        struct msg *m = queue_pop(&early);
        queue_push(m->priority == epoch ? &rt.system : &waiting.early, m);
    }
    queue_free(&early);
}

/* Invitations go down the new tree. */
static void enter(const struct invitation *invitation) {
    renumber(invitation->after, invitation->epoch);
    for (int child = 0; world.rank >= 0 && child < tree_children(); child++)
        invite(tree_first_child() + child, invitation);
}

static void register_objects(const struct collection *collection) {
    for (size_t i = 0; i < collection->members.count; i++)
        if (location_leads_family(collection->members.at[i]))
            location_register(collection->members.at[i]);
}

static void return_residents(const struct collection *collection) {
    for (size_t i = collection->members.count; id_layout(collection->id) == LAYOUT_RANKS && i--;) {
        struct object *object = collection->members.at[i];
        const int rank = (int)(object->key.word[0] % (uint64_t)world.ranks);
        if (rank != world.rank)
            migration_send(object, rank);
    }
}

/* Only control messages know their epoch, so no other is sent until every rank is in the new one.
 */
static void settle(const struct parts *parts, bool newcomer) {
    collective_meet();
    image_adopt(parts->list.at, parts->list.count, newcomer);
    TABLE_EACH (row, &directory.live) {
        register_objects(row->value.pointer);
    }
    collective_drain();
    TABLE_EACH (row, &directory.live) {
        return_residents(row->value.pointer);
    }
    collective_drain();
}

void regroup(const struct roster *roster, const void *briefing, size_t size) {
    const bool root_moves = roster_process(roster, ROOT) != world_process_of(ROOT);
    const struct image_part own = image_without_objects(root_moves);
    strip(roster_rank(roster, world.process) < 0);
    if (root_moves)
        outputs_give_up();
    struct parts parts = pass_on(own, roster);
    struct roster *before = roster_copy(world.roster);
    const struct invitation invitation = {
        before, roster, {briefing, size, nullptr}, world.epoch + 1};
    if (world.rank == ROOT)
        invite(ROOT, &invitation);
    enter(&invitation);
    free(before);
    if (world.rank >= 0)
        settle(&parts, false);
    for (size_t i = 0; i < parts.list.count; i++)
        free((void *)parts.list.at[i].bytes);
    vector_free(&parts.list);
}

void *regroup_await(void) {
    scheduler_await_sent();
    for (;;) {
        CONTROLLERS_EACH(doze, ());
        const bool stirred = scheduler_poll();
        if (waiting.invitation)
            break;
        if (!stirred)
            backoff_sleep(clock_us(transport.uses_mpi || transport_busy() ? MPI_NAP_MICROSECONDS
                                                                          : NAP_MICROSECONDS));
    }
    struct msg *m = waiting.invitation;
    waiting.invitation = nullptr;
    const struct invitation invitation = read_invitation(m);
    const size_t size = invitation.briefing.size;
    void *briefing = memcpy(memory_get(size), invitation.briefing.bytes, size);
    enter(&invitation);
    msg_free(m);
    settle(&(struct parts){}, true);
    return briefing;
}
