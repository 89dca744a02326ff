/* A simulated chip: a heat capacity behind a thermal resistance. docs/power.md describes its file.
 */
#ifndef POWER_SIMULATION_H
#define POWER_SIMULATION_H

#include "power/ladder.h"
#include "runtime/controller.h"

struct simulation {
    struct ladder ladder;
    double silicon; /* multiplies the ladder's powers */
    double ambient, degrees_a_watt, time_constant;
    double sensitivity;
    json_t *entries; /* sensitivities by name, or nullptr */
    double celsius;
};

/* One process's chip of the machine in a file, or with an empty path, of the built-in one. It
 * starts as warm as it is when idle. */
bool simulation_load(struct simulation *simulation, const char *path, int process,
                     struct problem *problem);
void simulation_free(struct simulation *simulation);

/* Lets time pass, and returns the joules. */
double simulation_run(struct simulation *simulation, struct setting setting, double activity,
                      double seconds);

#endif
