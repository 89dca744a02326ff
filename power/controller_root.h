/* The root's part: it divides the cap, grants vacating, and announces what the chips do. */
#ifndef POWER_CONTROLLER_ROOT_H
#define POWER_CONTROLLER_ROOT_H

#include "power/controller_notes.h"

/* The letters are the chips' introductions. The plan's cap may change while it runs. */
void root_start(const struct power_plan *plan, const struct letter *letters, size_t count,
                const json_t *saved_model);
void root_stop(void);

/* Adds the present budget and the energy model. */
void root_save(json_t *saved);

/* Returns the seconds until it wants to be called again. */
double root_tick(void);

void root_hear_report(int from, const struct report *report);

#endif
