/* Joins one phase of every rank's file into a problem. */
#include "lb/recording/file.h"

#include "lb/placement.h"
#include "lb/sort.h"
#include "lb/strategy.h"

#include <inttypes.h>

/* One way to refer to a task. One with both an id and a seq_id has two. */
typedef struct name {
    int64_t number;
    int64_t collection; /* BY_ID, or a seq_id's collection, which may be LB_ABSENT */
    size_t object, file;
} name;

enum { BY_ID = -2 };

typedef struct merger {
    const lb_recording *recording;
    int64_t phase;
    lb_case *c;
    name *names;
    size_t name_count;
    lb_error *error;
} merger;

static int order(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int by_name(const void *first, const void *second) {
    const name *a = first;
    const name *b = second;
    return a->number != b->number ? order(a->number, b->number)
                                  : order(a->collection, b->collection);
}

static int by_name_and_object(const void *first, const void *second) {
    const int names = by_name(first, second);
    return names ? names
                 : order((int64_t)((const name *)first)->object,
                         (int64_t)((const name *)second)->object);
}

static const lb_phase *phase_of(const merger *m, size_t rank) {
    return lb_file_phase(&m->recording->files[rank], m->phase);
}

static bool allocate(merger *m) {
    const lb_recording *recording = m->recording;
    size_t tasks = 0;
    size_t edges = 0;
    for (size_t r = 0; r < recording->file_count; r++) {
        const lb_phase *phase = phase_of(m, r);
        if (!phase)
            return lb_fail(m->error,
                           "%s has no phase %" PRId64
                           "; the files have %zu in common, from %" PRId64 " to %" PRId64,
                           recording->files[r].path, m->phase, recording->phase_count,
                           recording->phases[0], recording->phases[recording->phase_count - 1]);
        tasks += phase->task_count;
        edges += phase->communication_count;
    }
    if (tasks > LB_MAX_OBJECTS)
        return lb_fail(m->error, "phase %" PRId64 " has more than %d tasks, which is the limit",
                       m->phase, LB_MAX_OBJECTS);
    m->names = lb_array(2 * tasks, sizeof *m->names);
    return (m->names && lb_case_init(m->c, tasks, recording->file_count, edges)) ||
           lb_fail(m->error, "out of memory");
}

/* A file calls a host by any number; a problem calls it by its lowest rank. */
static bool add_ranks(const merger *m) {
    const size_t count = m->recording->file_count;
    lb_keyed *hosts = lb_array(2 * count, sizeof *hosts);
    if (!hosts)
        return lb_fail(m->error, "out of memory");
    double capacity = 0;
    for (uint32_t r = 0; r < count; r++) {
        tern_lb_rank *rank = &m->c->ranks[r];
        *rank = phase_of(m, r)->rank;
        capacity += rank->capacity;
        const int32_t host = rank->host != LB_ABSENT ? rank->host : m->recording->files[r].host;
        hosts[r] = (lb_keyed){(uint32_t)host, r};
    }
    lb_sort(hosts, count, hosts + count);
    for (size_t i = 0, lowest = 0; i < count; i++) {
        lowest = hosts[i].key == hosts[lowest].key ? lowest : i;
        m->c->ranks[hosts[i].id].host = (int32_t)hosts[lowest].id;
    }
    free(hosts);
    return capacity > 0 || lb_fail(m->error, "%s: no rank has any capacity in phase %" PRId64,
                                   m->recording->directory, m->phase);
}

static bool add_tasks(merger *m) {
    size_t object = 0;
    for (size_t r = 0; r < m->recording->file_count; r++) {
        const lb_phase *phase = phase_of(m, r);
        for (size_t i = 0; i < phase->task_count; i++, object++) {
            const lb_task *task = &phase->tasks[i];
            if ((size_t)task->object.rank >= m->recording->file_count)
                return lb_fail(m->error,
                               "%s: a task of phase %" PRId64 " ran on node %d, which has no file",
                               m->recording->files[r].path, m->phase, task->object.rank);
            m->c->objects[object] = task->object;
            if (task->entity.id != LB_ABSENT)
                m->names[m->name_count++] = (name){task->entity.id, BY_ID, object, r};
            if (task->entity.seq_id != LB_ABSENT)
                m->names[m->name_count++] =
                    (name){task->entity.seq_id, task->entity.collection, object, r};
        }
    }
    return true;
}

/* vt gives each rank a fixed task of its own under one id, so pinned tasks may share a name. */
static bool index_names(merger *m) {
    qsort(m->names, m->name_count, sizeof *m->names, by_name_and_object);
    size_t kept = 0;
    for (size_t i = 0; i < m->name_count; i++) {
        const name *next = &m->names[i];
        const name *first = kept > 0 ? &m->names[kept - 1] : nullptr;
        if (!first || by_name(first, next) != 0)
            m->names[kept++] = *next;
        else if (!m->c->objects[first->object].pinned || !m->c->objects[next->object].pinned)
            return lb_fail(m->error, "%s: task %" PRId64 " of phase %" PRId64 " is already in %s",
                           m->recording->files[next->file].path, next->number, m->phase,
                           m->recording->files[first->file].path);
    }
    m->name_count = kept;
    return true;
}

static const name *find(const merger *m, lb_entity entity) {
    const name by_id = {.number = entity.id, .collection = BY_ID};
    const name by_seq_id = {.number = entity.seq_id, .collection = entity.collection};
    const name *found = bsearch(&by_id, m->names, m->name_count, sizeof *found, by_name);
    return found ? found : bsearch(&by_seq_id, m->names, m->name_count, sizeof *found, by_name);
}

static size_t add_edges(const merger *m) {
    size_t loose = 0;
    for (size_t r = 0; r < m->recording->file_count; r++) {
        const lb_phase *phase = phase_of(m, r);
        for (size_t i = 0; i < phase->communication_count; i++) {
            const lb_communication *edge = &phase->communications[i];
            const name *from = find(m, edge->from);
            const name *to = find(m, edge->to);
            if (from && to)
                lb_case_add_edge(
                    m->c, (tern_lb_edge){from->object, to->object, edge->bytes, edge->messages});
            else
                loose++;
        }
    }
    return loose;
}

bool lb_recording_case(const lb_recording *recording, int64_t phase, lb_case *c,
                       size_t *loose_edges, lb_error *error) {
    *c = (lb_case){};
    merger m = {.recording = recording, .phase = phase, .c = c, .error = error};
    const bool ok = allocate(&m) && add_ranks(&m) && add_tasks(&m) && index_names(&m);
    if (ok)
        *loose_edges = add_edges(&m);
    free(m.names);
    return ok;
}
