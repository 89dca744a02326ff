/* Models of time and power that earlier runs have left under a tag, in the user's state folder. A
 * simulated machine's are kept apart. */
#ifndef POWER_TAG_H
#define POWER_TAG_H

#include "power/energy.h"

/* Returns false with an empty problem if there just is none. */
bool tag_recall(const char *tag, bool simulated, struct energy_model *model,
                struct problem *problem);
bool tag_remember(const char *tag, bool simulated, const struct energy_model *model,
                  struct problem *problem);

#endif
