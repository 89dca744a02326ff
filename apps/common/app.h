/* What the example programs share: arguments, memory, checksums, progress and the closing lines. */
#ifndef APP_H
#define APP_H

#include "memory.h"
#include "options.h"
#include "result.h"

#include <tern.h>

/* Shows "UNIT DONE of TOTAL" if the user is at a terminal, ten times a second at most, and erases
 * it once done reaches total. Call it from one object; it waits for nothing. */
void app_progress(const char *unit, int64_t done, int64_t total);

/* Prints the closing lines and ends the job, with status 1 unless verified. Call it once. */
void app_finish(bool verified, uint64_t checksum, double seconds);

#endif
