/* One payload for many objects, sent once to each rank with the keys of its targets there. */
#ifndef RUNTIME_MODEL_MULTICAST_H
#define RUNTIME_MODEL_MULTICAST_H

#include "runtime/transport/message.h"

void multicast_receive(const struct msg *m);

#endif
