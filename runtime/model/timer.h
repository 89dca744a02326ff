/* Messages that wait on their sender's rank until their time has come. */
#ifndef RUNTIME_MODEL_TIMER_H
#define RUNTIME_MODEL_TIMER_H

#include "runtime/base/heap.h"
#include "runtime/transport/message.h"

static constexpr int TIMER_LONGEST_DAYS = 10000;

/* Messages, by the tick at which they are due. */
extern HIDDEN struct heap timers;

/* When the next one is due, in ticks; UINT64_MAX if there is none. */
extern HIDDEN uint64_t timers_due;

void timers_add(struct msg *m, double seconds);
void timers_fire(void);
void timers_close(void);

#endif
