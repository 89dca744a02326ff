#include "runtime/model/config.h"

#include "runtime/post.h"
#include "runtime/registry.h"

#include <sys/mman.h>

static size_t mapped_size(const tern_config_ *config) {
    return MAX_OF(config->count * config->item_size, 1);
}

/* Points the program at `pages`, and frees what it had. */
static void replace(tern_config_ *config, void *pages, size_t count) {
    void *old;
    memcpy((void *)&old, config->pointer, sizeof old);
    if (old)
        munmap(old, mapped_size(config));
    memcpy(config->pointer, (void *)&pages, sizeof pages);
    config->count = count;
}

/* It goes down the tree at once, ahead of any collection whose PLACE hook may read it. */
static void install(uint16_t id, struct payload payload) {
    tern_config_ *config = registry.configs[id];
    post_down((struct msg){.kind = MSG_CONFIG, .entry = id}, NO_META, payload);
    char *pages = memory_pages(MAX_OF(payload.size, 1));
    msg_copy_bytes(pages, payload.bytes, payload.size);
    replace(config, pages, payload.size / config->item_size);
    mprotect(pages, mapped_size(config), PROT_READ);
}

void tern_configure_(tern_config_ *config, const void *items, size_t count) {
    require_context("tern_configure", IN_START);
    if (count > PTRDIFF_MAX / config->item_size || (count && !items))
        fail("tern_configure: %s was given a null pointer or a negative count", config->name);
    uint16_t id = 0;
    while (registry.configs[id] != config)
        id++;
    install(id, (struct payload){items, count * config->item_size, NULL});
}

void config_receive(const struct msg *m) {
    install(m->entry, msg_payload(m));
}

void configs_close(void) {
    for (size_t id = 0; id < registry.config_count; id++)
        replace(registry.configs[id], NULL, 0);
}
