/* Quiescence. The root sends waves down the tree, which a rank answers, with its counts of
 * messages, only when it has nothing to do and no timer. Two waves in a row with the same counts,
 * and as many received as sent, prove that nothing can ever run again. Time plays no part, so a
 * slow program is never taken for a finished one. */
#ifndef RUNTIME_CONTROL_QUIET_H
#define RUNTIME_CONTROL_QUIET_H

#include "runtime/transport/queue.h"

/* On the root: the callbacks that wait. */
extern HIDDEN struct queue quiet_callbacks;

/* Call when the rank has had nothing to do since `since`. Returns when to call again at the latest.
 */
uint64_t quiet_idle(uint64_t since);

/* Forgets earlier waves, since the start callback makes work without a message. */
void quiet_restart(void);

void quiet_receive(const struct msg *m);
void quiet_close(void);

#endif
