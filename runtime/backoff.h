/* Waiting: spinning at first, then sleeping until a message or a deadline comes. */
#ifndef RUNTIME_BACKOFF_H
#define RUNTIME_BACKOFF_H

#include <stdint.h>

/* How long a wait has lasted. Start it zeroed. */
struct backoff {
    uint64_t since;
    unsigned yields;
};

/* Waits a little, at most until `deadline`, in ticks. `since` has been set. */
void backoff_rest(struct backoff *backoff, uint64_t deadline);

/* Sleeps for up to `ticks`, unless a message comes through shared memory. */
void backoff_sleep(uint64_t ticks);

#endif
