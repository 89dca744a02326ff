/* Carrying out the faults. */
#ifndef TESTS_CAMPAIGN_STRIKES_H
#define TESTS_CAMPAIGN_STRIKES_H

#include "plan.h"
#include "supervised.h"

/* Waits for the job to be running, harms it, and waits for it to run again. Returns whether the
 * fault landed where it should and the job then had to recover; not if the job ended first. */
bool strike(struct job *job, enum fault fault, uint64_t *random);

#endif
