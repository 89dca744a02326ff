/* On the root: --tern-energy. It recalls or measures the program's model, and picks a frequency. */
#ifndef POWER_CONTROLLER_ENERGY_H
#define POWER_CONTROLLER_ENERGY_H

#include "power/controller_notes.h"
#include "power/profile.h"

struct chooser {
    const struct power_plan *plan;
    struct ladder ladder;
    double hertz; /* for all chips; infinite for no limit */
    bool profiling, has_model;
    struct profile profile;
    struct energy_model model;
};

/* `saved` is the model that an earlier start had, or nullptr. */
void chooser_start(struct chooser *chooser, const struct power_plan *plan,
                   const struct ladder *ladder, const json_t *saved);

/* While profiling: what the job did at the present frequency. */
void chooser_observe(struct chooser *chooser, struct operating_point point);

#endif
