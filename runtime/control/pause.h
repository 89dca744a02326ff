/* The pause: every rank stops starting handlers and the transport drains, so that the job is a
 * still picture. Controllers act on it, or the run ends.
 *
 * A pause for a step comes in two stages. First objects that mark the step are held, while the
 * others go on; a rank is ready once all its objects are there, or it is idle, or has seen no mark
 * for a while. When all are, the root orders the stop. Nothing depends on every object reaching the
 * step. */
#ifndef RUNTIME_CONTROL_PAUSE_H
#define RUNTIME_CONTROL_PAUSE_H

#include "runtime/transport/message.h"

enum pause_reason { PAUSE_NONE, PAUSE_TO_ACT, PAUSE_TO_MASK, PAUSE_TO_EXIT, PAUSE_WHEN_QUIET };

/* Objects that mark this step or a later one wait for a pause. */
extern HIDDEN uint64_t pause_step;

/* An object has marked that step; `next` is its next entry, or nullptr. */
void pause_hold(uint64_t step, struct msg *next);

/* Whether a pause is being prepared, or objects wait for one. */
extern HIDDEN bool pause_nearing;

/* While it is: to be called often, with how long the rank has had nothing to run, or 0. */
void pause_prepare(uint64_t idle_ticks);

/* From the root. */
void pause_now(enum pause_reason reason, int status);

/* In a pause, when the ranks have been numbered afresh: forgets all wishes. */
void pause_regroup(void);

/* Lets handlers run, unless a pause is due already. */
void pause_resume(void);

/* Carries out the pause that is due. If it ends the run, sets the status and returns false. */
bool pause_run(int *status);

void pause_receive(const struct msg *m);
void pause_close(void);

#endif
