/* Output that reaches its file exactly once, across any rollback.
 *
 * A file is emptied when a job first names it. One object's records keep their order; those of
 * several objects are whole, and interleave as they come. While checkpoints are taken, records are
 * written with the next one, or at the end of the run. Rank 0 writes, and keeps each file open, so
 * its limit on open files applies. From: start, handler, task.
 */
#ifndef TERN_OUTPUT_H
#define TERN_OUTPUT_H

#include "base.h"

TERN_API_ __attribute__((format(printf, 2, 3))) void tern_output(const char *path,
                                                                 const char *format, ...);
TERN_API_ void tern_output_bytes(const char *path, const void *bytes, size_t size);

#endif
