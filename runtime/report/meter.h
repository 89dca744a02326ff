/* A rank's side of the report: counts, and makes samples of them. */
#ifndef RUNTIME_REPORT_METER_H
#define RUNTIME_REPORT_METER_H

#include "runtime/report/sample.h"

#include <tern.h>

void meter_start(void);
void meter_stop(void);

/* The running code has sent so many messages like this one. */
void meter_sent(tern_ref to, size_t bytes, uint64_t sends);

/* The sends and bytes since the start. */
struct counts meter_all_sent(void);

/* Takes the power controller's latest reading into account. */
void meter_read_machine(void);

/* What has happened since the last call. It lasts until the next. */
const struct sample *meter_sample(void);

#endif
