#include "runtime/report/reporting.h"

#include "runtime/post.h"
#include "runtime/registry.h"
#include "runtime/report/age.h"
#include "runtime/report/destination.h"
#include "runtime/report/meter.h"

#include <math.h>

/* Samples come about as often as the timeline has bins, but leave the root time for its own work.
 */
static constexpr double SAMPLES_A_LIFE = 120;
static constexpr double SHORTEST_SAMPLE = 0.008;
static constexpr double LONGEST_SAMPLE = 0.25;
static constexpr double SAMPLE_SECONDS_A_RANK = 0.002;

/* Writing may take this share of the root's time. A write that is merely kept waiting doesn't leave
 * the file older than the longest interval. */
static constexpr double WRITING_SHARE = 0.003;
static constexpr double SHORTEST_WRITE_INTERVAL = 0.25;
static constexpr double LONGEST_WRITE_INTERVAL = 4;

static struct {
    const struct controller *controller;
    double sample_due;
    /* On the root. */
    const char *path;
    struct history *history;
    const char **entries;
    int *processes;
    double write_due, last_write_took;
} reporting;

static void plan_sample(double now) {
    const double usual = fmin(fmax(now / SAMPLES_A_LIFE, SHORTEST_SAMPLE), LONGEST_SAMPLE);
    reporting.sample_due = now + fmax(usual, SAMPLE_SECONDS_A_RANK * world.ranks);
}

void reporting_start(const struct controller *controller, const char *path,
                     struct history *history) {
    const int process = controller_process();
    size_t count;
    collective_write(ROOT, &process, sizeof process);
    const struct letter *letters = collective_exchange(&count);
    reporting.controller = controller;
    reporting.path = path;
    reporting.history = history;
    reporting.processes = memory_zeroed(count, sizeof *reporting.processes);
    for (size_t rank = 0; rank < count; rank++)
        reporting.processes[rank] = *(const int *)letters[rank].bytes;
    reporting.entries = memory_zeroed(registry.entry_count, sizeof *reporting.entries);
    for (size_t id = 1; id < registry.entry_count; id++)
        reporting.entries[id] = registry.entries[id]->name;
    meter_start();
    plan_sample(age_now());
}

void reporting_stop(void) {
    meter_stop();
    history_close(reporting.history);
    free((void *)reporting.entries);
    free(reporting.processes);
    memset(&reporting, 0, sizeof reporting);
}

void reporting_receive(const struct sample *sample) {
    history_add_sample(reporting.history, sample,
                       (struct legend){reporting.entries, reporting.processes});
}

/* Earlier samples take the same path as the letter, so they have all come before it. */
void reporting_collect(void) {
    const struct sample *sample = meter_sample();
    size_t count;
    collective_write(ROOT, sample, sample_size(sample->row_count));
    const struct letter *letters = collective_exchange(&count);
    for (size_t i = 0; i < count; i++)
        reporting_receive(letters[i].bytes);
}

int reporting_write(void) {
    if (!reporting.history)
        return 0;
    const double began = age_now();
    const uint64_t worked_before = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    json_t *whole = history_whole(reporting.history);
    const int error = destination_replace(reporting.path, whole);
    json_decref(whole);
    /* One slow write may be chance. */
    const double took = age_now() - began;
    const double waited =
        fmin(fmin(took, reporting.last_write_took) / WRITING_SHARE, LONGEST_WRITE_INTERVAL);
    const double worked =
        1e-9 * (double)(clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - worked_before) / WRITING_SHARE;
    reporting.last_write_took = took;
    reporting.write_due = age_now() + fmax(fmax(waited, worked), SHORTEST_WRITE_INTERVAL);
    return error;
}

void reporting_write_soon(void) {
    reporting.write_due = 0;
    controller_wake_in(0);
}

int reporting_tick(void) {
    const double now = age_now();
    if (now < reporting.sample_due) {
        meter_read_machine();
    } else {
        const struct sample *sample = meter_sample();
        controller_send(reporting.controller, ROOT, nullptr, 0, sample,
                        sample_size(sample->row_count));
        plan_sample(now);
    }
    controller_wake_in(reporting.sample_due - now);
    return now >= reporting.write_due ? reporting_write() : 0;
}
