#include "ft/notes.h"

#include <math.h>
#include <string.h>

enum { CHILDREN = 4 };

/* Of the kinds from NOTE_WARMED to NOTE_STAGED. */
static struct merger {
    struct note worst;
    int count;
} mergers[NOTE_STAGED - NOTE_WARMED + 1];

void notes_restart(void) {
    memset(mergers, 0, sizeof mergers);
}

void note_report(struct note note) {
    note_send(tern_rank(), note, nullptr, 0);
}

bool note_merge(const struct note *note, struct note *all) {
    struct merger *merger = &mergers[note->kind - NOTE_WARMED];
    merger->worst = (struct note){
        .kind = note->kind,
        .error = merger->worst.error ? merger->worst.error : note->error,
        .blocked = fmax(merger->worst.blocked, note->blocked),
        .cost = fmax(merger->worst.cost, note->cost),
    };
    const int rank = tern_rank();
    const int children = MIN_OF(CHILDREN, tern_ranks() - 1 - CHILDREN * rank);
    if (merger->count++ < children)
        return false;
    *all = merger->worst;
    *merger = (struct merger){};
    if (rank)
        note_send((rank - 1) / CHILDREN, *all, nullptr, 0);
    return !rank;
}
