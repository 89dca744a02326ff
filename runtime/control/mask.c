#include "runtime/control/mask.h"

#include "runtime/control/controllers.h"
#include "runtime/control/pause.h"
#include "runtime/control/regroup.h"
#include "runtime/link/server.h"
#include "runtime/model/archive.h"

/* What all who take part in a change know of it. */
struct errand {
    double began;
    int from;   /* ranks */
    int status; /* of the run, if it is ending */
    bool ending;
    char roster[];
};

static char *wanted; /* on the root */

static size_t errand_size(void) {
    return sizeof(struct errand) + (size_t)world.processes + 1;
}

static int count_ranks(const char *roster) {
    int ranks = 0;
    for (; *roster; roster++)
        ranks += *roster == '1';
    return ranks;
}

static bool is_present(const char *roster) {
    char *present = world_roster();
    const bool same = !strcmp(roster, present);
    free(present);
    return same;
}

static json_t *success(void) {
    return server_done("%d of %d ranks are active", world.ranks, world.processes);
}

json_t *mask_request(const json_t *request, int least) {
    const char *roster = field_text(request, "mask");
    least = (int)MAX_OF(least, field_whole(request, "least"));
    if (roster[strspn(roster, "01")])
        return server_refusal("a mask has only the digits 1, for an active rank, and 0");
    if (strlen(roster) != (size_t)world.processes)
        return server_refusal("the mask has %zu digits, and the job %d ranks", strlen(roster), world.processes);
    if (!count_ranks(roster))
        return server_refusal("the mask leaves no rank active");
    if (count_ranks(roster) < least)
        return server_refusal("the mask leaves %d active, and the job needs at least %d ranks", count_ranks(roster), least);
    if (is_present(roster))
        return success();
    free(wanted);
    wanted = formatted("%s", roster);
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

void mask_close(void) {
    free(wanted);
    wanted = NULL;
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
static bool has_room(const char *roster) {
    if (world.seats == world.processes)
        return true;
    int here = 0;
    for (int seat = 0; seat < world.seats; seat++)
        here += roster[world.seated[seat]] == '1';
    const double growth = (double)bytes_of_all_objects() * ((double)here / count_ranks(roster) - (double)world.mate_count / world.ranks);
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
    char *both = world_roster();
    for (int process = 0; process < world.processes; process++)
        both[process] = MAX_OF(both[process], errand->roster[process]);
    if (!is_present(both))
        regroup(both, errand, errand_size());
    free(both);
}

/* Takes the errand over. */
static bool carry_out(struct errand *errand, int *status) {
    controllers_stop();
    take_in(errand);
    uint64_t bytes;
    for (;;) {
        bytes = errand->ending ? 0 : fit(errand->roster[world.process] == '0');
        if (!is_present(errand->roster))
            regroup(errand->roster, errand, errand_size());
        if (world.rank >= 0)
            break;
        free(errand);
        errand = regroup_await();
    }
    controllers_start();
    const bool goes_on = !errand->ending;
    if (goes_on && world.rank == ROOT) {
        controller_announce("mask", errand->began, MAX_OF(0, tern_time() - errand->began), "it was asked for",
                            json_pack("{si si sI}", "from", errand->from, "to", world.ranks, "bytes", (json_int_t)bytes));
        controller_answer(success());
    }
    *status = errand->status;
    free(errand);
    return goes_on;
}

static struct errand *new_errand(void) {
    struct errand *errand = memory_zeroed(1, errand_size());
    errand->began = pause_began();
    errand->from = world.ranks;
    return errand;
}

bool mask_apply(int *status) {
    struct errand *errand = new_errand();
    if (wanted)
        memcpy(errand->roster, wanted, (size_t)world.processes);
    mask_close();
    errand->ending = pause_exit_wanted();
    collective_share(errand, errand_size());
    if (!errand->ending && has_room(errand->roster))
        return carry_out(errand, status);
    if (!errand->ending && world.rank == ROOT)
        controller_answer(server_refusal("a host has too little free memory for the objects that the mask would move there"));
    free(errand);
    return true;
}

void mask_lift(int status) {
    mask_close();
    if (world.ranks == world.processes)
        return;
    struct errand *errand = new_errand();
    errand->ending = true;
    errand->status = status;
    memset(errand->roster, '1', (size_t)world.processes);
    (void)carry_out(errand, &status);
}
