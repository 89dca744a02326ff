/* Reads a folder of LBDatafiles, the load data of DARMA/vt and of --tern-lb-dump. */
#ifndef LB_RECORDING_H
#define LB_RECORDING_H

#include "lb/case.h"
#include "lb/error.h"

#define LB_MAX_RANKS (1 << 24)

typedef struct lb_recording lb_recording;

/* nullptr on failure. */
lb_recording *lb_recording_read(const char *directory, lb_error *error);
void lb_recording_free(lb_recording *recording);

/* The phases that some file has tasks for and every file accounts for, in rising order. There is
 * at least one. */
const int64_t *lb_recording_phases(const lb_recording *recording, size_t *count);

/* Edges with an end that is no task of the phase are left out, and counted in `loose_edges`. The
 * case can be freed whether or not this succeeds. */
bool lb_recording_case(const lb_recording *recording, int64_t phase, lb_case *c,
                       size_t *loose_edges, lb_error *error);

#endif
