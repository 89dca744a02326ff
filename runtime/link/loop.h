/* A poll loop whose users say afresh, each time round, what they wait for. */
#ifndef RUNTIME_LINK_LOOP_H
#define RUNTIME_LINK_LOOP_H

#include <poll.h>
#include <stddef.h>

struct loop {
    /* Seconds, less those in which this process was stopped, so that nobody seems to have been
     * silent after the whole job was suspended. */
    double now;
    double wait, last_woken;
    struct pollfd *polled;
    bool **flags;
    size_t count, room;
};

double real_seconds(void);

/* The next loop_wait sets `*ready`, which must last until then, unless it is nullptr. */
void loop_watch(struct loop *loop, int descriptor, short events, bool *ready);

/* Whether the time has come. If not, the next loop_wait ends by then. */
bool loop_due(struct loop *loop, double when);

/* The next loop_wait doesn't sleep. */
void loop_hurry(struct loop *loop);

void loop_wait(struct loop *loop);
void loop_free(struct loop *loop);

#endif
