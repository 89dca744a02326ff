#include "ft/copies.h"

#include "ft/slot.h"

#include <string.h>

enum { SLICE = 256 << 10, MOST_UNANSWERED = 16, NO_BUDDY = -1 };

/* The program gets this long between slices. After a long handler, copying catches up. */
static constexpr double PROGRAMS_TURN = 10e-6;
static constexpr double SECONDS_A_SLICE = 100e-6;

/* The slots that this rank keeps for another's part. */
struct guest {
    struct slot slots[2];
    int error;
};

static struct {
    int buddy, usual_buddy;
    struct slot own[2];
    struct table guests; /* by rank */
    XXH3_state_t *hash;
    /* The part under way. */
    struct part_header header;
    unsigned which;
    size_t offset;
    int unanswered, error;
    bool active, sealed;
    double rested_at, seconds;
} copies;

struct seat {
    int host, rank, process;
};

static int compare_seats(const void *first, const void *second) {
    const struct seat *a = first;
    const struct seat *b = second;
    return a->host != b->host ? a->host - b->host : a->rank - b->rank;
}

struct host {
    const struct seat *seats;
    size_t count;
};

/* With no `buddies`, its ranks get none. */
static void pair_host(const struct host *host, const struct host *buddies) {
    for (size_t i = 0; i < host->count; i++) {
        const int buddy = buddies ? buddies->seats[i % buddies->count].rank : NO_BUDDY;
        collective_write(host->seats[i].rank, &buddy, sizeof buddy);
    }
}

/* The hosts that stay, of which there is at least one, form a ring. The others are dealt out. */
static int pair_on_root(const struct letter *letters, size_t count, const char *staying) {
    struct seat *seats = memory_zeroed(count, sizeof *seats);
    for (size_t i = 0; i < count; i++)
        seats[i] = *(const struct seat *)letters[i].bytes;
    qsort(seats, count, sizeof *seats, compare_seats);
    VECTOR(struct host) ring = {}, leaving = {};
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && seats[end].host == seats[start].host)
            end++;
        const bool stays = !staying || staying[seats[start].process] == '1';
        vector_add(stays ? &ring : &leaving, (struct host){&seats[start], end - start});
    }
    /* The program waits for a bequest, and a second copy on its own host guards against little. */
    const bool alone = staying && ring.count == 1;
    for (size_t i = 0; i < ring.count; i++) {
        pair_host(&ring.at[i], alone ? nullptr : &ring.at[(i + 1) % ring.count]);
        for (size_t j = i; j < leaving.count; j += ring.count)
            pair_host(&leaving.at[j], &ring.at[i]);
    }
    const int hosts = (int)ring.count;
    vector_free(&leaving);
    vector_free(&ring);
    free(seats);
    return hosts;
}

static int pair(const char *staying) {
    const struct seat own = {controller_host(), tern_rank(), controller_process()};
    collective_write(0, &own, sizeof own);
    size_t count;
    const struct letter *letters = collective_exchange(&count);
    const int hosts = count ? pair_on_root(letters, count, staying) : 0;
    copies.buddy = *(const int *)collective_exchange(&count)->bytes;
    return hosts;
}

int copies_open(bool with_buddies) {
    copies.hash = XXH3_createState();
    if (!copies.hash)
        fail("out of memory");
    copies.buddy = NO_BUDDY;
    const int hosts = with_buddies ? pair(nullptr) : 0;
    copies.usual_buddy = copies.buddy;
    return hosts;
}

int copies_bequeath(const char *staying) {
    return pair(staying);
}

static void each_slot(unsigned which, void (*visit)(struct slot *slot)) {
    visit(&copies.own[which]);
    TABLE_EACH (row, &copies.guests) {
        visit(&((struct guest *)row->value.pointer)->slots[which]);
    }
}

void copies_close(void) {
    each_slot(0, slot_close);
    each_slot(1, slot_close);
    TABLE_EACH (row, &copies.guests) {
        free(row->value.pointer);
    }
    table_free(&copies.guests);
    XXH3_freeState(copies.hash);
    memset(&copies, 0, sizeof copies);
}

size_t copies_lacking(size_t size) {
    return size - MIN_OF(size, MIN_OF(copies.own[0].size, copies.own[1].size));
}

