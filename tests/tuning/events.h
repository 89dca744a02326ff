/* Includes supervised.h. */
#ifndef TESTS_TUNING_EVENTS_H
#define TESTS_TUNING_EVENTS_H

#include "supervised.h"

/* Checks the job's events up to the end of a search of `gear` that gains. Returns the value. */
json_int_t await_settled(const struct job *job);

#endif
