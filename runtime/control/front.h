/* The socket of a job that tern run doesn't supervise. A thread of the first process serves it, so
 * that no client can hold the job up, and no handler a status. */
#ifndef RUNTIME_CONTROL_FRONT_H
#define RUNTIME_CONTROL_FRONT_H

#include "runtime/base/text.h"

#include <jansson.h>

bool front_open(const char *job, struct text *problem);

/* Takes over an answer, an event or vitals. */
void front_tell(json_t *message);

/* For the event that closing sends. Both do nothing unless it is open. */
void front_note_status(int status);
void front_close(void);

#endif
