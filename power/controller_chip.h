/* The part of a chip's first rank: the chip's one reader of sensors and one writer of controls. */
#ifndef POWER_CONTROLLER_CHIP_H
#define POWER_CONTROLLER_CHIP_H

#include "power/controller_notes.h"

/* Collective. Finds out which ranks share a chip, and writes each chip's introduction to the root.
 * Returns whether this rank leads one. Only then do the other calls apply. */
bool chip_start(const struct power_plan *plan, const cpu_set_t *own_cpus);
void chip_stop(void);

/* Takes a sample if one is due. Returns the seconds until the next. */
double chip_tick(void);

void chip_hear_usage(int from, const struct usage *usage);
void chip_hear_directive(const struct numbered_directive *directive);

#endif
