#include "runtime/control/mask.h"

#include "runtime/control/controllers.h"
#include "runtime/control/pause.h"
#include "runtime/control/regroup.h"
#include "runtime/link/server.h"
#include "runtime/model/archive.h"

/* What all who take part in a change know of it. The roster that it leads to follows. */
struct errand {
    double began;
    size_t size; /* with the roster */
    int from;    /* ranks */
    int status;  /* of the run, if it is ending */
    bool ending;
};

static struct roster *wanted; /* on the root */

static const struct roster *goal_of(const struct errand *errand) {
    return (const struct roster *)(errand + 1);
}

static bool is_present(const struct roster *roster) {
    return roster_equal(roster, world.roster);
}

static json_t *success(void) {
    return server_done("%d of %d ranks are active", world.ranks, world.processes);
}

/* nullptr if the job has to change for it. */
static json_t *answer_at_once(const struct roster *roster, int least) {
    if (!roster->ranks)
        return server_refusal("the mask leaves no rank active");
    if (roster->ranks < least)
        return server_refusal("the mask leaves %d active, and the job needs at least %d ranks",
                              roster->ranks, least);
    return is_present(roster) ? success() : nullptr;
}

json_t *mask_request(const json_t *request, int least) {
    const char *mask = field_text(request, "mask");
    if (mask[strspn(mask, "01")])
        return server_refusal("a mask has only the digits 1, for an active rank, and 0");
    if (strlen(mask) != (size_t)world.processes)
        return server_refusal("the mask has %zu digits, and the job %d ranks", strlen(mask),
                              world.processes);
    struct roster *roster = roster_of_mask(mask);
    json_t *answer = answer_at_once(roster, (int)MAX_OF(least, field_whole(request, "least")));
    if (answer) {
        free(roster);
        return answer;
    }
    free(wanted);
    wanted = roster;
    controller_wake_in(0);
    return json_null();
}

bool controller_mask_waits(void) {
    return wanted;
}

void mask_tick(void) {
    if (!wanted)
        return;
    controller_wake_in(1e-4);
    for (const struct controller *const *each = controllers; *each; each++)
        if ((*each)->is_busy && (*each)->is_busy())
            return;
    pause_now(PAUSE_TO_MASK, 0);
}

static void mask_close(void) {
    free(wanted);
    wanted = nullptr;
}

static uint64_t bytes_of_all_objects(void) {
    uint64_t bytes = 0;
    TABLE_EACH (row, &directory.live) {
        const struct collection *collection = row->value.pointer;
        for (size_t i = 0; i < collection->members.count; i++)
            if (!(collection->members.at[i]->flags & OBJECT_UNBORN))
                bytes += archive_measure(collection->members.at[i]).size;
    }
    collective_combine(&bytes, sizeof bytes, collective_add);
    return bytes;
}

/* Collective. Whether each host can hold what its greater share of the ranks would bring it. */
static bool has_room(const struct roster *roster) {
    if (world.seats == world.processes)
        return true;
    int here = 0;
    for (int seat = 0; seat < world.seats; seat++)
        here += roster_rank(roster, world.seated[seat]) >= 0;
    const double growth = (double)bytes_of_all_objects() *
                          ((double)here / roster->ranks - (double)world.mate_count / world.ranks);
    uint64_t lacking = 0;
    for (const struct controller *const *each = controllers; *each; each++)
        lacking += growth > 0 && (*each)->has_room && !(*each)->has_room((uint64_t)growth);
    collective_combine(&lacking, sizeof lacking, collective_add);
    return !lacking;
}

static uint64_t fit(bool leaving) {
    uint64_t bytes = 0;
    for (const struct controller *const *each = controllers; *each; each++)
        bytes += (*each)->fit ? (*each)->fit(leaving) : 0;
    if (leaving && telemetry_objects())
        fail("the strategy left objects on a rank of capacity 0");
    return bytes;
}

static void take_in(const struct errand *errand) {
    struct roster *both = roster_of_either(world.roster, goal_of(errand));
    if (!is_present(both))
        regroup(both, errand, errand->size);
    free(both);
}

/* Takes the errand over. */
static bool carry_out(struct errand *errand, int *status) {
    controllers_stop();
    take_in(errand);
    uint64_t bytes;
    for (;;) {
        bytes = errand->ending ? 0 : fit(roster_rank(goal_of(errand), world.process) < 0);
        if (!is_present(goal_of(errand)))
            regroup(goal_of(errand), errand, errand->size);
        if (world.rank >= 0)
            break;
        free(errand);
        errand = regroup_await();
    }
    controllers_start();
    const bool goes_on = !errand->ending;
    if (goes_on && world.rank == ROOT) {
        controller_announce("mask", errand->began, MAX_OF(0, tern_time() - errand->began),
                            "it was asked for",
                            json_pack("{si si sI}", "from", errand->from, "to", world.ranks,
                                      "bytes", (json_int_t)bytes));
        controller_answer(success());
    }
    *status = errand->status;
    free(errand);
    return goes_on;
}

/* Without a roster it has only room for one, of this size. */
static struct errand *new_errand(const struct roster *roster, size_t size) {
    struct errand *errand = memory_zeroed(1, sizeof *errand + size);
    errand->began = pause_began();
    errand->size = sizeof *errand + size;
    errand->from = world.ranks;
    if (roster)
        memcpy(errand + 1, roster, size);
    return errand;
}

bool mask_apply(int *status) {
    size_t size = wanted ? roster_size(wanted) : 0;
    collective_share(&size, sizeof size);
    struct errand *errand = new_errand(wanted, size);
    mask_close();
    errand->ending = pause_exit_wanted();
    collective_share(errand, errand->size);
    if (!errand->ending && has_room(goal_of(errand)))
        return carry_out(errand, status);
    if (!errand->ending && world.rank == ROOT)
        controller_answer(server_refusal(
            "a host has too little free memory for the objects that the mask would move there"));
    free(errand);
    return true;
}

void mask_lift(int status) {
    mask_close();
    if (world.ranks == world.processes)
        return;
    struct roster *all = roster_of_all(world.processes);
    struct errand *errand = new_errand(all, roster_size(all));
    free(all);
    errand->ending = true;
    errand->status = status;
    (void)carry_out(errand, &status);
}
