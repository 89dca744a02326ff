/* This rank's side of a round: its clock, its energy and its readings of knobs. */
#ifndef RUNTIME_TUNING_STOPWATCH_H
#define RUNTIME_TUNING_STOPWATCH_H

#include "runtime/tuning/tuner.h"

/* Begins a round, in a pause that began at this tern_time. */
void stopwatch_begin(struct course course, double pause_began, bool with_energy);

/* An object at this step reads a knob. Returns what this rank has seen of the round. */
const struct laps *stopwatch_note(uint64_t step);

/* Collective, in a pause. The round may go on afterwards. */
struct observation stopwatch_read(void);

#endif
