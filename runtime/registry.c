#include "runtime/registry.h"

#include "runtime/base/memory.h"
#include "runtime/base/table.h"

#include <string.h>
#include <xxhash.h>

struct registry registry;

/* Filled before main, in no set order. */
static struct {
    tern_type_ *types;
    tern_entry_ *entries;
    tern_reducer_ *reducers;
    tern_config_ *configs;
    tern_knob_ *knobs;
} declared;

static struct table entries_by_name;
static uint64_t *entry_names;

void tern_register_type_(tern_type_ *type, const char *name, size_t size,
                         void (*serialise)(void *, tern_archive *)) {
    *type =
        (tern_type_){.name = name, .size = size, .serialise = serialise, .next = declared.types};
    declared.types = type;
}

void tern_register_entry_(tern_entry_ *entry, const char *name, const tern_type_ *type,
                          tern_invoke_ *invoke, tern_kind_ kind, size_t item_size,
                          tern_number_ number) {
    *entry = (tern_entry_){name, type, invoke, item_size, kind, number, declared.entries, NO_ENTRY};
    declared.entries = entry;
}

void tern_register_reducer_(tern_reducer_ *reducer) {
    reducer->next = declared.reducers;
    declared.reducers = reducer;
}

void tern_register_config_(tern_config_ *config) {
    config->next = declared.configs;
    declared.configs = config;
}

void tern_register_knob_(tern_knob_ *knob) {
    knob->next = declared.knobs;
    declared.knobs = knob;
}

void tern_register_strategy_(tern_strategy_ *strategy) {
    strategy->next = (tern_strategy_ *)registry.strategies;
    registry.strategies = strategy;
}

/* Each kind of declaration starts with its name. */
static const char *name_of(const void *declaration) {
    return *(const char *const *)declaration;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(name_of(*(const void *const *)a), name_of(*(const void *const *)b));
}

static uint64_t hash_name(const char *name) {
    return XXH3_64bits(name, strlen(name));
}

static void sort_by_name(const void **declarations, size_t count, const char *kind,
                         struct text *problem) {
    qsort((void *)declarations, count, sizeof *declarations, compare_names);
    for (size_t i = 0; i < count && !problem->length; i++) {
        registry.fingerprint = scramble(registry.fingerprint) ^ hash_name(name_of(declarations[i]));
        if (i && !compare_names(&declarations[i - 1], &declarations[i]))
            text_add(problem, "two %s are named %s; rename one", kind, name_of(declarations[i]));
    }
    if (count > UINT16_MAX - BUILTIN_OPS - 1 && !problem->length)
        text_add(problem, "the program has %zu %s, and the limit is %d", count, kind,
                 UINT16_MAX - BUILTIN_OPS - 1);
}

/* Makes an array of a list, sorted by name, after `skip` free places. */
#define TABULATE(type, list, array, count, skip, kind)                                    \
    do {                                                                                  \
        (count) = (skip);                                                                 \
        for (const type *each = (list); each; each = each->next)                          \
            (count)++;                                                                    \
        (array) = memory_zeroed((count), sizeof *(array));                                \
        size_t at = (skip);                                                               \
        for (typeof(list) each = (list); each; each = each->next)                         \
            (array)[at++] = each;                                                         \
        sort_by_name((const void **)(array) + (skip), (count) - (skip), (kind), problem); \
    } while (0)

static void number_entries(struct text *problem) {
    TABULATE(tern_entry_, declared.entries, registry.entries, registry.entry_count, 1, "entries");
    entry_names = memory_zeroed(registry.entry_count, sizeof *entry_names);
    for (size_t id = 1; id < registry.entry_count; id++) {
        tern_entry_ *entry = (tern_entry_ *)registry.entries[id];
        entry->id = (uint16_t)id;
        entry_names[id] = hash_name(entry->name);
        table_point(&entries_by_name, (struct key){{entry_names[id]}}, entry);
        registry.fingerprint = scramble(registry.fingerprint) ^ entry->item_size;
    }
}

static void number_ops(struct text *problem) {
    TABULATE(tern_reducer_, declared.reducers, registry.ops, registry.op_count, 1 + BUILTIN_OPS,
             "reducers");
    for (size_t id = 1; id < registry.op_count; id++) {
        if (id <= BUILTIN_OPS)
            registry.ops[id] = &tern_builtin_ops_[id - 1];
        else
            ((tern_reducer_ *)registry.ops[id])->id = (uint16_t)id;
    }
}

static void number_knobs(struct text *problem) {
    TABULATE(tern_knob_, declared.knobs, registry.knobs, registry.knob_count, 0, "knobs");
    for (size_t id = 0; id < registry.knob_count; id++) {
        tern_knob_ *knob = registry.knobs[id];
        knob->id = (uint16_t)id;
        const int64_t range[] = {knob->least, knob->most, knob->start};
        registry.fingerprint = scramble(registry.fingerprint) ^ XXH3_64bits(range, sizeof range);
    }
}

void registry_open(struct text *problem) {
    registry.fingerprint = 0;
    TABULATE(tern_type_, declared.types, registry.types, registry.type_count, 0, "types");
    for (size_t id = 0; id < registry.type_count; id++)
        ((tern_type_ *)registry.types[id])->id = (uint16_t)id;
    TABULATE(tern_config_, declared.configs, registry.configs, registry.config_count, 0,
             "configurations");
    number_entries(problem);
    number_ops(problem);
    number_knobs(problem);
}

void registry_close(void) {
    free(registry.entries);
    free(registry.types);
    free(registry.ops);
    free(registry.configs);
    free(registry.knobs);
    free(entry_names);
    table_free(&entries_by_name);
}

const void *registry_find(const void *declarations, size_t first, size_t count, const char *name) {
    const void *const *each = declarations;
    for (size_t i = first; i < count; i++)
        if (!strcmp(name_of(each[i]), name))
            return each[i];
    return nullptr;
}

uint64_t registry_name_entry(const tern_entry_ *entry) {
    return entry_names[entry->id];
}

const tern_entry_ *registry_named_entry(uint64_t name) {
    return table_get(&entries_by_name, (struct key){{name}}).pointer;
}
