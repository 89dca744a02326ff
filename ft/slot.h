/* Room for one copy of one part: a file in the host's store, which outlives the process.
 *
 * A rank's own copy stays mapped from checkpoint to checkpoint, since the program waits while it is
 * filled. A buddy's is written without a mapping: the kernel takes long to undo mappings when a
 * rank is killed, and the recovery waits for that. */
#ifndef FT_SLOT_H
#define FT_SLOT_H

#include "ft/part.h"

struct slot {
    struct part_header *header; /* if it is mapped; the records follow */
    size_t size;
    int file;
    bool open;
};

enum slot_role { SLOT_OWN, SLOT_BUDDY };

/* Where files go, and what those of this generation, after so many masks, are called. Without a
 * store they are private memory.
 */
void slots_open(const char *store, uint64_t generation, uint64_t masks);

/* These three return an errno. After one, empty the slot. */

/* Makes room for `size` bytes of records, and marks the copy unfinished. ENOMEM means the control
 * group's limit. */
int slot_reserve(struct slot *slot, enum slot_role role, uint64_t part, unsigned which,
                 size_t size);

int slot_write(const struct slot *slot, size_t offset, const void *records, size_t size);

/* The header makes the copy count, so it goes in last. */
int slot_finish(const struct slot *slot, const struct part_header *header);

/* Gives the memory back. */
void slot_empty(struct slot *slot);

/* Lets go of the file, which stays in the store. */
void slot_close(struct slot *slot);

/* Removes the files of earlier generations and masks, except those of the checkpoint with this id.
 */
void slots_remove_stale(uint64_t kept_id);

static inline char *slot_records(const struct slot *slot) {
    return (char *)(slot->header + 1);
}

#endif
