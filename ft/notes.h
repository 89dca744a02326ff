/* What the ranks tell each other while a checkpoint is finished in the background. */
#ifndef FT_NOTES_H
#define FT_NOTES_H

#include "runtime/controller.h"

extern const struct controller ft_controller;

enum note_kind {
    NOTE_SLICE,  /* to the buddy, with records */
    NOTE_HEADER, /* to the buddy, after the last slice */
    NOTE_TAKEN,  /* from the buddy, for each of those */
    NOTE_WARMED, /* up the tree: the slot for a handover has its pages, or can't get them */
    NOTE_COPIED, /* up the tree: both copies are complete, or can't be */
    NOTE_STAGED, /* up the tree: the part is on disk, or can't be */
    NOTE_TERMINATED
};

struct note {
    enum note_kind kind;
    int error;
    unsigned which;        /* of the two slots */
    uint64_t offset, size; /* of a slice, and of all the records */
    double blocked, cost;  /* seconds: in the pause, and in all */
};

static inline void note_send(int rank, struct note note, const void *bytes, size_t size) {
    controller_send(&ft_controller, rank, &note, sizeof note, bytes, size);
}

/* Each rank reports each kind that goes up the tree once a checkpoint at most, and merges those
 * that it receives. That returns true on the root once it has all, with the worst of each field. */
void notes_restart(void);
void note_report(struct note note);
bool note_merge(const struct note *note, struct note *all);

#endif
