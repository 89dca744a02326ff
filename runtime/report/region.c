#include "runtime/report/region.h"

#include "runtime/report/meter.h"
#include "runtime/report/trace.h"

#include <stdio.h>
#include <tern/region.h>

static_assert(TERN_MAX_REGION_NAME + 1 == SAMPLE_NAME, "a row holds a region's name");

/* Of all the sites with one name. */
struct tern_region_totals_ {
    struct row row;
    unsigned depth; /* a region within itself is timed once */
    uint64_t began;
    struct counts sent_before;
    struct trace_record *traced;
};

static struct {
    VECTOR(struct tern_region_totals_ *) named;
    VECTOR(tern_region_site_ *) sites;
} regions;

static COLD void enrol(tern_region_site_ *site) {
    vector_add(&regions.sites, site);
    for (size_t i = 0; i < regions.named.count; i++)
        if (!strcmp(regions.named.at[i]->row.name, site->name))
            site->totals = regions.named.at[i];
    if (site->totals)
        return;
    site->totals = memory_zeroed(1, sizeof *site->totals);
    site->totals->row.kind = ROW_REGION;
    (void)snprintf(site->totals->row.name, SAMPLE_NAME, "%s", site->name);
    vector_add(&regions.named, site->totals);
}

struct tern_region_totals_ *tern_region_begin_(tern_region_site_ *site) {
    require_context("tern_region", IN_SENDER | IN_HOOK);
    if (!(telemetry.metering | telemetry.tracing))
        return nullptr;
    if (unlikely(!site->totals))
        enrol(site);
    struct tern_region_totals_ *region = site->totals;
    region->row.counts.calls++;
    if (!region->depth++) {
        region->sent_before = meter_all_sent();
        region->began = clock_ticks();
        region->traced =
            telemetry.tracing ? trace_region(region->row.name, region->began) : nullptr;
    }
    return region;
}

void tern_region_end_(struct tern_region_totals_ *const *open) {
    struct tern_region_totals_ *region = *open;
    if (!region || --region->depth)
        return;
    const uint64_t now = clock_ticks();
    const struct counts sent = meter_all_sent();
    region->row.counts.seconds += clock_seconds(now - region->began);
    region->row.counts.sends += sent.sends - region->sent_before.sends;
    region->row.counts.bytes += sent.bytes - region->sent_before.bytes;
    if (region->traced)
        region->traced->end = now;
}

void regions_take(void (*add)(const struct row *row)) {
    for (size_t i = 0; i < regions.named.count; i++) {
        struct row *row = &regions.named.at[i]->row;
        if (row->counts.calls)
            add(row);
        row->counts = (struct counts){};
    }
}

void regions_close(void) {
    for (size_t i = 0; i < regions.sites.count; i++)
        regions.sites.at[i]->totals = nullptr;
    for (size_t i = 0; i < regions.named.count; i++)
        free(regions.named.at[i]);
    vector_free(&regions.sites);
    vector_free(&regions.named);
}
