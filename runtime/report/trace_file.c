#include "runtime/report/trace_file.h"

#include "runtime/link/channel.h"
#include "runtime/model/address.h"
#include "runtime/registry.h"
#include "runtime/report/flows.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    BYTES_A_RECORD = 140, /* in the file, on average */
    RESERVE = 4096,       /* for the event that is being written, and the ending */
    MOST_MARKS = 10000
};

static const char ENDING[] = "\n]}\n";

#define MICROSECONDS "%" PRIu64 ".%03u"
#define IN_MICROSECONDS(nanoseconds) (nanoseconds) / 1000, (unsigned)((nanoseconds) % 1000)

static struct {
    FILE *stream;
    uint64_t length, limit; /* without the ending */
    bool full;
    json_t *marks;
    struct flows flows;
    struct origins origins;
    struct table quoted; /* names as JSON, by what they name */
} file;

enum named { NAMED_ENTRY, NAMED_OBJECT, NAMED_REGION, NAMED_PROCESS };

static PRINTF(1) void put(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vfprintf(file.stream, format, arguments);
    va_end(arguments);
    file.length += (uint64_t)MAX_OF(length, 0);
}

static bool has_room(void) {
    file.full |= file.length + RESERVE > file.limit;
    return !file.full;
}

static const char *known_name(enum named kind, uint64_t id) {
    return table_get(&file.quoted, (struct key){{kind, id}}).pointer;
}

static const char *quote(enum named kind, uint64_t id, const char *name) {
    if (!known_name(kind, id)) {
        struct text bounded = {};
        text_add(&bounded, "%.200s", name);
        json_t *string = json_lossy(bounded.chars);
        table_point(&file.quoted, (struct key){{kind, id}}, json_dumps(string, JSON_ENCODE_ANY));
        json_decref(string);
    }
    return known_name(kind, id);
}

static void put_object(const tern_type_ *type, const tern_ref *object) {
    const uint64_t id = flows_object_id(object);
    struct text name;
    if (!known_name(NAMED_OBJECT, id)) {
        name.length = 0;
        address_describe(&name, type->name, *object);
    }
    /* Few enough bits for a reader that takes every number for a double. */
    put("\"object\":%s,\"id\":%" PRIu64, quote(NAMED_OBJECT, id, name.chars), id >> 20);
}

static void name_process(int process) {
    if (known_name(NAMED_PROCESS, (uint64_t)process) || !has_room())
        return;
    (void)quote(NAMED_PROCESS, (uint64_t)process, "");
    const int pid = track_of(process, true);
    put(",\n{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"rank %d\"}}",
        pid, process);
    for (int handlers = 0; handlers < 2; handlers++)
        put(",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"thread_name\",\"args\":{\"name\":"
            "\"%s\"}}",
            pid, track_of(process, handlers), handlers ? "handlers" : "moves and reductions");
}

/* Leaves the event open. */
static void put_event(char phase, struct point point, const char *category, const char *name) {
    put(",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"ts\":" MICROSECONDS
        ",\"cat\":\"%s\",\"name\":%s",
        phase, (point.track - 1) | 1, point.track, IN_MICROSECONDS(point.time), category, name);
}

static void put_slice(struct point point, uint64_t end, const char *category, const char *name) {
    put_event('X', point, category, name);
    put(",\"dur\":" MICROSECONDS ",\"args\":{", IN_MICROSECONDS(end - point.time));
}

/* Where clocks differ a message may seem to arrive before it was sent, which can't be drawn. */
static void put_flows(const struct point *from, size_t count, struct point to, uint64_t end) {
    for (size_t i = 0; i < count && has_room(); i++) {
        const uint64_t id = file.length;
        if (from[i].time >= end)
            continue;
        put_event('s', from[i], "flow", "\"flow\"");
        put(",\"id\":%" PRIu64 "}", id);
        put_event('f', (struct point){MAX_OF(to.time, from[i].time), to.track}, "flow", "\"flow\"");
        put(",\"id\":%" PRIu64 ",\"bp\":\"e\"}", id);
    }
}

static void put_handler(const struct trace_record *record, struct point point) {
    const tern_entry_ *entry = registry.entries[record->entry];
    const char *name = quote(NAMED_ENTRY, entry->id, entry->name);
    const struct origins *origins = &file.origins;
    if (origins->contributions.count) {
        const struct point result = origins->direct.at[0];
        put_slice(result, result.time + 1, "reduction", name);
        put("\"contributions\":%zu}}", origins->contributions.count);
        put_flows(origins->contributions.at, origins->contributions.count, result, result.time + 1);
    }
    put_slice(point, record->end, "entry", name);
    if (entry->type)
        put_object(entry->type, &record->object);
    if (record->waited)
        put("%s\"waited_percent\":%d", entry->type ? "," : "", 100 * record->waited / UINT8_MAX);
}

static void put_happening(const struct happening *happening) {
    const struct trace_record *record = happening->record;
    const bool moves = record->kind == TRACE_LEAVE || record->kind == TRACE_ARRIVE;
    const struct point point = {record->time, track_of(happening->process, !moves)};
    if (moves) {
        put_slice(point, record->end, "migration",
                  record->kind == TRACE_LEAVE ? "\"leave\"" : "\"arrive\"");
        put_object(registry.types[record->entry], &record->object);
        put(",\"bytes\":%" PRIu32, record->size);
    } else if (record->kind == TRACE_REGION) {
        const char *name = (const char *)(record + 1);
        put_slice(point, record->end, "region",
                  quote(NAMED_REGION, XXH3_64bits(name, strlen(name)), name));
    } else {
        put_handler(record, point);
    }
    put("}}");
    put_flows(file.origins.direct.at, file.origins.direct.count, point, record->end);
}

