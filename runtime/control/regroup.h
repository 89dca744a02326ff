/* Changing which processes are the ranks, in a pause. Objects stay where they are. All else that
 * depends on the ranks' numbers goes through an image: messages, timers, tasks, open reductions and
 * what the root knows. A masked process keeps nothing, and is sent nothing. */
#ifndef RUNTIME_CONTROL_REGROUP_H
#define RUNTIME_CONTROL_REGROUP_H

#include "runtime/transport/message.h"
#include "runtime/transport/roster.h"

/* Collective over the present ranks, of which at least one stays. Those that leave have no objects.
 * Processes that join get `briefing`, which is the same on all ranks. */
void regroup(const struct roster *roster, const void *briefing, size_t size);

/* In a masked process: sleeps until it is a rank again. Returns the briefing, from malloc. */
void *regroup_await(void);

void regroup_receive_invitation(const struct msg *m);

/* A control message from another epoch. */
void regroup_receive_untimely(const struct msg *m);

#endif
