#include "runtime/control/stuck.h"

#include "runtime/control/collective.h"
#include "runtime/model/gather.h"
#include "runtime/model/ledger.h"
#include "runtime/model/location.h"
#include "runtime/registry.h"

#include <inttypes.h>
#include <stdio.h>

enum { LINES_A_TOPIC = 6, MOST_LINES = 40, REDUCTIONS_EXPLAINED = 3 };

struct report {
    uint64_t waiting;
    unsigned room; /* lines that this rank may still write on the topic */
};

void report_add(struct report *report, const struct text *line) {
    report->waiting++;
    if (report->room) {
        report->room--;
        collective_write(ROOT, line->chars, line->length + 1);
    }
}

static void report_messages(struct report *report, const struct table *queues, const char *why) {
    TABLE_EACH (row, queues) {
        const struct queue *queue = row->value.pointer;
        for (size_t i = 0; i < queue_count(queue); i++) {
            const struct msg *m = *queue_at(queue, i);
            const tern_entry_ *entry = registry.entries[m->entry];
            const bool insertion = m->kind == MSG_INSERT;
            const uint64_t all = m->kind == MSG_REQUEST ? ADDRESS_ALL : 0;
            struct text line = {};
            text_add(&line, insertion ? "an insertion of " : "a message for %s of ",
                     entry ? entry->name : "all");
            address_describe(&line, entry ? entry->type->name : "a collection",
                             address_make(m->collection | all, m->key));
            text_add(&line, " waits: %s",
                     why         ? why
                     : insertion ? "that index exists already, and was never deleted"
                                 : "that index does not exist, and was never inserted");
            report_add(report, &line);
        }
    }
}

static void report_missing(struct report *report, const struct open_reduction *open) {
    const struct collection *collection = collection_find(open->collection);
    for (size_t i = 0; i < collection->members.count; i++) {
        const struct object *object = collection->members.at[i];
        const struct place *place = place_find(object->places, object->place_count, open->entry);
        if (place && place->next > open->tag)
            continue;
        struct text line = {};
        object_describe(&line, object);
        text_add(&line, " has not contributed to the reduction for %s with tag %" PRIu64,
                 registry.entries[open->entry]->name, open->tag);
        report_add(report, &line);
    }
}

static void report_reductions(struct report *report) {
    struct {
        size_t count;
        struct open_reduction list[REDUCTIONS_EXPLAINED];
    } open = {};
    report->room = LINES_A_TOPIC;
    open.count = ledgers_report(report, open.list, REDUCTIONS_EXPLAINED);
    collective_share(&open, sizeof open);
    report->room = LINES_A_TOPIC;
    for (size_t i = 0; i < open.count; i++)
        report_missing(report, &open.list[i]);
}

static void report_rank(struct report *report) {
    report->room = LINES_A_TOPIC;
    report_messages(report, &directory.early, "its collection was never created");
    report_messages(report, &directory.uncommitted, "no tern_commit has admitted it");
    TABLE_EACH (row, &directory.spaces) {
        report_messages(report, &((const struct space *)row->value.pointer)->waiting, nullptr);
    }
    report->room = LINES_A_TOPIC;
    TABLE_EACH (row, &directory.live) {
        const struct collection *collection = row->value.pointer;
        for (size_t i = 0; i < collection->members.count; i++)
            gathers_report(collection->members.at[i], report);
    }
    report_reductions(report);
}

int stuck_report(void) {
    struct report report = {};
    report_rank(&report);
    collective_combine(&report.waiting, sizeof report.waiting, collective_add);
    if (!report.waiting)
        return 0;
    size_t count;
    const struct letter *lines = collective_exchange(&count);
    if (world.rank != ROOT)
        return 1;
    count = MIN_OF(count, MOST_LINES);
    (void)fflush(stdout);
    (void)fprintf(stderr, "tern: the program is stuck: nothing can run, and these still wait:\n");
    for (size_t i = 0; i < count; i++)
        (void)fprintf(stderr, "  %s\n", (const char *)lines[i].bytes);
    if (report.waiting > count)
        (void)fprintf(stderr, "  and %" PRIu64 " more\n", report.waiting - count);
    return 1;
}
