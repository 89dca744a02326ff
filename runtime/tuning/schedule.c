#include "runtime/tuning/schedule.h"

#include "runtime/base/hints.h"

#include <string.h>

void schedule_set(struct schedule *schedule, uint64_t step, int64_t value) {
    while (schedule->count && schedule->changes[schedule->count - 1].step >= step)
        schedule->count--;
    if (!schedule->count ||
        (schedule->count < MOST_CHANGES && schedule->changes[schedule->count - 1].value != value))
        schedule->changes[schedule->count++] = (struct change){step, value};
}

bool schedule_has_room(const struct schedule *schedule) {
    return schedule->count + CHANGES_IN_A_ROUND < MOST_CHANGES;
}

void schedule_forget_before(struct schedule *schedule, uint64_t step) {
    size_t kept = 1;
    while (kept + 1 < schedule->count && schedule->changes[kept + 1].step <= step)
        kept++;
    memmove(&schedule->changes[1], &schedule->changes[kept],
            (schedule->count - kept) * sizeof *schedule->changes);
    schedule->count -= kept - 1;
}

json_t *schedule_save(const struct schedule *schedule) {
    json_t *saved = json_array();
    for (size_t i = 0; i < schedule->count; i++)
        json_array_append_new(saved, json_pack("[II]", (json_int_t)schedule->changes[i].step,
                                               (json_int_t)schedule->changes[i].value));
    return saved;
}

bool schedule_restore(struct schedule *schedule, const json_t *saved, int64_t least, int64_t most) {
    struct schedule read = {.count = json_array_size(saved)};
    if (!read.count || read.count > MOST_CHANGES)
        return false;
    json_int_t before = -1;
    for (size_t i = 0; i < read.count; i++) {
        json_int_t step;
        json_int_t value;
        if (json_unpack(json_array_get(saved, i), "[II]", &step, &value) || step <= before ||
            (i == 0 && step != 0))
            return false;
        read.changes[i] = (struct change){(uint64_t)step, MAX_OF(least, MIN_OF(value, most))};
        before = step;
    }
    *schedule = read;
    return true;
}
