/* From one file's JSON to its phases. Fields that planning has no use for are not looked at. */
#include "lb/recording/file.h"

#include "lb/placement.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

/* Limits that keep sums finite, and sums of bytes within 64 bits. */
static constexpr double LARGEST_NUMBER = 1e30;
static constexpr double LARGEST_OBJECT = 1e13;

/* After the first failure, reading goes on harmlessly and the message stands. */
typedef struct reader {
    lb_file *file;
    lb_error *error;
    bool failed;
    const char *outer, *inner; /* the arrays that it is in, for messages */
    size_t outer_at, inner_at;
} reader;

typedef enum presence { OPTIONAL, REQUIRED } presence;

__attribute__((format(printf, 2, 3))) static void complain(reader *r, const char *format, ...) {
    if (r->failed)
        return;
    r->failed = true;
    char place[128] = "";
    if (r->outer && r->inner)
        snprintf(place, sizeof place, "%s[%zu].%s[%zu]: ", r->outer, r->outer_at, r->inner,
                 r->inner_at);
    else if (r->outer)
        snprintf(place, sizeof place, "%s[%zu]: ", r->outer, r->outer_at);
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    lb_fail(r->error, "%s: %s%s", r->file->path, place, cause);
}

static void complain_of(reader *r, const char *key, const json_t *value, const char *wanted) {
    char *found = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_ENSURE_ASCII);
    complain(r, "\"%s\" must be %s, not %.40s", key, wanted, found ? found : "this");
    free(found);
}

static void *new_array(reader *r, size_t count, size_t size) {
    void *array = lb_zeroed_array(count, size);
    if (!array)
        complain(r, "out of memory");
    return array;
}

static const json_t *field(reader *r, const json_t *object, const char *key, presence need) {
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_null(value))
        return value;
    if (need == REQUIRED)
        complain(r, "\"%s\" is missing", key);
    return nullptr;
}

static const json_t *container(reader *r, const json_t *object, const char *key, json_type type,
                               presence need) {
    const json_t *value = field(r, object, key, need);
    if (value && json_typeof(value) != type)
        complain_of(r, key, value, type == JSON_ARRAY ? "an array" : "an object");
    return value;
}

static double as_number(reader *r, const char *key, const json_t *value, double most) {
    const double number = json_number_value(value);
    if (json_is_number(value) && number >= 0 && number <= most)
        return number > 0 ? number : 0; /* not -0 */
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a number from 0 to %g", most);
    complain_of(r, key, value, wanted);
    return 0;
}

static double number_or(reader *r, const json_t *object, const char *key, double otherwise) {
    const json_t *value = field(r, object, key, OPTIONAL);
    return value ? as_number(r, key, value, LARGEST_NUMBER) : otherwise;
}

static double number(reader *r, const json_t *object, const char *key) {
    return field(r, object, key, REQUIRED) ? number_or(r, object, key, 0) : 0;
}

/* Tools that keep all numbers as doubles write 7.0 for 7. */
static int64_t as_whole(reader *r, const char *key, const json_t *value, int64_t most) {
    const double real = json_real_value(value);
    int64_t whole = json_is_integer(value) ? json_integer_value(value) : LB_ABSENT;
    if (json_is_real(value) && fabs(real) < 0x1p53 && real == floor(real))
        whole = (int64_t)real;
    if (whole >= 0 && whole <= most)
        return whole;
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a whole number from 0 to %" PRId64, most);
    complain_of(r, key, value, wanted);
    return 0;
}

static int64_t whole_or(reader *r, const json_t *object, const char *key, int64_t most,
                        int64_t otherwise) {
    const json_t *value = field(r, object, key, OPTIONAL);
    return value ? as_whole(r, key, value, most) : otherwise;
}

static int32_t rank_or(reader *r, const json_t *object, const char *key, int32_t otherwise) {
    return (int32_t)whole_or(r, object, key, LB_MAX_RANKS, otherwise);
}

