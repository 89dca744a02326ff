#include "runtime/report/meter.h"

#include "runtime/controller.h"
#include "runtime/model/location.h"
#include "runtime/registry.h"
#include "runtime/report/age.h"
#include "runtime/report/region.h"
#include "runtime/telemetry/hooks.h"

#include <math.h>
#include <unistd.h>

/* Looking for the heaviest object may take a thousandth of the time. */
static constexpr double SECONDS_AN_OBJECT = 2e-5;

struct lost_ticks {
    uint64_t runtime, starved, rested;
};

/* Over time. */
struct mean {
    double sum, seconds;
};

static struct {
    struct sample *sample;
    size_t room; /* for rows */
    double sampled_at, search_due;
    struct lost_ticks lost;    /* at the last sample */
    struct entry_totals *then; /* likewise */
    struct counts *sent;       /* by entry, since then */
    struct counts all_sent;
    struct table rows; /* of traffic, by rank, plus one */
    VECTOR(struct row) traffic;
    struct {
        double at;
        struct reading last;
        double celsius, used;
        struct mean hertz, watts;
    } machine;
    char host[SAMPLE_NAME];
} meter;

static struct lost_ticks lost_so_far(void) {
    return (struct lost_ticks){telemetry.paused + telemetry.managed, telemetry.starved,
                               telemetry.rested};
}

static void restart_machine(void) {
    meter.machine.celsius = meter.machine.used = NAN;
    meter.machine.hertz = meter.machine.watts = (struct mean){};
}

void meter_start(void) {
    const size_t size = registry.entry_count * sizeof *meter.then;
    meter.then = memcpy(memory_get(size), telemetry.entries, size);
    meter.sent = memory_zeroed(registry.entry_count, sizeof *meter.sent);
    meter.sample = memory_get(sample_size(0));
    meter.sampled_at = meter.machine.at = age_now();
    meter.lost = lost_so_far();
    meter.machine.last = telemetry_reading();
    restart_machine();
    (void)gethostname(meter.host, sizeof meter.host - 1);
    telemetry.metering = true;
}

void meter_stop(void) {
    telemetry.metering = false;
    free(meter.sample);
    free(meter.then);
    free(meter.sent);
    table_free(&meter.rows);
    vector_free(&meter.traffic);
    memset(&meter, 0, sizeof meter);
}

static void count(struct counts *counts, size_t bytes, uint64_t sends) {
    counts->sends += sends;
    counts->bytes += sends * bytes;
}

static struct counts *traffic_to(int rank) {
    const struct key key = {{(uint64_t)rank}};
    if (!table_get(&meter.rows, key).number) {
        vector_add(&meter.traffic, (struct row){.kind = ROW_TRAFFIC, .number = rank});
        table_set(&meter.rows, key, (union value){meter.traffic.count});
    }
    return &meter.traffic.at[table_get(&meter.rows, key).number - 1].counts;
}

void meter_sent(tern_ref to, size_t bytes, uint64_t sends) {
    count(&meter.all_sent, bytes, sends);
    if (context != IN_START)
        count(&meter.sent[rt.entry->id], bytes, sends);
    const struct collection *collection =
        to.collection_ & ADDRESS_ALL ? nullptr : collection_find(to.collection_);
    if (collection) {
        const struct key key = address_key(to);
        count(traffic_to(location_rank(collection, key, location_slot(collection, key))), bytes,
              sends);
    }
}

struct counts meter_all_sent(void) {
    return meter.all_sent;
}

static void add_to_mean(struct mean *mean, double value, double seconds) {
    if (!isnan(value))
        *mean = (struct mean){mean->sum + value * seconds, mean->seconds + seconds};
}

static double mean_of(struct mean mean) {
    return mean.seconds > 0 ? mean.sum / mean.seconds : NAN;
}

