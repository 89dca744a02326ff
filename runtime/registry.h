/* The program's declarations, numbered by name so that the numbers agree on all ranks. */
#ifndef RUNTIME_REGISTRY_H
#define RUNTIME_REGISTRY_H

#include "runtime/base/hints.h"
#include "runtime/base/text.h"

#include <tern.h>

/* Entry 0 and operation 0 stand for none. */
enum { NO_ENTRY = 0, NO_OP = 0, BUILTIN_OPS = COUNT_OF(tern_builtin_ops_) };

struct registry {
    const tern_entry_ **entries;
    const tern_type_ **types;
    const tern_reducer_ **ops;
    tern_config_ **configs;
    tern_knob_ **knobs;
    size_t entry_count, type_count, op_count, config_count, knob_count;
    const tern_strategy_ *strategies; /* a list */
    uint64_t fingerprint;
};

extern HIDDEN struct registry registry;

void registry_open(struct text *problem);
void registry_close(void);

/* Looks in one of the arrays above, from position `first` on. nullptr if none has the name. */
const void *registry_find(const void *declarations, size_t first, size_t count, const char *name);

/* Names an entry in a way that survives a rebuild. */
uint64_t registry_name_entry(const tern_entry_ *entry);
/* nullptr if there is none. */
const tern_entry_ *registry_named_entry(uint64_t name);

#endif