static lb_entity read_entity(reader *r, const json_t *object, const char *key) {
    const json_t *entity = container(r, object, key, JSON_OBJECT, REQUIRED);
    const char *type = json_string_value(json_object_get(entity, "type"));
    if (type && strcmp(type, "node") == 0) /* its id is a rank's */
        return (lb_entity){LB_ABSENT, LB_ABSENT, LB_ABSENT};
    const lb_entity found = {whole_or(r, entity, "id", INT64_MAX, LB_ABSENT),
                             whole_or(r, entity, "seq_id", INT64_MAX, LB_ABSENT),
                             whole_or(r, entity, "collection_id", INT64_MAX, LB_ABSENT)};
    if (found.id == LB_ABSENT && found.seq_id == LB_ABSENT)
        complain(r, "\"%s\" has neither \"id\" nor \"seq_id\"", key);
    return found;
}

static uint64_t read_size(reader *r, const json_t *task) {
    static const char *const keys[] = {"task_serialized_bytes", "task_footprint_bytes"};
    const json_t *extras = container(r, task, "user_defined", JSON_OBJECT, OPTIONAL);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        const json_t *value = field(r, extras, keys[i], OPTIONAL);
        if (value)
            return (uint64_t)as_number(r, keys[i], value, LARGEST_OBJECT);
    }
    return 0;
}

static lb_task read_task(reader *r, const json_t *json) {
    lb_task task = {.entity = read_entity(r, json, "entity")};
    const json_t *migratable = field(r, json_object_get(json, "entity"), "migratable", OPTIONAL);
    if (migratable && !json_is_boolean(migratable))
        complain_of(r, "migratable", migratable, "true or false");
    task.object.pinned = json_is_false(migratable);
    task.object.load = number(r, json, "time");
    task.object.bytes = read_size(r, json);
    task.object.rank = rank_or(r, json, "node", (int32_t)r->file->rank);
    return task;
}

static lb_communication read_communication(reader *r, const json_t *json) {
    lb_communication communication;
    communication.from = read_entity(r, json, "from");
    communication.to = read_entity(r, json, "to");
    communication.bytes = number(r, json, "bytes");
    communication.messages = number_or(r, json, "messages", 0);
    return communication;
}

static tern_lb_rank read_rank(reader *r, const json_t *phase) {
    const json_t *extras = container(r, phase, "user_defined", JSON_OBJECT, OPTIONAL);
    tern_lb_rank rank;
    rank.capacity = number_or(r, extras, "tern_capacity", 1);
    if (rank.capacity > 0 && rank.capacity < 1 / LARGEST_NUMBER)
        complain(r, "\"tern_capacity\" must be 0 or at least %g", 1 / LARGEST_NUMBER);
    rank.fixed = number_or(r, extras, "tern_fixed", 0);
    rank.memory = (uint64_t)whole_or(r, extras, "tern_memory", INT64_MAX, 0);
    rank.host = rank_or(r, extras, "tern_host", r->file->host);
    return rank;
}

static void read_phase(reader *r, const json_t *json, lb_phase *phase) {
    if (field(r, json, "id", REQUIRED))
        phase->id = whole_or(r, json, "id", INT64_MAX, 0);
    phase->rank = read_rank(r, json);
    const json_t *tasks = container(r, json, "tasks", JSON_ARRAY, REQUIRED);
    const json_t *edges = container(r, json, "communications", JSON_ARRAY, OPTIONAL);
    phase->task_count = json_array_size(tasks);
    phase->communication_count = json_array_size(edges);
    phase->tasks = new_array(r, phase->task_count, sizeof *phase->tasks);
    phase->communications = new_array(r, phase->communication_count, sizeof *phase->communications);

    r->inner = "tasks";
    for (r->inner_at = 0; !r->failed && r->inner_at < phase->task_count; r->inner_at++)
        phase->tasks[r->inner_at] = read_task(r, json_array_get(tasks, r->inner_at));
    r->inner = "communications";
    for (r->inner_at = 0; !r->failed && r->inner_at < phase->communication_count; r->inner_at++)
        phase->communications[r->inner_at] =
            read_communication(r, json_array_get(edges, r->inner_at));
    r->inner = nullptr;
}

