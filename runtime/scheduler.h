/* The loop that polls the transport, runs handlers, and sleeps when there are none to run. */
#ifndef RUNTIME_SCHEDULER_H
#define RUNTIME_SCHEDULER_H

#include "runtime/backoff.h"

/* Returns when a pause is due. */
void scheduler_run(void);

/* Handles what has come. Returns whether that was more than the runtime's own housekeeping. */
bool scheduler_poll(void);

/* One round of any wait: polls, and if nothing has come spins or sleeps a little. */
void scheduler_wait(struct backoff *backoff);

/* Waits until nothing queues here for a rank, which bounds the memory in flight. That is safe only
 * in a pause, when every rank polls. */
void scheduler_await_room(int rank);

/* Waits until all is sent. Call it before polling stops: the others may be waiting for that. */
void scheduler_await_sent(void);

void scheduler_close(void);

#endif
