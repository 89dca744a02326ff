#include "runtime/image/reader.h"

#include "runtime/registry.h"

#include <inttypes.h>

/* An entry or a reducer that has changed or gone matters only if something still refers to it. */
struct match {
    const char *name;
    const char *problem;
    uint16_t id;
};

static struct {
    VECTOR(const tern_type_ *) types;
    VECTOR(struct match) entries, ops;
    uint32_t *versions; /* by the program's number for the type */
} saved;

static const char *take(struct reader *r, uint64_t size) {
    const size_t left = (size_t)(r->end - r->at);
    require_sound(size <= left && round_up(size, 8) <= left, "a record is cut off");
    r->at += round_up(size, 8);
    return r->at - round_up(size, 8);
}

uint64_t get_word(struct reader *r) {
    uint64_t word;
    memcpy(&word, take(r, sizeof word), sizeof word);
    return word;
}

double get_amount(struct reader *r) {
    double amount;
    memcpy(&amount, take(r, sizeof amount), sizeof amount);
    require_sound(amount >= 0 && amount <= 1e30, "a time or a load is out of range");
    return amount;
}

struct moment get_moment(struct reader *r) {
    const uint64_t who = get_word(r);
    return (struct moment){who, get_word(r)};
}

struct key get_key(struct reader *r) {
    struct key key;
    memcpy(&key, take(r, sizeof key), sizeof key);
    return key;
}

struct payload get_bytes(struct reader *r) {
    const uint64_t size = get_word(r);
    return (struct payload){take(r, size), size, nullptr};
}

struct reader get_sized(struct reader *r) {
    const struct payload bytes = get_bytes(r);
    return (struct reader){bytes.bytes, (const char *)bytes.bytes + bytes.size};
}

const char *get_name(struct reader *r) {
    const struct payload name = get_bytes(r);
    require_sound(name.size && strnlen(name.bytes, name.size) == name.size - 1,
                  "a name has no end");
    return name.bytes;
}

void declare_type(struct reader *r) {
    const char *name = get_name(r);
    const uint64_t size = get_word(r);
    const uint64_t version = get_word(r);
    const tern_type_ *type = registry_find(registry.types, 0, registry.type_count, name);
    if (!type)
        fail("the checkpoint has the type %.100s, which this program lacks; is it another "
             "program's?",
             name);
    if (version > type->version)
        fail("the checkpoint has version %" PRIu64
             " of the type %s, and this program only %" PRIu32,
             version, name, type->version);
    if (version == type->version && size != type->size)
        fail("the type %s has %" PRIu64
             " bytes in the checkpoint and %zu in this program; give it a higher VERSION, and let "
             "its serialise function read the old form",
             name, size, type->size);
    if (!saved.versions)
        saved.versions = memory_zeroed(registry.type_count, sizeof *saved.versions);
    saved.versions[type->id] = (uint32_t)version;
    vector_add(&saved.types, type);
}

void declare_entry(struct reader *r) {
    struct match match = {.name = get_name(r)};
    const uint64_t kind = get_word(r);
    const uint64_t item_size = get_word(r);
    const uint64_t number = get_word(r);
    const tern_entry_ *entry = registry_find(registry.entries, 1, registry.entry_count, match.name);
    if (!entry)
        match.problem = "which this program lacks";
    else if (kind != entry->kind || item_size != entry->item_size || number != entry->number)
        match.problem = "whose kind or payload differs in this program";
    else
        match.id = entry->id;
    vector_add(&saved.entries, match);
}

void declare_op(struct reader *r) {
    const char *name = get_name(r);
    tern_op op = registry_find(registry.ops, 1, registry.op_count, name);
    vector_add(&saved.ops, (struct match){name, op ? nullptr : "which this program lacks",
                                          op ? op->id : NO_OP});
}

void forget_declarations(void) {
    vector_free(&saved.types);
    vector_free(&saved.entries);
    vector_free(&saved.ops);
    free(saved.versions);
    saved.versions = nullptr;
}

const tern_type_ *get_type(struct reader *r) {
    const uint64_t number = get_word(r);
    require_sound(number < saved.types.count, "a type is undeclared");
    return saved.types.at[number];
}

uint32_t saved_version(const tern_type_ *type) {
    return saved.versions[type->id];
}

static uint16_t get_match(struct reader *r, const struct match *matches, size_t count,
                          const char *kind) {
    const uint64_t number = get_word(r);
    require_sound(number <= count, "an entry or a reducer is undeclared");
    if (number && matches[number - 1].problem)
        fail("the checkpoint uses the %s %.100s, %s", kind, matches[number - 1].name,
             matches[number - 1].problem);
    return number ? matches[number - 1].id : 0;
}

uint16_t get_entry(struct reader *r) {
    return get_match(r, saved.entries.at, saved.entries.count, "entry");
}

uint16_t get_op(struct reader *r) {
    return get_match(r, saved.ops.at, saved.ops.count, "reducer");
}

struct collection *get_collection(struct reader *r) {
    struct collection *collection = collection_search(get_word(r));
    require_sound(collection, "a collection is unknown");
    return collection;
}

void require_address(uint64_t collection, struct key key) {
    const uint64_t id = collection & ~ADDRESS_ALL;
    const tern_collection named = tern_collection_of(address_make(id, key));
    const struct collection *known = collection_search(id);
    require_sound(address_is_sound(&named), "an address is impossible");
    if (!id_is_dense(id))
        return;
    require_sound(
        key.word[0] < address_grid_size(&named) &&
            key_equal(key, address_grid_key(known ? &known->space->shape : &named, key.word[0])),
        "an index is out of range");
}

size_t get_places(struct reader *r, struct place places[MOST_PLACES]) {
    const uint64_t count = get_word(r);
    require_sound(count <= MOST_PLACES, "an object has too many reductions");
    for (size_t i = 0; i < count; i++) {
        const uint16_t entry = get_entry(r);
        const uint64_t first = get_word(r);
        places[i] = place_make(entry, first, get_word(r));
        require_sound(places[i].entry != NO_ENTRY, "a reduction has no entry");
    }
    return count;
}

uint64_t get_seen(struct reader *r, const struct collection *collection) {
    const uint64_t seen = get_word(r);
    require_sound(seen >= collection->trimmed && seen <= collection_last_broadcast(collection),
                  "an object needs a broadcast that is missing");
    return seen;
}
