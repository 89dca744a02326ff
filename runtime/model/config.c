#include "runtime/model/config.h"

#include "runtime/post.h"
#include "runtime/registry.h"

#include <sys/mman.h>

static size_t mapped_size(const tern_config_ *config) {
    return MAX_OF(config->count * config->item_size, 1);
}

void *config_items(const tern_config_ *config) {
    void *items;
    memcpy((void *)&items, config->pointer, sizeof items);
    return items;
}

/* Points the program at `pages`, and frees what it had. */
static void replace(tern_config_ *config, void *pages, size_t count) {
    void *old = config_items(config);
    if (old)
        munmap(old, mapped_size(config));
    memcpy(config->pointer, (void *)&pages, sizeof pages);
    config->count = count;
}

void config_set(tern_config_ *config, struct payload items) {
    char *pages = memory_pages(MAX_OF(items.size, 1));
    msg_copy_bytes(pages, items.bytes, items.size);
    replace(config, pages, items.size / config->item_size);
    mprotect(pages, mapped_size(config), PROT_READ);
}

/* It goes down the tree at once, ahead of any collection whose PLACE hook may read it. */
static void install(uint16_t id, struct payload items) {
    post_down((struct msg){.kind = MSG_CONFIG, .entry = id}, NO_META, items);
    config_set(registry.configs[id], items);
}

void tern_configure_(tern_config_ *config, const void *items, size_t count) {
    require_context("tern_configure", IN_START);
    if (count > PTRDIFF_MAX / config->item_size || (count && !items))
        fail("tern_configure: %s was given a null pointer or a negative count", config->name);
    uint16_t id = 0;
    while (registry.configs[id] != config)
        id++;
    install(id, (struct payload){items, count * config->item_size, nullptr});
}

void config_receive(const struct msg *m) {
    install(m->entry, msg_payload(m));
}

void configs_close(void) {
    for (size_t id = 0; id < registry.config_count; id++)
        replace(registry.configs[id], nullptr, 0);
}
