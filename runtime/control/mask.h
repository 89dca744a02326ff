/* Masking processes: the ranks first take in those that come back, the balancer then empties those
 * that go, and they drop out. A masked process sleeps inside the pause that masked it, and comes
 * out of the one that unmasks it. */
#ifndef RUNTIME_CONTROL_MASK_H
#define RUNTIME_CONTROL_MASK_H

#include <jansson.h>

/* On the root. Returns a refusal, or JSON's null: then controller_answer follows. */
json_t *mask_request(const json_t *request, int least);

/* Asks for the pause, once no controller is busy. */
void mask_tick(void);

/* In that pause. Returns false, with the status, if the process wakes to find the run ending. */
bool mask_apply(int *status);

/* In the pause that ends a run: wakes the masked processes. */
void mask_lift(int status);

#endif