static int compare_happenings(const void *first, const void *second) {
    const struct trace_record *a = ((const struct happening *)first)->record;
    const struct trace_record *b = ((const struct happening *)second)->record;
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : (a > b) - (a < b);
}

/* In the order of their times, up to the moment at which the first rank's records ran out. */
static struct happening *list_happenings(const struct trace_part *parts, size_t part_count,
                                         size_t *count) {
    VECTOR(struct happening) list = {};
    uint64_t cut = UINT64_MAX;
    for (const struct trace_part *part = parts; part < parts + part_count; part++) {
        const struct trace_record *handler = nullptr;
        uint64_t last = 0;
        for (size_t i = 0; i < part->count; i++) {
            const struct trace_record *record = &part->records[i];
            handler = trace_is_handler(record) ? record : handler;
            const bool within = !trace_takes_time(record) && record->in_handler;
            vector_add(&list,
                       (struct happening){record, within ? handler : nullptr, part->process});
            last = record->time;
            i += record->kind == TRACE_REGION;
        }
        cut = part->full ? MIN_OF(cut, last) : cut;
    }
    if (list.count)
        qsort(list.at, list.count, sizeof *list.at, compare_happenings);
    while (list.count && list.at[list.count - 1].record->time > cut)
        list.count--;
    *count = list.count;
    return list.at;
}

static void put_marks(void) {
    for (size_t i = 0; i < json_array_size(file.marks); i++) {
        char *text = json_dumps(json_array_get(file.marks, i), JSON_COMPACT);
        if (text && file.length + strlen(text) + RESERVE <= file.limit)
            put(",\n%s", text);
        free(text);
    }
    json_array_clear(file.marks);
}

static int put_ending(void) {
    const bool written = fputs(ENDING, file.stream) >= 0 && !fflush(file.stream) &&
                         !ferror(file.stream) && !fseeko(file.stream, (off_t)file.length, SEEK_SET);
    file.full |= !written;
    return written ? 0 : errno ? errno : EIO;
}

int trace_file_append(const struct trace_part *parts, size_t count) {
    if (file.full)
        return 0;
    bool cut = false;
    for (size_t i = 0; i < count; i++) {
        name_process(parts[i].process);
        cut |= parts[i].full;
    }
    put_marks();
    struct happening *happenings = list_happenings(parts, count, &count);
    for (size_t i = 0; i < count; i++)
        flows_note(&file.flows, &happenings[i]);
    uint64_t last = 0;
    for (size_t i = 0; i < count && has_room(); i++) {
        flows_explain(&file.flows, &happenings[i], &file.origins);
        if (trace_takes_time(happenings[i].record))
            put_happening(&happenings[i]);
        last = happenings[i].record->time;
    }
    free(happenings);
    file.full |= cut;
    if (!has_room()) {
        put_event('i', (struct point){last, track_of(0, true)}, "limit", "\"the trace is full\"");
        put(",\"s\":\"g\"}");
    }
    return put_ending();
}

void trace_file_mark(const json_t *event, double age) {
    if (!file.full && json_array_size(file.marks) < MOST_MARKS)
        json_array_append_new(file.marks,
                              json_pack("{ss ss si sf ss ss so}", "ph", "i", "s", "g", "pid",
                                        track_of(0, true), "ts", 1e6 * age, "cat", "event", "name",
                                        field_text(event, "event"), "args", json_deep_copy(event)));
}

/* Whether the file begins with this text, and is at least so long. */
static bool can_go_on(const char *path, const struct text *head, uint64_t length) {
    char found[sizeof head->chars];
    file.stream = length >= head->length ? fopen(path, "r+e") : nullptr;
    if (file.stream && fread(found, head->length, 1, file.stream) &&
        !memcmp(found, head->chars, head->length) && !fseeko(file.stream, 0, SEEK_END) &&
        (uint64_t)ftello(file.stream) >= length && !ftruncate(fileno(file.stream), (off_t)length) &&
        !fseeko(file.stream, (off_t)length, SEEK_SET))
        return true;
    if (file.stream)
        (void)fclose(file.stream);
    return false;
}

int trace_file_open(const char *path, const char *job_id, const json_t *saved, uint64_t limit,
                    uint64_t skew) {
    struct text head = {};
    text_add(&head,
             "{\"traceEvents\":[\n{\"ph\":\"i\",\"s\":\"g\",\"pid\":1,\"ts\":0,\"cat\":\"tern\","
             "\"name\":\"start\",\"args\":{\"id\":\"%016" PRIx64 "\"}}",
             (uint64_t)XXH3_64bits(job_id, strlen(job_id)));
    file.limit = limit;
    file.flows.skew = skew;
    file.marks = json_array();
    file.length = (uint64_t)field_whole(saved, "length");
    file.full = field_flag(saved, "full");
    if (can_go_on(path, &head, file.length))
        return put_ending();
    file.stream = fopen(path, "we");
    file.length = 0;
    file.full = !file.stream;
    if (!file.stream)
        return errno;
    put("%s", head.chars);
    return put_ending();
}

json_t *trace_file_saved(void) {
    return json_pack("{sI sb}", "length", (json_int_t)file.length, "full", file.full);
}

size_t trace_file_room(void) {
    return file.full || file.length > file.limit ? 0 : (file.limit - file.length) / BYTES_A_RECORD;
}

void trace_file_close(void) {
    if (file.stream)
        (void)fclose(file.stream);
    json_decref(file.marks);
    flows_free(&file.flows);
    vector_free(&file.origins.direct);
    vector_free(&file.origins.contributions);
    TABLE_EACH (row, &file.quoted) {
        free(row->value.pointer);
    }
    table_free(&file.quoted);
    memset(&file, 0, sizeof file);
}
