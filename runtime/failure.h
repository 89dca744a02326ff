/* Ending the job on an error: one message, and status 1 on every rank. */
#ifndef RUNTIME_FAILURE_H
#define RUNTIME_FAILURE_H

#include "runtime/base/text.h"

struct msg;

/* Adds which object and entry were running, if any. */
[[noreturn]] COLD PRINTF(1) void fail(const char *format, ...);

/* Adds " (in ENTRY of OBJECT, on rank R)", or as much of it as applies. */
void failure_add_place(struct text *text);

void failure_receive(const struct msg *m);

#endif
