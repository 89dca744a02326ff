#include "runtime/transport/roster.h"

#include "runtime/base/hints.h"
#include "runtime/base/memory.h"

#include <string.h>

static struct roster *with_room(size_t runs) {
    return memory_zeroed(1, sizeof(struct roster) + runs * sizeof(struct roster_run));
}

/* The process after a run's last. */
static int end_of(const struct roster *roster, int run) {
    const int end = run + 1 < roster->run_count ? roster->runs[run + 1].rank : roster->ranks;
    return roster->runs[run].process + end - roster->runs[run].rank;
}

/* Adds the processes from `first` up to `end`. They may overlap the last run, and none before it.
 */
static void extend(struct roster *roster, int first, int end) {
    const int reached = roster->run_count ? end_of(roster, roster->run_count - 1) : -1;
    if (first > reached)
        roster->runs[roster->run_count++] = (struct roster_run){first, roster->ranks};
    roster->ranks += MAX_OF(0, end - MAX_OF(first, reached));
}

struct roster *roster_of_all(int processes) {
    struct roster *roster = with_room(1);
    extend(roster, 0, processes);
    return roster;
}

struct roster *roster_of_mask(const char *mask) {
    struct roster *roster = with_room(strlen(mask) / 2 + 1);
    for (int process = 0; mask[process]; process++)
        if (mask[process] == '1')
            extend(roster, process, process + 1);
    return roster;
}

struct roster *roster_of_either(const struct roster *a, const struct roster *b) {
    struct roster *roster = with_room((size_t)a->run_count + (size_t)b->run_count);
    for (int i = 0, j = 0; i < a->run_count || j < b->run_count;) {
        const bool from_a =
            j == b->run_count || (i < a->run_count && a->runs[i].process < b->runs[j].process);
        const struct roster *source = from_a ? a : b;
        const int run = from_a ? i++ : j++;
        extend(roster, source->runs[run].process, end_of(source, run));
    }
    return roster;
}

struct roster *roster_copy(const struct roster *roster) {
    return memcpy(memory_get(roster_size(roster)), roster, roster_size(roster));
}

size_t roster_size(const struct roster *roster) {
    return sizeof *roster + (size_t)roster->run_count * sizeof *roster->runs;
}

bool roster_equal(const struct roster *a, const struct roster *b) {
    return a->run_count == b->run_count && !memcmp(a, b, roster_size(a));
}

/* The last run that begins after neither the process nor the rank; -1 if there is none. */
static int run_at(const struct roster *roster, int process, int rank) {
    int low = 0;
    for (int high = roster->run_count; low < high;) {
        const int middle = (low + high) / 2;
        if (roster->runs[middle].process <= process && roster->runs[middle].rank <= rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

int roster_process(const struct roster *roster, int rank) {
    const struct roster_run *run = &roster->runs[run_at(roster, INT32_MAX, rank)];
    return run->process + rank - run->rank;
}

int roster_rank(const struct roster *roster, int process) {
    const int run = run_at(roster, process, INT32_MAX);
    if (run < 0 || process >= end_of(roster, run))
        return -1;
    return roster->runs[run].rank + process - roster->runs[run].process;
}
