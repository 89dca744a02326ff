#include "runtime/control/vitals.h"

#include "runtime/link/channel.h"
#include "runtime/telemetry/hooks.h"

#include <math.h>
#include <unistd.h>

static constexpr double MEMORY_SECONDS = 1;
static constexpr double SHORTEST_SECONDS = 0.05;

static struct {
    uint64_t at, ticks;
    double busy, seconds; /* fading */
} past;

void vitals_restart(void) {
    past = (typeof(past)){.at = clock_ticks(), .ticks = telemetry_all_entries().ticks};
}

struct vitals vitals_take(void) {
    const uint64_t now = clock_ticks(), ticks = telemetry_all_entries().ticks;
    const double seconds = clock_seconds(now - past.at), kept = exp(-seconds / MEMORY_SECONDS);
    past = (typeof(past)){now, ticks, past.busy * kept + clock_seconds(ticks - past.ticks),
                          past.seconds * kept + seconds};
    struct vitals vitals = {
        .reading = telemetry_reading(),
        .busy = past.seconds < SHORTEST_SECONDS ? NAN : fmin(1, past.busy / past.seconds),
        .step = telemetry_step(),
        .objects = telemetry_objects(),
        .process = world.process,
        .epoch = world.epoch,
        .pid = getpid(),
        .active = true};
    (void)gethostname(vitals.host, sizeof vitals.host - 1);
    return vitals;
}

static json_t *describe(const struct vitals *v) {
    json_t *rank = json_pack("{si si so sb sI so?}", "rank", v->process, "pid", v->pid, "host",
                             json_lossy(v->host), "active", v->active, "objects",
                             (json_int_t)(v->active ? v->objects : 0), "busy",
                             json_real(v->active ? v->busy : 0));
    const struct reading *r = &v->reading;
    if (v->active)
        json_object_update_new(rank,
                               json_pack("{so* so* so* so*}", "celsius", json_real(r->celsius),
                                         "hertz", json_real(r->hertz), "watts", json_real(r->watts),
                                         "simulated", r->simulated ? json_true() : nullptr));
    return rank;
}

json_t *vitals_describe(const struct vitals *each, int count) {
    json_t *ranks = json_array();
    uint64_t step = 0;
    int active = 0;
    double busy = 0;
    for (const struct vitals *v = each; v < each + count; v++) {
        json_array_append_new(ranks, describe(v));
        step = MAX_OF(step, v->step);
        active += v->active;
        busy += v->active ? v->busy : 0;
    }
    return json_pack("{sI si si so? so}", "step", (json_int_t)step, "size", count, "active", active,
                     "efficiency", json_real(busy / active), "ranks", ranks);
}
