/* The job's dealings with the outside, which the first process keeps even while it is masked. It
 * hands requests to the root one at a time, and passes answers, events and vitals on: to the agent
 * of tern run, or else to its own socket. A job without a name has no desk. */
#ifndef RUNTIME_CONTROL_DESK_H
#define RUNTIME_CONTROL_DESK_H

#include "runtime/transport/message.h"

void desk_receive(const struct msg *m);

#endif