void meter_read_machine(void) {
    const struct reading reading = telemetry_reading();
    const struct reading *last = &meter.machine.last;
    const double now = age_now();
    if (!isnan(reading.joules))
        meter.machine.used =
            fmax(meter.machine.used, 0) + fmax(reading.joules - fmax(last->joules, 0), 0);
    add_to_mean(&meter.machine.hertz, reading.hertz, now - meter.machine.at);
    add_to_mean(&meter.machine.watts, reading.watts, now - meter.machine.at);
    /* A new peak may have come and gone since the last look. */
    const double peak = reading.hottest > last->hottest ? reading.hottest : NAN;
    meter.machine.celsius = fmax(meter.machine.celsius, fmax(reading.celsius, peak));
    meter.machine.last = reading;
    meter.machine.at = now;
}

static void add_row(const struct row *row) {
    if (meter.sample->row_count == meter.room) {
        meter.room = 2 * meter.room + 1;
        meter.sample = memory_resize(meter.sample, sample_size(meter.room));
    }
    meter.sample->rows[meter.sample->row_count++] = *row;
}

static void add_entries(void) {
    for (size_t id = 1; id < registry.entry_count; id++) {
        const struct entry_totals now = telemetry.entries[id];
        struct counts counts = meter.sent[id];
        counts.calls = now.calls - meter.then[id].calls;
        counts.seconds = clock_seconds(now.ticks - meter.then[id].ticks);
        if (counts.calls || counts.sends)
            add_row(&(struct row){registry.entries[id]->type ? ROW_ENTRY : ROW_TASK, (int)id,
                                  counts, ""});
        meter.then[id] = now;
        meter.sent[id] = (struct counts){};
    }
}

static void add_traffic(void) {
    for (size_t i = 0; i < meter.traffic.count; i++) {
        struct row *row = &meter.traffic.at[i];
        if (row->counts.sends)
            add_row(row);
        row->counts = (struct counts){};
    }
}

static void find_heaviest(struct sample *sample) {
    const struct object *heaviest = nullptr;
    TABLE_EACH (row, &directory.live) {
        const struct collection *collection = row->value.pointer;
        for (size_t i = 0; i < collection->members.count; i++) {
            const struct object *object = object_in_turn(collection, i);
            if (object->flags & OBJECT_STEPPING && (!heaviest || object->load > heaviest->load))
                heaviest = object;
        }
    }
    if (!heaviest)
        return;
    struct text name = {};
    object_describe(&name, heaviest);
    (void)snprintf(sample->heaviest, sizeof sample->heaviest, "%.*s", SAMPLE_NAME - 1, name.chars);
    sample->heaviest_seconds = heaviest->load;
}

const struct sample *meter_sample(void) {
    meter_read_machine();
    const struct lost_ticks lost = lost_so_far();
    struct sample *sample = meter.sample;
    *sample = (struct sample){
        .from = meter.sampled_at,
        .to = meter.machine.at,
        .runtime = clock_seconds(lost.runtime - meter.lost.runtime),
        .starved = clock_seconds(lost.starved - meter.lost.starved),
        .rested = clock_seconds(lost.rested - meter.lost.rested),
        .step_seconds = telemetry.step_work,
        .celsius = meter.machine.celsius,
        .hertz = mean_of(meter.machine.hertz),
        .watts = mean_of(meter.machine.watts),
        .joules = meter.machine.used,
        .objects = telemetry_objects(),
        .step = telemetry_step(),
        .process = controller_process(),
        .ranks = world.ranks,
        .simulated = telemetry_reading().simulated,
        .crowded = host.crowded,
    };
    memcpy(sample->host, meter.host, sizeof meter.host);
    if (telemetry.steppers && sample->to >= meter.search_due) {
        find_heaviest(sample);
        meter.search_due = sample->to + SECONDS_AN_OBJECT * (double)sample->objects;
    }
    meter.sampled_at = sample->to;
    meter.lost = lost;
    restart_machine();
    add_entries();
    regions_take(add_row);
    add_traffic();
    return meter.sample;
}
