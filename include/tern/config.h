/* Read-only configuration: set in the start callback, and on every rank before any handler runs. */
#ifndef TERN_CONFIG_H
#define TERN_CONFIG_H

#include "base.h"

typedef struct tern_config_ {
    const char *name;
    void *pointer; /* the address of the program's pointer */
    size_t item_size, count;
    struct tern_config_ *next;
} tern_config_;

/* Defines `const item *name`, which is NULL until set. Other files declare it extern. Items hold no
 * pointers, and writing to them crashes. */
/* clang-format off */
#define TERN_CONFIG(name, item) \
    const item *name; \
    typedef item tern_CONFIG_##name; \
    static tern_config_ tern_config_##name = {#name, (void *)&(name), sizeof(item), 0, NULL}; \
    TERN_AT_LOAD_(name) { tern_register_config_(&tern_config_##name); } \
    TERN_NEEDS_SEMICOLON_
/* clang-format on */

/* Sets it to a copy of one item, or of an array, in the file that defines it. From: start. */
#define tern_configure(name, ...) tern_configure_array(name, (__VA_ARGS__), 1)
#define tern_configure_array(name, items, count) \
    tern_configure_(&tern_config_##name, TERN_TYPED_(tern_CONFIG_##name, items), (count))

/* How many items it has. */
#define tern_config_count(name) (tern_config_##name.count + 0)

TERN_API_ void tern_register_config_(tern_config_ *config);
TERN_API_ void tern_configure_(tern_config_ *config, const void *items, size_t count);

#endif
