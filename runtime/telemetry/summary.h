/* Summaries: the root sends a probe down the tree, and each rank answers between two handlers. */
#ifndef RUNTIME_TELEMETRY_SUMMARY_H
#define RUNTIME_TELEMETRY_SUMMARY_H

#include "runtime/transport/message.h"

void summaries_open(void);

/* Starts a new window, after a pause. */
void summaries_restart(void);

/* When the root's next probe is due, in ticks; UINT64_MAX if none is. */
extern HIDDEN uint64_t summaries_due;
void summaries_tick(void);

void summaries_receive_probe(const struct msg *m);
void summaries_receive(const struct msg *m);

#endif
