/* A rank's two copies of its part. It writes its own in the pause. The checksum and the buddy's
 * copy follow in slices, between handlers. Checkpoints use two sets of slots in turn, so the last
 * complete one is never touched. */
#ifndef FT_COPIES_H
#define FT_COPIES_H

#include "ft/notes.h"
#include "ft/part.h"

/* Collective. Pairs each rank with one on the next host; on a single host a rank keeps both copies
 * itself. Returns, on the root, the number of hosts. */
int copies_open(bool with_buddies);
void copies_close(void);

/* Collective. For the part that has just been reserved: pairs each rank with one on another host
 * that stays in the job, if there is one. The root has a '1' in `staying` for each process on such
 * a host, and gets their number. */
int copies_bequeath(const char *staying);

/* The bytes of a part of this size that the smaller of this rank's slots has no pages for. */
size_t copies_lacking(size_t size);

/* In the pause. The first returns an errno, and may also run in a thread between checkpoints. */
int copies_reserve(unsigned which, size_t size);
void copies_write(struct checkpoint_name name);

/* Frees the slots of a checkpoint that has failed. */
void copies_discard(unsigned which);

struct copies_progress {
    bool finished;
    int error;
    double seconds; /* of this rank's time, once finished */
};

/* Does a little, and asks to be woken for more. It says `finished` once for each part. */
struct copies_progress copies_advance(void);

/* Whether nothing can be done until the buddy answers. */
bool copies_are_waiting(void);

void copies_receive(int from, const struct note *note, const void *bytes, size_t size);

/* The part that was last finished. */
const struct part_header *copies_own(void);

#endif
