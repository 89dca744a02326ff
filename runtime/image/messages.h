/* Restoring an image's messages, timers, tasks and open reductions. */
#ifndef RUNTIME_IMAGE_MESSAGES_H
#define RUNTIME_IMAGE_MESSAGES_H

#include "runtime/image/reader.h"

void restore_broadcast(struct reader *r);
void restore_request(struct reader *r);
void restore_when_quiet(struct reader *r);
void restore_message(struct reader *r);
void restore_tagged(struct reader *r);
void restore_insertion(struct reader *r);
void restore_outsider(struct reader *r);
void restore_timer(struct reader *r);
void restore_task(struct reader *r);
void restore_tally(struct reader *r);

#endif
