/* The program's knobs: their declarations and flags, and their values for every step. */
#ifndef RUNTIME_TUNING_KNOBS_H
#define RUNTIME_TUNING_KNOBS_H

#include "runtime/base/text.h"
#include "runtime/options/tuning.h"
#include "runtime/tuning/schedule.h"

#include <tern/knob.h>

struct knob {
    const tern_knob_ *declared;
    int64_t start;
    bool fixed;
    struct schedule schedule;
};

/* Checks a declaration, and applies the flags to it. */
void knob_open(struct knob *knob, const tern_knob_ *declared, const struct tuning_options *options,
               struct text *problem);

/* Refuses a flag that names none of these knobs. */
void knobs_check_names(const struct knob *knobs, size_t count, const struct tuning_options *options,
                       struct text *problem);

json_t *knob_save(const struct knob *knob);

/* Goes on from what was saved, which may be nullptr or anything: steps before `unread` keep their
 * values, and the rest get the best one, or the fixed one. Returns whether what a search has found
 * still holds for this knob. */
bool knob_restore(struct knob *knob, const json_t *saved, uint64_t unread);

/* Its value once any trial is over. */
static inline int64_t knob_best(const struct knob *knob) {
    return schedule_value(&knob->schedule, UINT64_MAX);
}

#endif
