/* Blocking calls that every rank makes in the same order, in a pause. They wait as the scheduler
 * does, and system messages go on being handled meanwhile. */
#ifndef RUNTIME_CONTROL_COLLECTIVE_H
#define RUNTIME_CONTROL_COLLECTIVE_H

#include <stddef.h>

struct msg;

/* Merges every rank's bytes, in a fixed order, and gives all ranks the result. */
void collective_combine(void *bytes, size_t size,
                        void (*merge)(void *into, const void *from, size_t size));

/* Returns once every rank has called it. */
void collective_meet(void);

/* Merges for arrays of uint64_t. */
void collective_add(void *into, const void *from, size_t size);
void collective_max(void *into, const void *from, size_t size);

/* Gives all ranks the root's bytes. */
void collective_share(void *bytes, size_t size);

/* Not collective: handles what comes until `is_done` says so. */
void collective_await(bool (*is_done)(void));

/* Returns when every message that was sent has been received. */
void collective_drain(void);

struct letter {
    const void *bytes; /* aligned to 16 */
    size_t size;
    int from;
};

/* Any rank writes any number of letters, and then all exchange. They come sorted by sender, then as
 * written, and last until the next exchange or the end of the pause. */
void collective_write(int to, const void *bytes, size_t size);
const struct letter *collective_exchange(size_t *count);

/* For the runtime. */
void collective_receive(const struct msg *m);
void collective_forget_letters(void);
void collective_close(void);

#endif
