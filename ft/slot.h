/* Room for one copy of one part: a file in the host's store, which outlives the process. It stays
 * mapped from checkpoint to checkpoint, since fresh pages are several times as slow to fill. */
#ifndef FT_SLOT_H
#define FT_SLOT_H

#include "ft/part.h"

struct slot {
    struct part_header *header; /* the records follow it; NULL while the slot is empty */
    size_t mapped;
    int file;
    bool open;
};

/* Where files go, and what this generation's are called. Without a store they are private memory.
 */
void slots_open(const char *store, uint64_t generation);

/* Makes room for `size` bytes of records, and marks the copy unfinished. `role` is "own" or
 * "buddy". Returns an errno, and then the slot is empty: ENOMEM means the control group's limit. */
int slot_reserve(struct slot *slot, const char *role, uint64_t part, unsigned which, size_t size);

/* The header makes the copy count, so it goes in last. */
void slot_finish(struct slot *slot, const struct part_header *header);

/* Gives the memory back. */
void slot_empty(struct slot *slot);

/* Lets go of the file, which stays in the store. */
void slot_close(struct slot *slot);

/* Removes earlier generations' files, except those of the checkpoint with this id. */
void slots_remove_stale(uint64_t kept_id);

static inline char *slot_records(const struct slot *slot) {
    return (char *)(slot->header + 1);
}

#endif
