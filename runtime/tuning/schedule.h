/* A knob's value for every step. Each rank holds the same copy. */
#ifndef RUNTIME_TUNING_SCHEDULE_H
#define RUNTIME_TUNING_SCHEDULE_H

#include <jansson.h>
#include <stdint.h>

/* A round makes at most three changes: to a better value, to one on trial, and back. */
enum { MOST_CHANGES = 256, CHANGES_IN_A_ROUND = 3 };

/* The first change is for step 0, and their steps rise. */
struct schedule {
    struct change {
        uint64_t step;
        int64_t value;
    } changes[MOST_CHANGES];
    size_t count;
};

static inline int64_t schedule_value(const struct schedule *schedule, uint64_t step) {
    const struct change *change = &schedule->changes[schedule->count - 1];
    while (change->step > step)
        change--;
    return change->value;
}

/* Sets the value for this step and all after it. A full schedule keeps its last value instead. */
void schedule_set(struct schedule *schedule, uint64_t step, int64_t value);

/* Whether it has room for a round, and for a fixed value after a restart. */
bool schedule_has_room(const struct schedule *schedule);

/* Makes room. Step 0, and the steps from this one on, keep their values. */
void schedule_forget_before(struct schedule *schedule, uint64_t step);

json_t *schedule_save(const struct schedule *schedule);

/* Moves values into the range. Returns false, and changes nothing, if `saved` is no schedule. */
bool schedule_restore(struct schedule *schedule, const json_t *saved, int64_t least, int64_t most);

#endif
