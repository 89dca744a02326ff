#include "runtime/telemetry/machine.h"

#include "runtime/registry.h"
#include "runtime/telemetry/capacity.h"
#include "runtime/telemetry/hooks.h"

#include <math.h>

static struct reading latest = {NAN, NAN, NAN, NAN, false, NAN, NAN};

struct reading telemetry_reading(void) {
    return latest;
}

void telemetry_set_reading(struct reading reading) {
    latest = reading;
}

double telemetry_rest(double seconds, bool spinning) {
    batch_flush();
    const uint64_t began = clock_ticks();
    if (spinning) {
        while (clock_seconds(clock_ticks() - began) < seconds)
            cpu_relax();
    } else {
        const time_t whole = (time_t)seconds;
        nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, nullptr);
    }
    const uint64_t own = telemetry_lap();
    telemetry.rested += own;
    if (!spinning)
        capacity_count_rest(own);
    return clock_seconds(rt.now - began);
}

bool telemetry_is_crowded(void) {
    return host.crowded;
}

struct time_spent telemetry_time_spent(void) {
    const struct entry_totals handlers = telemetry_all_entries();
    return (struct time_spent){.all = clock_seconds(clock_ticks()),
                               .handlers = clock_seconds(handlers.ticks),
                               .paused = clock_seconds(telemetry.paused),
                               .asleep = clock_seconds(telemetry.slept),
                               .calls = handlers.calls,
                               .arrivals = telemetry.arrivals,
                               .objects = telemetry_objects()};
}

size_t telemetry_entry_count(void) {
    return registry.entry_count;
}

struct entry_time telemetry_entry_time(size_t entry) {
    return (struct entry_time){entry == NO_ENTRY ? "" : registry.entries[entry]->name,
                               clock_seconds(telemetry.entries[entry].ticks),
                               telemetry.entries[entry].calls};
}