static int by_id(const void *first, const void *second) {
    const lb_phase *a = first;
    const lb_phase *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

static void read_phases(reader *r, const json_t *root) {
    lb_file *file = r->file;
    const json_t *phases = container(r, root, "phases", JSON_ARRAY, REQUIRED);
    file->phases = new_array(r, json_array_size(phases), sizeof *file->phases);
    r->outer = "phases";
    for (r->outer_at = 0; !r->failed && r->outer_at < json_array_size(phases); r->outer_at++)
        read_phase(r, json_array_get(phases, r->outer_at), &file->phases[file->phase_count++]);
    r->outer = nullptr;
    if (r->failed)
        return;
    qsort(file->phases, file->phase_count, sizeof *file->phases, by_id);
    for (size_t i = 1; i < file->phase_count; i++)
        if (file->phases[i].id == file->phases[i - 1].id)
            complain(r, "phase %" PRId64 " occurs twice", file->phases[i].id);
}

static void add_omission(reader *r, const char *key, const json_t *first, const json_t *last) {
    lb_omission *omission = &r->file->omissions[r->file->omission_count++];
    omission->first = as_whole(r, key, first, INT64_MAX);
    omission->last = as_whole(r, key, last, INT64_MAX);
    omission->repeats = strcmp(key, "skipped") != 0;
}

static void read_omissions(reader *r, const json_t *phases, const char *key) {
    lb_file *file = r->file;
    const json_t *set = container(r, phases, key, JSON_OBJECT, OPTIONAL);
    const json_t *list = container(r, set, "list", JSON_ARRAY, OPTIONAL);
    const json_t *ranges = container(r, set, "range", JSON_ARRAY, OPTIONAL);
    const size_t count = file->omission_count + json_array_size(list) + json_array_size(ranges);
    lb_omission *larger = reallocarray(file->omissions, count + 1, sizeof *larger);
    if (!larger) {
        complain(r, "out of memory");
        return;
    }
    file->omissions = larger;
    for (size_t i = 0; i < json_array_size(list); i++)
        add_omission(r, key, json_array_get(list, i), json_array_get(list, i));
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        const json_t *range = json_array_get(ranges, i);
        if (json_array_size(range) == 2)
            add_omission(r, key, json_array_get(range, 0), json_array_get(range, 1));
        else if (!json_is_array(range) || json_array_size(range) > 0)
            complain_of(r, "range", range, "made of [first, last] pairs");
    }
}

static void check_type(reader *r, const json_t *object) {
    const json_t *type = field(r, object, "type", OPTIONAL);
    if (type && (!json_is_string(type) || strcmp(json_string_value(type), "LBDatafile") != 0))
        complain_of(r, "type", type, "\"LBDatafile\"");
}

static void read_metadata(reader *r, const json_t *root) {
    const json_t *metadata = container(r, root, "metadata", JSON_OBJECT, OPTIONAL);
    check_type(r, root);
    check_type(r, metadata);
    r->file->rank = rank_or(r, metadata, "rank", (int32_t)r->file->rank);
    const json_t *node = container(r, metadata, "shared_node", JSON_OBJECT, OPTIONAL);
    r->file->host = rank_or(r, node, "id", LB_ABSENT);
    const json_t *attributes = container(r, metadata, "attributes", JSON_OBJECT, OPTIONAL);
    r->file->rank_count = rank_or(r, attributes, "tern_ranks", LB_ABSENT);
    const json_t *phases = container(r, metadata, "phases", JSON_OBJECT, OPTIONAL);
    read_omissions(r, phases, "skipped");
    read_omissions(r, phases, "identical_to_previous");
}

bool lb_file_read(lb_file *file, lb_error *error) {
    json_t *root = lb_load_json(file->path, error);
    if (!root)
        return false;
    reader r = {.file = file, .error = error};
    read_metadata(&r, root);
    read_phases(&r, root);
    json_decref(root);
    return !r.failed;
}

void lb_file_free(lb_file *file) {
    for (size_t i = 0; i < file->phase_count; i++) {
        free(file->phases[i].tasks);
        free(file->phases[i].communications);
    }
    free(file->phases);
    free(file->omissions);
    free(file->path);
}

const lb_phase *lb_file_phase(const lb_file *file, int64_t id) {
    static const lb_phase empty = {.rank = {.capacity = 1, .host = LB_ABSENT}};
    const lb_phase *phase =
        bsearch(&(lb_phase){.id = id}, file->phases, file->phase_count, sizeof *phase, by_id);
    for (size_t i = 0; !phase && i < file->omission_count; i++) {
        const lb_omission *omission = &file->omissions[i];
        if (id < omission->first || id > omission->last)
            continue;
        if (!omission->repeats)
            return &empty;
        for (size_t at = 0; at < file->phase_count && file->phases[at].id < id; at++)
            phase = &file->phases[at];
    }
    return phase;
}