int copies_reserve(unsigned which, size_t size) {
    copies.which = which;
    copies.buddy = copies.usual_buddy;
    copies.header = (struct part_header){
        .part = (uint64_t)tern_rank(), .parts = (uint64_t)tern_ranks(), .size = size};
    return slot_reserve(&copies.own[which], SLOT_OWN, copies.header.part, which, size);
}

void copies_write(struct checkpoint_name name) {
    copies.header.checkpoint = name;
    copies.header.load = image_write(slot_records(&copies.own[copies.which]), copies.header.size);
    XXH3_64bits_reset(copies.hash);
    copies.offset = 0;
    copies.error = 0;
    copies.seconds = 0;
    copies.active = true;
    copies.sealed = false;
    copies.rested_at = tern_time();
    controller_wake_in(PROGRAMS_TURN);
}

void copies_discard(unsigned which) {
    each_slot(which, slot_empty);
}

static struct guest *guest_from(int rank) {
    const struct key key = {{(uint64_t)rank}};
    struct guest *guest = table_get(&copies.guests, key).pointer;
    if (!guest)
        table_point(&copies.guests, key, guest = memory_zeroed(1, sizeof *guest));
    return guest;
}

/* Returns an errno. */
static int keep(int from, const struct note *note, const void *bytes, size_t size) {
    struct guest *guest = guest_from(from);
    struct slot *slot = &guest->slots[note->which];
    if (note->kind == NOTE_SLICE && !note->offset)
        guest->error = slot_reserve(slot, SLOT_BUDDY, (uint64_t)from, note->which, note->size);
    if (!guest->error)
        guest->error = note->kind == NOTE_SLICE ? slot_write(slot, note->offset, bytes, size)
                                                : slot_finish(slot, bytes);
    if (guest->error)
        slot_empty(slot);
    return guest->error;
}

void copies_receive(int from, const struct note *note, const void *bytes, size_t size) {
    const double start = tern_time();
    if (note->kind == NOTE_TAKEN) {
        copies.unanswered--;
        copies.error = copies.error ? copies.error : note->error;
        controller_wake_in(PROGRAMS_TURN);
    } else {
        note_send(from, (struct note){.kind = NOTE_TAKEN, .error = keep(from, note, bytes, size)},
                  nullptr, 0);
    }
    copies.seconds += tern_time() - start;
}

static void give(enum note_kind kind, const void *bytes, size_t size) {
    const struct note note = {
        .kind = kind, .which = copies.which, .offset = copies.offset, .size = copies.header.size};
    if (copies.buddy == tern_rank()) {
        copies.error = keep(copies.buddy, &note, bytes, size);
    } else if (copies.buddy != NO_BUDDY) {
        note_send(copies.buddy, note, bytes, size);
        copies.unanswered++;
    }
}

static void do_slice(void) {
    struct slot *own = &copies.own[copies.which];
    const size_t size = MIN_OF(copies.header.size - copies.offset, SLICE);
    XXH3_64bits_update(copies.hash, slot_records(own) + copies.offset, size);
    give(NOTE_SLICE, slot_records(own) + copies.offset, size);
    copies.offset += size;
    if (copies.error || copies.offset < copies.header.size)
        return;
    copies.header.records_checksum = XXH3_64bits_digest(copies.hash);
    part_seal(&copies.header);
    copies.error = slot_finish(own, &copies.header);
    if (!copies.error)
        give(NOTE_HEADER, &copies.header, sizeof copies.header);
    copies.sealed = true;
}

static bool can_go_on(void) {
    return !copies.sealed && !copies.error && copies.unanswered < MOST_UNANSWERED;
}

bool copies_are_waiting(void) {
    return copies.unanswered && !can_go_on();
}

struct copies_progress copies_advance(void) {
    if (!copies.active)
        return (struct copies_progress){};
    const double start = tern_time();
    for (long slices = 1 + (long)((start - copies.rested_at) / SECONDS_A_SLICE);
         slices && can_go_on(); slices--)
        do_slice();
    copies.rested_at = tern_time();
    copies.seconds += copies.rested_at - start;
    if (can_go_on())
        controller_wake_in(PROGRAMS_TURN);
    copies.active = copies.unanswered || can_go_on();
    return (struct copies_progress){!copies.active, copies.error, copies.seconds};
}

const struct part_header *copies_own(void) {
    return copies.own[copies.which].header;
}
