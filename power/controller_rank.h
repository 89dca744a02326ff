/* A rank's own part: it keeps to its pace, learns its entries' sensitivity, and tells telemetry. */
#ifndef POWER_CONTROLLER_RANK_H
#define POWER_CONTROLLER_RANK_H

#include "power/controller_notes.h"

void rank_start(const struct power_plan *plan, bool measures_energy);
void rank_stop(void);

/* Ends a window of measurement. */
struct usage rank_take_usage(void);
void rank_obey(const struct order *order);

/* Rests for what the pace demands, but no longer than `most`. Returns whether more is owed. */
bool rank_rest(double most);

#endif
